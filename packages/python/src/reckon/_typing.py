from collections.abc import Sequence
from typing import Any, TypeAlias

Array: TypeAlias = Any
"""A NumPy, PyTorch, CuPy, JAX or Dask array, or anything that numpy.asarray takes."""

Axes: TypeAlias = int | Sequence[int] | None

Arguments: TypeAlias = dict[str, Any]
"""A call's arguments after its first array, under the names that the core knows."""
