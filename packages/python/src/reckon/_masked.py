"""NumPy's masked arrays, and columns with missing values. A masked element is left out.

A masked array gives a masked array, in which a result is masked if it has no elements. A column
gives a plain array, unless an integer result is missing, since no integer can say so.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._columns import Column
from ._libraries import Library
from ._typing import Arguments, Array

_COMPARE = ("min", "max", "argmin", "argmax")


def has_mask(x: Array, arguments: Arguments) -> bool:
    masked = np.ma.MaskedArray
    return (
        isinstance(x, masked)
        or isinstance(arguments.get("y"), masked)
        or isinstance(arguments.get("where"), masked)
    )


def without_masks(x: Array, arguments: Arguments) -> NDArray[Any]:
    """Returns the elements of x. The masks move to `where`, and a masked key becomes -1."""
    masks = [np.ma.getmask(x)]
    if (y := arguments.get("y")) is not None:
        arguments["y"] = np.ma.getdata(y)
        if "bins" not in arguments:
            masks.append(np.ma.getmask(y))
        elif y.dtype.kind in "iu" and np.ma.is_masked(y):
            signed = np.minimum(y.data, 2**63 - 1) if y.dtype == np.uint64 else y.data
            arguments["y"] = np.where(y.mask, -1, signed.astype(np.int64))
    where = arguments.get("where")
    where = None if where is None else np.ma.filled(where, False)
    for mask in masks:
        if mask is not np.ma.nomask and np.count_nonzero(mask):
            where = np.asarray(~mask if where is None else where & ~mask)
    arguments["where"] = where
    return np.asarray(np.ma.getdata(x))


def with_nothing_added(x: Array, omit_nan: bool = False) -> NDArray[Any]:
    """Returns x, with a number that changes no sum in place of each masked element."""
    nothing = np.nan if omit_nan else -0.0
    kind = x.dtype.kind
    filler = complex(nothing, nothing) if kind == "c" else nothing if kind == "f" else 0
    return np.asarray(np.ma.filled(x, filler))


def without_mask(x: Array, filler: complex) -> Array:
    """Returns any array as it is, but a masked one with `filler` for its masked elements."""
    return np.asarray(np.ma.filled(x, filler)) if isinstance(x, np.ma.MaskedArray) else x


def marked_like(results: Array, inputs: list[Array]) -> Array:
    """Returns results for each element, which are missing wherever an input's element is."""
    masked = [each for each in inputs if isinstance(each, np.ma.MaskedArray)]
    if not masked:
        return results
    is_missing = np.zeros(np.shape(results), bool)
    for each in masked:
        is_missing |= np.ma.getmaskarray(each)
    return _marked(np.asarray(results), is_missing, all(isinstance(x, Column) for x in masked))


def compute(library: Library, what: str, x: Array, arguments: Arguments) -> Array:
    values = (x,) if "bins" in arguments else (x, arguments.get("y"))
    masked = [each for each in values if isinstance(each, np.ma.MaskedArray)]
    is_column = all(isinstance(each, Column) for each in masked)
    if what == "cumulative_sum":
        sums = library.run(what, with_nothing_added(x, arguments["omit_nan"]), arguments)
        return _marked(sums, np.ma.getmaskarray(x).copy(), is_column)

    plain = without_masks(x, arguments)
    if not masked or what == "count":
        return library.compute(what, plain, arguments)
    results = library.run(what, plain, {**arguments, "needs_elements": False})
    if what.startswith("arg"):
        return _marked(results, results < 0, is_column)
    if is_column and (what not in _COMPARE or results.dtype.kind == "f"):
        return library.finish(results)  # which is NaN where there is no result, or a sum of 0
    return _marked(results, _count_kept(plain, arguments) == 0, is_column)


def _count_kept(x: NDArray[Any], arguments: Arguments) -> Array:
    """Returns the number of elements that `where` keeps for each result."""
    grouping = {k: arguments[k] for k in ("axis", "keepdims", "window", "bins") if k in arguments}
    if arguments.get("min_count") is not None:
        grouping["min_count"] = 0
    shape = x.shape
    if "bins" in arguments:
        # A key need not be a bin if its element is left out.
        keys = arguments["y"]
        grouping["y"] = np.where(
            (keys >= 0) & (keys < arguments["bins"]), keys.astype(np.int64), -1
        )
    elif "y" in arguments:
        shape = np.broadcast_shapes(shape, arguments["y"].shape)
    kept = np.True_ if arguments["where"] is None else arguments["where"]
    kept = kept if kept.shape == shape != () else np.broadcast_to(kept, shape)
    return _core.run_on_plain("sum", kept, grouping)


def _marked(results: NDArray[Any], is_missing: Array, is_column: bool) -> Array:
    if is_column and results.dtype.kind in "fc":
        results[is_missing] = np.nan
    elif results.ndim == 0 and is_missing:
        return np.ma.masked
    elif results.ndim != 0 and (not is_column or is_missing.any()):
        return np.ma.MaskedArray(results, is_missing)
    return results[()]
