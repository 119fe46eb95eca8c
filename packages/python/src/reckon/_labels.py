"""Inputs are paired by position. If two both have labels, those must say the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._typing import Array


class Label(NamedTuple):
    """What one axis is called, and what its positions are. Either may be None."""

    name: object
    positions: Array


def is_xarray(x: object) -> bool:
    return hasattr(type(x), "dims") and hasattr(type(x), "data")


def labels_of(x: Array) -> list[Label]:
    """Returns a label for each axis, or none at all."""
    kind = type(x)
    if x is None or kind in (np.ndarray, np.ma.MaskedArray):
        return []
    if is_xarray(x):
        indexes = getattr(x, "indexes", {})
        return [Label(name, indexes.get(name)) for name in x.dims]
    if hasattr(kind, "axes") and hasattr(kind, "index"):  # pandas
        return [Label(None, index) for index in x.axes]
    if hasattr(kind, "column_names"):  # Arrow
        return [Label(None, None), Label(None, x.column_names)]
    if hasattr(kind, "iter_columns"):  # Polars
        return [Label(None, None), Label(None, x.columns)]
    if hasattr(kind, "dimensions") and hasattr(kind, "ncattrs"):  # netCDF
        return [Label(name, None) for name in x.dimensions]
    return []


def _are_equal(first: Array, second: Array) -> bool:
    if hasattr(first, "equals") and hasattr(second, "equals"):
        return bool(first.equals(second))
    return np.array_equal(np.asarray(first), np.asarray(second))


def check_labels(first: Sequence[Label], second: Sequence[Label]) -> None:
    """Raises ValueError unless the labels agree. The last axes line up, as in broadcasting."""
    if not (first and second):
        return
    for a, b in zip(reversed(first), reversed(second), strict=False):
        if a.name is not None and b.name is not None and a.name != b.name:
            raise ValueError(
                f"reckon: the axis labelled {a.name!r} would be paired with {b.name!r}; "
                "put the axes in one order, or pass plain arrays"
            )
        if not (a.positions is None or b.positions is None or _are_equal(a.positions, b.positions)):
            raise ValueError(
                "reckon: the inputs' indexes differ, so other labels would be paired; "
                "align them, or pass plain arrays"
            )
