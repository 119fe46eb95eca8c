"""Makes a plain or a masked NumPy array of any other input, and refuses what that would change.

numpy.asarray silently drops masks and units, rounds large integers that stand beside floats, and
loads a lazy array whole. No library is imported here: each is known by what its arrays have.
"""

import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import LEAST_ROUNDED, Column, of_columns, rounding_error
from ._labels import check_labels, is_xarray, labels_of
from ._typing import Array

_NUMBERS = (int, float, complex, np.generic)
_BUFFERS = (str, bytes, bytearray, memoryview, array.array)


def is_lazy(x: object) -> bool:
    """Whether x is a Dask collection. xarray and Pint have the method whatever they wrap."""
    graph_of = getattr(type(x), "__dask_graph__", None)
    return graph_of is not None and graph_of(x) is not None


def lazy_error() -> TypeError:
    return TypeError(
        "reckon: only the first array of sum, mean, var, std, min, max and their nan forms may be "
        "a Dask array, and then `where` too; use map_blocks, or compute() it if it fits in memory"
    )


def plain_array(x: Array) -> NDArray[Any]:
    if type(x) in (np.ndarray, Column):
        return x  # type: ignore[no-any-return]
    if type(x) is np.ma.MaskedArray and x.baseclass is np.ndarray:
        return x
    if isinstance(x, _NUMBERS):
        return np.asarray(x)
    if isinstance(x, Sequence) and not isinstance(x, _BUFFERS):
        return _of_sequence(x)
    refuse_units(x)
    if is_lazy(x):
        raise lazy_error()
    if is_xarray(x):  # which wraps any array
        return plain_array(x.data)
    if (columns := of_columns(x)) is not None:
        return columns
    made = np.asanyarray(x)
    if isinstance(made, np.ma.MaskedArray):
        refuse_units(made)
        return np.ma.MaskedArray(plain_array(made.data), np.ma.getmask(made))
    if type(made) is not np.ndarray:
        _refuse_meaning(made)
    return np.asarray(made)


def refuse_units(x: object) -> None:
    # Only the class is asked, since xarray and netCDF show a file's descriptive text as attributes.
    for holder in (x, getattr(x, "dtype", None)):
        for name in ("unit", "units"):
            if hasattr(type(holder), name) and getattr(holder, name) is not None:
                raise TypeError(
                    f"reckon: the array has the unit {getattr(holder, name)}, which would be lost; "
                    "pass its plain values"
                )


def _refuse_meaning(x: Array) -> None:
    """Raises for a subclass of ndarray that may be more than its elements."""
    refuse_units(x)
    if np.any(getattr(x, "mask", False)):
        raise TypeError(
            f"reckon: a {type(x).__name__} has a mask of its own kind; pass a numpy.ma.MaskedArray"
        )
    has_own_arithmetic = any(
        getattr(type(x), name) is not getattr(np.ndarray, name)
        for name in ("__array_ufunc__", "__array_function__", "__add__")
    )
    # A table's column that says it has no unit keeps only a name and a format.
    is_known = isinstance(x, np.memmap | np.matrix) or getattr(x, "unit", "") is None
    if has_own_arithmetic or (getattr(x, "__dict__", None) and not is_known):
        raise TypeError(
            f"reckon: a {type(x).__name__} may mean more than its elements; "
            "if it does not, pass numpy.asarray of it"
        )


def _checked_items(items: Sequence[Any], kinds: set[type]) -> Sequence[Any]:
    """Returns nested sequences of numbers and plain arrays, and adds their types to `kinds`."""
    own = set(map(type, items))
    if all(issubclass(kind, _NUMBERS) for kind in own):
        kinds |= own
        return items
    checked: list[Any] = []
    for item in items:
        if isinstance(item, list | tuple):
            checked.append(_checked_items(item, kinds))
        else:
            check_labels(labels_of(items[0]), labels_of(item))
            if np.ma.is_masked(made := plain_array(item)):
                raise TypeError(
                    "reckon: an item of the list has a mask or missing values; "
                    "join the items first, as numpy.ma.stack and pandas.concat do"
                )
            checked.append(np.asarray(made))
            kinds.add(checked[-1].dtype.type)
    return checked


def _of_sequence(x: Sequence[Any]) -> NDArray[Any]:
    kinds: set[type] = set()
    items = _checked_items(x, kinds)
    made = np.asarray(items)
    whole = [issubclass(kind, int | np.integer | np.bool_) for kind in kinds]
    if made.dtype.kind not in "fc" or not any(whole):
        return made
    exact = np.asarray(items, dtype=object)
    if all(whole) and made.size != 0:  # NumPy makes floats of a mixture of int64 and uint64
        numbers = [int(each) for each in exact.flat]
        if min(numbers) >= 0 or max(numbers) < 2**63:
            fitting = np.int64 if max(numbers) < 2**63 else np.uint64
            return np.array(numbers, fitting).reshape(made.shape)
        raise rounding_error(max(numbers))
    for each in exact[abs(made) >= LEAST_ROUNDED]:
        if np.asarray(each).dtype.kind in "iu" and int(each) != float(each):
            raise rounding_error(each)
    return made
