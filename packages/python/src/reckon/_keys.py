"""Reductions by key."""

import numpy as np

from . import _calls, _masked
from ._calls import call, correction_from
from ._labels import check_labels, labels_of
from ._typing import Array, Axes


def scatter_add(out: Array, keys: Array, values: Array, /) -> None:
    """Does out[keys[i]] += values[i] for every i, and rounds each element of `out` only once.

    `values` has out's type. Its shape is that of `keys`, and then out's without the first axis.
    `out` must be C-contiguous. A key that is negative or too large raises IndexError, and an
    integer that does not fit raises OverflowError. Both leave `out` as it was. This waits.
    """
    labels = labels_of(values)
    check_labels(labels[: len(labels_of(keys))], labels_of(keys))
    check_labels(labels[1:], labels_of(out)[1:])
    library, target = _calls.take(out)
    if not library.can_write(out, target) or np.ma.is_masked(target):
        raise TypeError(
            "reckon: scatter_add cannot write to this `out`; group_sum returns a new array"
        )
    arguments = {"y": keys, "bins": target.shape[0] if target.ndim else 0}
    values = _calls.take_all(_calls.take_beside(library, target, values), arguments)[1]
    keys = arguments["y"]
    if library.type_name(values.dtype) != library.type_name(target.dtype):
        raise TypeError(f"reckon: the values are {values.dtype}, but `out` is {out.dtype}")
    if out.ndim == 0 or tuple(out.shape[1:]) != tuple(values.shape[keys.ndim :]):
        raise ValueError(
            f"reckon: the shapes {tuple(out.shape)} and {tuple(values.shape)} of `out` and the "
            "values may differ only in the axes that have the keys"
        )
    if isinstance(target, np.ndarray):
        target, values = np.asarray(target), _masked.with_nothing_added(values)
        if np.ma.is_masked(keys) and keys.shape == values.shape[: keys.ndim]:
            values, keys = values[~keys.mask], keys.compressed()
        keys = np.asarray(keys)
    library.update("scatter_add", values, {**arguments, "y": keys, "out": target})


def group_sum(
    values: Array,
    /,
    keys: Array,
    bins: int,
    *,
    axis: Axes = None,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Returns the sum of the values that have each key from 0 to bins - 1.

    There is a key for each position along `axis`, which by default is as many of the first axes as
    the keys have. One axis of bins replaces those, and the others are kept. A key of -1 leaves its
    values out. Any other key raises IndexError, so this waits.
    """
    return call("sum", values, y=keys, bins=bins, axis=axis, where=where, omit_nan=omit_nan)


def group_count(
    values: Array,
    /,
    keys: Array,
    bins: int | None = None,
    *,
    axis: Axes = None,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Returns how many values group_sum would add for each key.

    group_count(keys, bins), with no values, counts the keys themselves.
    """
    if bins is None:
        keys, bins = values, keys
    return call("count", values, y=keys, bins=bins, axis=axis, where=where, omit_nan=omit_nan)


def group_mean(
    values: Array,
    /,
    keys: Array,
    bins: int,
    *,
    axis: Axes = None,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Like group_sum, but returns what mean does for each key. An empty bin gives NaN."""
    return call("mean", values, y=keys, bins=bins, axis=axis, where=where, omit_nan=omit_nan)


def group_var(
    values: Array,
    /,
    keys: Array,
    bins: int,
    *,
    axis: Axes = None,
    correction: float = 0,
    ddof: float | None = None,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Like group_sum, but returns what var does for each key. An empty bin gives NaN."""
    correction = correction if ddof is None else correction_from(correction, ddof)
    return call(
        "variance",
        values,
        y=keys,
        bins=bins,
        axis=axis,
        correction=correction,
        where=where,
        omit_nan=omit_nan,
    )


def group_std(
    values: Array,
    /,
    keys: Array,
    bins: int,
    *,
    axis: Axes = None,
    correction: float = 0,
    ddof: float | None = None,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Like group_sum, but returns what std does for each key. An empty bin gives NaN."""
    correction = correction if ddof is None else correction_from(correction, ddof)
    return call(
        "stddev",
        values,
        y=keys,
        bins=bins,
        axis=axis,
        correction=correction,
        where=where,
        omit_nan=omit_nan,
    )


def group_min(
    values: Array,
    /,
    keys: Array,
    bins: int,
    *,
    axis: Axes = None,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Like group_sum, but returns what min does for each key.

    An empty bin gives NaN, a signed integer type's lowest value, or an unsigned one's highest.
    """
    return call("min", values, y=keys, bins=bins, axis=axis, where=where, omit_nan=omit_nan)


def group_max(
    values: Array,
    /,
    keys: Array,
    bins: int,
    *,
    axis: Axes = None,
    where: Array = None,
    omit_nan: bool = False,
) -> Array:
    """Like group_sum, but returns what max does for each key.

    An empty bin gives NaN, a signed integer type's lowest value, or an unsigned one's highest.
    """
    return call("max", values, y=keys, bins=bins, axis=axis, where=where, omit_nan=omit_nan)
