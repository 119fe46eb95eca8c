"""Reductions along axes."""

import math

from . import _calls
from ._calls import call, correction_from
from ._labels import check_labels, labels_of
from ._typing import Array, Axes

_NORMS = {2: "norm", 0: "norm_0", 1: "norm_1", math.inf: "norm_inf", -math.inf: "norm_minus_inf"}


def sum(
    x: Array,
    /,
    axis: Axes = None,
    *,
    dtype: object = None,
    keepdims: bool = False,
    where: Array = None,
) -> Array:
    """Returns the exact sum, rounded once.

    Integers and bool have 64-bit sums, or sums of type `dtype`. One that does not fit raises
    OverflowError. Other elements are first converted to `dtype`.
    """
    return call("sum", x, axis=axis, dtype=dtype, keepdims=keepdims, where=where)


def mean(
    x: Array,
    /,
    axis: Axes = None,
    *,
    dtype: object = None,
    keepdims: bool = False,
    where: Array = None,
) -> Array:
    """Returns the exact mean, rounded once. It is float64 for integers, and NaN for no elements."""
    return call("mean", x, axis=axis, dtype=dtype, keepdims=keepdims, where=where)


def var(
    x: Array,
    /,
    axis: Axes = None,
    *,
    dtype: object = None,
    correction: float = 0,
    ddof: float | None = None,
    keepdims: bool = False,
    where: Array = None,
) -> Array:
    """Returns the exact variance, rounded once. It is NaN unless n - correction is above 0."""
    correction = correction if ddof is None else correction_from(correction, ddof)
    return call(
        "variance", x, axis=axis, dtype=dtype, correction=correction, keepdims=keepdims, where=where
    )


def std(
    x: Array,
    /,
    axis: Axes = None,
    *,
    dtype: object = None,
    correction: float = 0,
    ddof: float | None = None,
    keepdims: bool = False,
    where: Array = None,
) -> Array:
    """Returns the root of the exact variance, rounded once. `correction` is as in var."""
    correction = correction if ddof is None else correction_from(correction, ddof)
    return call(
        "stddev", x, axis=axis, dtype=dtype, correction=correction, keepdims=keepdims, where=where
    )


def min(x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None) -> Array:
    """Returns the least element, or NaN if there is one. -0 is less than +0."""
    return call("min", x, axis=axis, keepdims=keepdims, where=where)


def argmin(x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None) -> Array:
    """Returns the first position of the least element or of a NaN, in row-major order."""
    return call("argmin", x, axis=axis, keepdims=keepdims, where=where)


def max(x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None) -> Array:
    """Returns the greatest element, or NaN if there is one. -0 is less than +0."""
    return call("max", x, axis=axis, keepdims=keepdims, where=where)


def argmax(x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None) -> Array:
    """Returns the first position of the greatest element or of a NaN, in row-major order."""
    return call("argmax", x, axis=axis, keepdims=keepdims, where=where)


def nansum(
    x: Array,
    /,
    axis: Axes = None,
    *,
    dtype: object = None,
    keepdims: bool = False,
    where: Array = None,
) -> Array:
    """Like sum, but leaves out NaNs."""
    return call("sum", x, axis=axis, dtype=dtype, keepdims=keepdims, where=where, omit_nan=True)


def nanmean(
    x: Array,
    /,
    axis: Axes = None,
    *,
    dtype: object = None,
    keepdims: bool = False,
    where: Array = None,
) -> Array:
    """Like mean, but leaves out NaNs."""
    return call("mean", x, axis=axis, dtype=dtype, keepdims=keepdims, where=where, omit_nan=True)


def nanvar(
    x: Array,
    /,
    axis: Axes = None,
    *,
    dtype: object = None,
    correction: float = 0,
    ddof: float | None = None,
    keepdims: bool = False,
    where: Array = None,
) -> Array:
    """Like var, but leaves out NaNs."""
    correction = correction if ddof is None else correction_from(correction, ddof)
    return call(
        "variance",
        x,
        axis=axis,
        dtype=dtype,
        correction=correction,
        keepdims=keepdims,
        where=where,
        omit_nan=True,
    )


def nanstd(
    x: Array,
    /,
    axis: Axes = None,
    *,
    dtype: object = None,
    correction: float = 0,
    ddof: float | None = None,
    keepdims: bool = False,
    where: Array = None,
) -> Array:
    """Like std, but leaves out NaNs."""
    correction = correction if ddof is None else correction_from(correction, ddof)
    return call(
        "stddev",
        x,
        axis=axis,
        dtype=dtype,
        correction=correction,
        keepdims=keepdims,
        where=where,
        omit_nan=True,
    )


def nanmin(x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None) -> Array:
    """Like min, but leaves out NaNs. If there is nothing else, the result is NaN."""
    return call("min", x, axis=axis, keepdims=keepdims, where=where, omit_nan=True)


def nanargmin(
    x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None
) -> Array:
    """Like argmin, but leaves out NaNs. If there is nothing else, it raises ValueError."""
    return call("argmin", x, axis=axis, keepdims=keepdims, where=where, omit_nan=True)


def nanmax(x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None) -> Array:
    """Like max, but leaves out NaNs. If there is nothing else, the result is NaN."""
    return call("max", x, axis=axis, keepdims=keepdims, where=where, omit_nan=True)


def nanargmax(
    x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None
) -> Array:
    """Like argmax, but leaves out NaNs. If there is nothing else, it raises ValueError."""
    return call("argmax", x, axis=axis, keepdims=keepdims, where=where, omit_nan=True)


def vecdot(
    x1: Array,
    x2: Array,
    /,
    *,
    axis: int = -1,
    dtype: object = None,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Returns the exact sum of conj(x1) * x2 along an axis, rounded once. Other axes broadcast.

    For integers it is an integer, and raises OverflowError if it does not fit. With `omit_nan`, a
    pair is left out if either is NaN.
    """
    return call("dot", x1, y=x2, axis=(axis,), dtype=dtype, where=where, omit_nan=omit_nan)


def vector_norm(
    x: Array,
    /,
    *,
    axis: Axes = None,
    keepdims: bool = False,
    ord: float = 2,
    dtype: object = None,
    where: Array = None,
) -> Array:
    """Returns the exact norm, rounded once. `ord` is 2, 0, 1, inf or -inf.

    The norm of order 1 of complex numbers adds their magnitudes, each rounded to float64.
    """
    if ord not in _NORMS:
        raise ValueError(f"reckon: the norm of order {ord!r} is not supported")
    return call(_NORMS[ord], x, axis=axis, dtype=dtype, keepdims=keepdims, where=where)


def covariance(
    x: Array,
    y: Array,
    /,
    axis: Axes = None,
    *,
    correction: float = 1,
    ddof: float | None = None,
    keepdims: bool = False,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Returns the exact covariance, rounded once. It divides by n - correction."""
    correction = correction if ddof is None else correction_from(correction, ddof, 1)
    return call(
        "covariance",
        x,
        y=y,
        axis=axis,
        correction=correction,
        keepdims=keepdims,
        where=where,
        omit_nan=omit_nan,
    )


def correlation(
    x: Array,
    y: Array,
    /,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Returns Pearson's correlation, rounded once. It is NaN if either input is constant."""
    return call("correlation", x, y=y, axis=axis, keepdims=keepdims, where=where, omit_nan=omit_nan)


def weighted_mean(
    x: Array,
    /,
    weights: Array,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Returns sum(x * weights) / sum(weights), rounded once, or NaN if the weights add up to 0.

    As in numpy.average, weights with fewer axes than x must have one for each of `axis`, and lie
    along those. Weights with as many axes as x, or with none, are broadcast.
    """
    if getattr(weights, "ndim", -1) != getattr(x, "ndim", -2):
        check_labels(labels_of(x), labels_of(where))
        x, weights = _lined_up(x, weights, axis)
    return call(
        "weighted_mean", x, y=weights, axis=axis, keepdims=keepdims, where=where, omit_nan=omit_nan
    )


def _lined_up(x: Array, weights: Array, axis: Axes) -> tuple[Array, Array]:
    """Returns x, and weights that broadcast with it."""
    labels, weights_labels = labels_of(x), labels_of(weights)
    library, x = _calls.take(x)
    weights = _calls.take_beside(library, x, weights)
    if 0 < weights.ndim < x.ndim:
        axes = () if axis is None else _calls.axes_of(axis, x.ndim)
        if weights.ndim != len(axes):
            raise ValueError(
                f"reckon: weights of shape {tuple(weights.shape)} need an axis for each of "
                f"axis={axis}, or for each of the array's {x.ndim}"
            )
        labels = labels and [labels[k] for k in axes]
        weights = library.xp.permute_dims(weights, tuple(map(axes.index, sorted(axes))))
        weights = weights[tuple(slice(None) if k in axes else None for k in range(x.ndim))]
    check_labels(labels, weights_labels)
    return x, weights
