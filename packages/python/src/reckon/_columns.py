"""Makes a NumPy array of a column or a table of pandas, Polars or Arrow.

Their own conversions can turn a missing value into a number, drop a time's unit, or round an
integer. So only the numbers that are present are converted, one column at a time.
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._typing import Array

LEAST_ROUNDED = 2.0**53


class Column(np.ma.MaskedArray):
    """Numbers of which some are missing. Unlike other masked arrays, it gives plain results."""


def rounding_error(integer: object) -> ValueError:
    return ValueError(
        f"reckon: the integer {integer} would be rounded to float64, to share an array with "
        "floats or other integers; remove those, or convert it yourself"
    )


def is_instance(x: object, library: str, *names: str) -> bool:
    """Whether x has one of these classes. A library that was never imported has no instances."""
    module = sys.modules.get(library)
    return module is not None and isinstance(x, tuple(getattr(module, name) for name in names))


def _unsupported(declared: object) -> TypeError:
    return TypeError(f"reckon: elements of type {declared} are not supported")


def _converted(values: NDArray[Any], to: np.dtype[Any]) -> NDArray[Any]:
    made = values.astype(to, copy=False)
    if values.dtype.kind in "iu" and to.kind in "fc" and values.itemsize == 8:
        for each in values[abs(made) >= LEAST_ROUNDED].tolist():
            if each != float(each):
                raise rounding_error(each)
    return made


def _with_gaps(present: Array, is_missing: Array, declared: object) -> NDArray[Any]:
    values, missing = np.asarray(present), np.asarray(is_missing, bool)
    if values.dtype.kind not in "biufc":
        raise _unsupported(declared)
    if not missing.any():
        return values
    made = np.zeros(missing.shape, values.dtype)
    made[~missing] = values
    return Column(made, missing)


def _side_by_side(columns: Sequence[NDArray[Any]], rows: int) -> NDArray[Any]:
    if not columns:
        return np.empty((rows, 0))
    common = np.result_type(*{column.dtype for column in columns})
    made = np.moveaxis(np.stack([_converted(np.asarray(each), common) for each in columns]), 0, 1)
    if not any(isinstance(each, Column) for each in columns):
        return made
    return Column(made, np.moveaxis(np.stack([np.ma.getmaskarray(each) for each in columns]), 0, 1))


def _of_arrow(x: Array) -> NDArray[Any]:
    if hasattr(x, "columns"):
        return _side_by_side([_of_arrow(column) for column in x.columns], len(x))
    types = sys.modules["pyarrow"].types
    if types.is_dictionary(x.type):
        x = x.cast(x.type.value_type)
    if not (types.is_integer(x.type) or types.is_floating(x.type) or types.is_boolean(x.type)):
        raise _unsupported(x.type)
    return _with_gaps(x.drop_null(), x.is_null(), x.type)


def _of_polars(x: Array) -> NDArray[Any]:
    if hasattr(x, "iter_columns"):
        return _side_by_side([_of_polars(column) for column in x.iter_columns()], len(x))
    polars = sys.modules["polars"]
    if x.dtype == polars.Array:
        x = x.arr.to_struct()
    if x.dtype == polars.Struct:
        return _of_polars(x.struct.unnest())
    is_integer = x.dtype.is_integer() and "128" not in str(x.dtype)
    if not (is_integer or x.dtype.is_float() or x.dtype == polars.Boolean):
        raise _unsupported(x.dtype)
    return _with_gaps(x.drop_nulls(), x.is_null(), x.dtype)


def _of_pandas(x: Array) -> NDArray[Any]:
    if hasattr(type(x), "columns"):
        kinds = set(x.dtypes)
        if len(kinds) == 1 and isinstance(kinds.pop(), np.dtype):  # this needs no copy
            return np.asarray(x)
        return _side_by_side([_of_pandas(column) for _, column in x.items()], len(x))
    if isinstance(x.dtype, np.dtype):
        return _with_gaps(x, False, x.dtype)
    if hasattr(x.dtype, "pyarrow_dtype"):
        return _of_arrow(sys.modules["pyarrow"].array(x))
    if getattr(x.dtype, "units", None) is not None:
        raise _unsupported(x.dtype)
    present = np.asarray(x.dropna(), getattr(x.dtype, "numpy_dtype", None))
    return _with_gaps(present, x.isna(), x.dtype)


def of_columns(x: Array) -> NDArray[Any] | None:
    """Returns the array, or None if x is neither a column nor a table."""
    if is_instance(x, "pandas", "Series", "Index", "DataFrame") or is_instance(
        x, "pandas.api.extensions", "ExtensionArray"
    ):
        return _of_pandas(x)
    if is_instance(x, "polars", "Series", "DataFrame"):
        return _of_polars(x)
    if is_instance(x, "pyarrow", "Array", "ChunkedArray", "RecordBatch", "Table"):
        return _of_arrow(x)
    return None
