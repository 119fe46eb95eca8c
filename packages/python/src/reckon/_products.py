"""Matrix products."""

import numpy as np

from ._calls import take, take_beside
from ._labels import Label, check_labels, labels_of
from ._libraries import quick_calls
from ._masked import without_mask
from ._numbers import NUMBERS, array_of_number
from ._typing import Arguments, Array


def matmul(x1: Array, x2: Array, /, *, add: Array = None, dtype: object = None) -> Array:
    """Returns x1 @ x2 + add, with each element exact and then rounded once.

    So an element does not depend on the other rows, the batch or the device. The shapes are those
    of numpy.matmul, and `add` broadcasts to the result. Integers raise TypeError.

    The result has the type that the arrays promote to, or `dtype`. No array is rounded first, but a
    Python number in `add` takes the result's type. A `dtype` that is narrower than a factor is
    slower, and is not for complex numbers or with `add`.
    """
    arguments: Arguments = {"y": x2, "add": add, "dtype": dtype}
    quickly = quick_calls.get(type(x1))
    if quickly is not None and (result := quickly("matmul", x1, arguments)) is not None:
        return result

    labels = labels_of(x1), labels_of(x2), labels_of(add)
    library, x1 = take(x1)
    arrays = {"x": x1, "y": take_beside(library, x1, x2)}
    _check_labels(*labels, x1.ndim, arrays["y"].ndim)
    is_number = type(add) in NUMBERS
    if add is not None and not is_number:
        arrays["add"] = take_beside(library, x1, add)
    if any(isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x) for x in arrays.values()):
        raise TypeError(
            "reckon: matmul's array has masked or missing elements; "
            "fill them, or use vecdot, which leaves them out"
        )
    arrays = {name: without_mask(each, 0) for name, each in arrays.items()}
    for each in arrays.values():
        if not (own := library.type_name(each.dtype)).startswith(("float", "bfloat", "complex")):
            raise TypeError(f"reckon: matmul does not take elements of type {own}; convert them")
    name = library.type_name(library.xp.result_type(*arrays.values()) if dtype is None else dtype)
    if is_number:
        if type(add) is complex and dtype is None and not name.startswith("complex"):
            name = "complex128" if name == "float64" else "complex64"
        arrays["add"] = array_of_number(library, add, name, x1)
    return library.compute("matmul", arrays.pop("x"), {**arrays, "dtype": name})


def _check_labels(
    left: list[Label], right: list[Label], added: list[Label], left_axes: int, right_axes: int
) -> None:
    """Raises ValueError unless the axes that are paired have the same labels."""
    check_labels(left[-1:], right[-2:][:1])
    check_labels(left[:-2], right[:-2])
    # Without a factor's labels, the addend's axis for it is passed over.
    unknown = [Label(None, None)]
    columns = [] if right_axes == 1 else right[-1:] or unknown
    rows = [] if left_axes == 1 else left[-2:-1] or unknown
    for batch in (left[:-2], right[:-2]):
        check_labels(batch + rows + columns, added)
