"""Lazy reductions of Dask arrays. Each chunk gives an exact partial result, and Dask merges those.

Chunks are NumPy arrays, which may be masked, or CuPy arrays. Partial results are in host memory.
"""

import math
import sys
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask.array
import numpy as np
from dask.core import flatten

from . import _calls, _masked
from ._plain import is_lazy, lazy_error
from ._totals import Totals, totals_of
from ._typing import Arguments, Array

_ADD = ("sum", "mean", "variance", "stddev")
_COMPARE = ("min", "max")


@dataclass
class _Partial:
    """What some chunks give for one block of the results."""

    found: Any
    """Totals, or an array of extremes."""
    kept: Any
    """Whether `where` and the mask keep any element of each line. It may be one bool for all."""
    is_masked: bool

    def __sizeof__(self) -> int:
        """A Dask worker uses this to decide what to keep in memory."""
        return sys.getsizeof(self.found) + sys.getsizeof(self.kept)


def _on_host(x: Array) -> Array:
    return x.get() if hasattr(x, "get") else x


def _false_if_masked(where: Array) -> Array:
    return where.filled(False) if isinstance(where, np.ma.MaskedArray) else where


# Dask first calls each of these two on an empty array, with `computing_meta`, to learn its type.


def _of_whole_lines(
    x: Array,
    where: Array = None,
    *,
    what: str,
    asked: Arguments,
    computing_meta: bool = False,
    **_: object,
) -> Array:
    return x if computing_meta else _calls.call(what, x, **asked, where=where)


def _of_chunk(
    x: Array,
    where: Array = None,
    *,
    what: str,
    asked: Arguments,
    computing_meta: bool = False,
    **_: object,
) -> object:
    if computing_meta:
        return x
    library, x = _calls.take(x)
    lines = {"axis": asked["axis"], "keepdims": True}
    arguments = {**lines, "where": where, "omit_nan": asked.get("omit_nan", False)}
    is_masked = isinstance(x, np.ma.MaskedArray)
    if _masked.has_mask(x, arguments):
        x = _masked.without_masks(x, arguments)
    if what == "sum" and asked["dtype"] is not None:
        name = library.type_name(asked["dtype"])
        # As in sum, these elements are converted first. A sum of one element does that.
        if name == "bool" or (x.dtype.kind in "fc" and not np.can_cast(x.dtype, name)):
            omit_nan = arguments["omit_nan"] and np.dtype(name).kind in "biu"
            x = library.run(
                "sum", x, {**arguments, "axis": (), "dtype": name, "omit_nan": omit_nan}
            )
    kept: Any = all(x.shape[k] for k in asked["axis"])
    if arguments["where"] is not None:
        kept = _on_host(library.xp.broadcast_to(arguments["where"], x.shape).any(**lines))
    if what in _COMPARE:
        found = _on_host(_calls.call(what, x, **arguments, needs_elements=False))
    else:
        found = totals_of(x, arguments, has_squares=what in ("variance", "stddev"))
    return _Partial(found, kept, is_masked)


def _merged(nested: object, *, what: str, asked: Arguments, **_: object) -> _Partial:
    parts = list(flatten([nested]))
    kept = np.stack([np.broadcast_to(each.kept, each.found.shape) for each in parts])
    if what in _COMPARE:
        all_found = np.stack([each.found for each in parts])
        options = {"omit_nan": asked.get("omit_nan", False), "needs_elements": False}
        found = _calls.call(what, all_found, axis=0, where=None if kept.all() else kept, **options)
    else:
        found = sum(each.found for each in parts)
    return _Partial(found, kept.any(0), any(each.is_masked for each in parts))


def _without_axes(nested: object, *, axis: tuple[int, ...], keepdims: bool) -> Array:
    (results,) = flatten([nested])
    if keepdims:
        return results
    results = results[(*(0 if k in axis else slice(None) for k in range(results.ndim)), ...)]
    return results[()] if isinstance(results, np.ndarray) else results


def _finished(
    nested: object,
    *,
    what: str,
    asked: Arguments,
    like: Array,
    axis: tuple[int, ...],
    keepdims: bool,
) -> Array:
    merged = _merged(nested, what=what, asked=asked)
    found, kept, is_masked = merged.found, merged.kept, merged.is_masked
    is_masked = is_masked or isinstance(like, np.ma.MaskedArray)
    if isinstance(found, Totals):
        options = {name: asked[name] for name in ("dtype", "correction") if name in asked}
        found = found._finish(what, options)
    elif found.dtype.kind != "f" and not (is_masked or kept.all()):
        raise ValueError(f"reckon: {what} needs at least one element, but a line has none")
    results = np.ma.MaskedArray(found, ~kept) if is_masked else np.asarray(found, like=like)
    return _without_axes(results, axis=axis, keepdims=keepdims)


def reduce_lazily(what: str, x: Array, arguments: Arguments) -> Array:
    is_grouped = "bins" in arguments or "window" in arguments
    if what not in _ADD + _COMPARE or is_grouped or not isinstance(x, dask.array.Array):
        raise lazy_error()
    where = _calls.unwrapped(arguments.pop("where"))
    if where is not None and where is not True:
        where = dask.array.asarray(where if is_lazy(where) else _calls.take(where)[1])
        if where.dtype != bool:
            raise TypeError(f"reckon: `where` must be bool, and not {where.dtype}")
        where = where.map_blocks(_false_if_masked)  # broadcasting would drop a mask
        # Dask loses chunks as it lines two arrays up, if an axis shorter than 2 has empty ones.
        x, where = (
            each.rechunk({k: -1 for k, extent in enumerate(each.shape) if extent <= 1})
            for each in (x, where)
        )
    else:
        where = None

    # Calls on one element at most check the arguments now, and give the type of the results.
    shape = [0 if extent == 0 else 1 for extent in x.shape]
    zeros = np.ma.zeros if isinstance(x._meta, np.ma.MaskedArray) else np.zeros
    _calls.call(what, zeros(shape, x.dtype), **arguments)
    dtype = _calls.call(what, np.zeros([1] * x.ndim, x.dtype), **arguments).dtype
    axis = arguments["axis"]
    axes = tuple(range(x.ndim)) if axis is None else _calls.axes_of(axis, x.ndim)
    keepdims = bool(arguments["keepdims"])
    ndim = x.ndim if keepdims else x.ndim - len(axes)
    meta = dask.array.utils.meta_from_array(x, ndim, dtype)
    bound: Arguments = {"what": what, "asked": {**arguments, "axis": axes, "keepdims": True}}
    if math.prod(x.numblocks[k] for k in axes) == 1 and (where is None or where.npartitions == 1):
        steps = {"chunk": partial(_of_whole_lines, **bound), "aggregate": _without_axes}
    else:
        steps = {
            "chunk": partial(_of_chunk, **bound),
            "combine": partial(_merged, **bound),
            "aggregate": partial(_finished, **bound, like=x._meta),
        }
    return dask.array.reduction(
        x,
        **steps,
        axis=axes,
        keepdims=keepdims,
        dtype=dtype,
        concatenate=False,
        meta=meta,
        weights=where,
        name=f"reckon-{what}",
    )
