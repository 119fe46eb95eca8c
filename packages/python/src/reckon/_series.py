"""Running sums and moving windows."""

import numpy as np

from ._calls import call, correction_from
from ._libraries import library_of
from ._typing import Array


def cumulative_sum(
    x: Array,
    /,
    axis: int | None = None,
    *,
    dtype: object = None,
    include_initial: bool = False,
    omit_nan: bool = False,
) -> Array:
    """Returns the running sums along an axis, each exact and then rounded once.

    The axis may be left out if there is only one. `dtype` is as in sum. With `include_initial`,
    each line starts with a zero. With `omit_nan`, a NaN adds nothing.
    """
    out = call("cumulative_sum", x, axis=axis, dtype=dtype, omit_nan=omit_nan)
    if not include_initial:
        return out
    axis = (axis or 0) % out.ndim
    nothing = out[(slice(None),) * axis + (slice(0, 0), ...)]
    zeros = call("sum", nothing, axis=axis, dtype=out.dtype, keepdims=True)
    if isinstance(out, np.ma.MaskedArray):
        return np.ma.concatenate([zeros.data, out], axis)
    return library_of(out).xp.concat([zeros, out], axis=axis)


def move_sum(
    x: Array,
    /,
    window: int,
    axis: int = -1,
    *,
    omit_nan: bool = False,
    min_count: int | None = None,
) -> Array:
    """Returns the sum of each `window` neighbours along an axis: n - window + 1 results.

    With `omit_nan`, a NaN is left out of its windows. So it is with `min_count`, which also gives n
    results, as in Bottleneck. Each is for the window that ends there, and is NaN if that has fewer
    than `min_count` numbers. Those results are float64 for integers.
    """
    return call("sum", x, window=window, axis=axis, omit_nan=omit_nan, min_count=min_count)


def move_mean(
    x: Array,
    /,
    window: int,
    axis: int = -1,
    *,
    omit_nan: bool = False,
    min_count: int | None = None,
) -> Array:
    """Like move_sum, but returns what mean does for each window."""
    return call("mean", x, window=window, axis=axis, omit_nan=omit_nan, min_count=min_count)


def move_var(
    x: Array,
    /,
    window: int,
    axis: int = -1,
    *,
    correction: float = 0,
    ddof: float | None = None,
    omit_nan: bool = False,
    min_count: int | None = None,
) -> Array:
    """Like move_sum, but returns what var does for each window."""
    correction = correction if ddof is None else correction_from(correction, ddof)
    return call(
        "variance",
        x,
        window=window,
        axis=axis,
        correction=correction,
        omit_nan=omit_nan,
        min_count=min_count,
    )


def move_std(
    x: Array,
    /,
    window: int,
    axis: int = -1,
    *,
    correction: float = 0,
    ddof: float | None = None,
    omit_nan: bool = False,
    min_count: int | None = None,
) -> Array:
    """Like move_sum, but returns what std does for each window."""
    correction = correction if ddof is None else correction_from(correction, ddof)
    return call(
        "stddev",
        x,
        window=window,
        axis=axis,
        correction=correction,
        omit_nan=omit_nan,
        min_count=min_count,
    )


def move_min(
    x: Array,
    /,
    window: int,
    axis: int = -1,
    *,
    omit_nan: bool = False,
    min_count: int | None = None,
) -> Array:
    """Like move_sum, but returns what min does for each window."""
    return call("min", x, window=window, axis=axis, omit_nan=omit_nan, min_count=min_count)


def move_max(
    x: Array,
    /,
    window: int,
    axis: int = -1,
    *,
    omit_nan: bool = False,
    min_count: int | None = None,
) -> Array:
    """Like move_sum, but returns what max does for each window."""
    return call("max", x, window=window, axis=axis, omit_nan=omit_nan, min_count=min_count)
