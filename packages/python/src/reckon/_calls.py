"""The way from a public function to the core.

The core checks axes, shapes and options. So plain arrays go straight to it, and Python works only
on what the core cannot know: labels, masks, lazy arrays, and each library's own types.
"""

import operator
from collections.abc import Sequence

import numpy as np
from numpy.exceptions import AxisError

from . import _masked
from ._labels import check_labels, is_xarray, labels_of
from ._libraries import Library, library_of, quick_calls
from ._plain import is_lazy
from ._typing import Arguments, Array


def call(what: str, x: Array, /, **arguments: object) -> Array:
    """Returns the results of one of the core's operations. A second array is called `y`."""
    quickly = quick_calls.get(type(x))
    if quickly is not None and (result := quickly(what, x, arguments)) is not None:
        return result
    return call_on_any(what, x, arguments)


def call_on_any(what: str, x: Array, arguments: Arguments) -> Array:
    check_all_labels(x, arguments)
    x = unwrapped(x)
    if is_lazy(x):
        from ._dask import reduce_lazily

        return reduce_lazily(what, x, arguments)
    library, x = take_all(x, arguments)
    y = arguments.get("y")
    if arguments.get("dtype") is not None:
        arguments["dtype"] = library.type_name(arguments["dtype"])
    elif y is not None and "bins" not in arguments and y.dtype != x.dtype:
        arguments["dtype"] = promoted_type(what, library, x, y)
    if _masked.has_mask(x, arguments):
        return _masked.compute(library, what, x, arguments)
    return library.compute(what, x, arguments)


def unwrapped(x: Array) -> Array:
    """Returns the Dask array inside an xarray object, and anything else as it is."""
    return x.data if is_xarray(x) and is_lazy(x) else x


def promoted_type(what: str, library: Library, x: Array, y: Array) -> str:
    """The results have the type that the library promotes to. The core rounds no input to it."""
    promoted = library.type_name(library.xp.result_type(x, y))
    return "float64" if what != "dot" and promoted.startswith(("int", "uint")) else promoted


def check_all_labels(x: Array, arguments: Arguments) -> None:
    labels = labels_of(x)
    where = labels_of(arguments.get("where"))
    other = labels_of(arguments.get("y"))
    check_labels(labels, where)
    if "bins" not in arguments:
        check_labels(labels, other)
        check_labels(where, other)
    elif arguments.get("axis") is None:
        check_labels(labels[: len(other)], other)
    elif labels:
        check_labels([labels[k] for k in axes_of(arguments["axis"], len(labels))], other)


def axes_of(axis: int | Sequence[int], ndim: int) -> tuple[int, ...]:
    """Returns the axes in their order, each from 0 up."""
    # operator.index makes torch.compile take an axis as a constant, which `in` needs.
    given = [operator.index(each) for each in (axis if isinstance(axis, Sequence) else [axis])]
    for each in given:
        if not -ndim <= each < ndim:
            raise AxisError(each, ndim, "reckon")
    axes = tuple(each % ndim for each in given)
    if len(set(axes)) != len(axes):
        raise ValueError(f"reckon: an axis is repeated in {axis}")
    return axes


def take(x: Array) -> tuple[Library, Array]:
    library = library_of(x)
    x = library.prepare(x)
    library.type_name(x.dtype)
    return library, x


def take_all(x: Array, arguments: Arguments) -> tuple[Library, Array]:
    """Takes x, and replaces the arrays among the arguments with ones of its library."""
    library, x = take(x)
    if "y" in arguments:
        y = arguments["y"]
        if "bins" in arguments and isinstance(y, list | tuple) and not y:
            y = library.empty([0], "int32", x)  # an empty list has no type of its own
        arguments["y"] = take_beside(library, x, y)
    if arguments.get("where") is not None:
        where = arguments["where"]
        arguments["where"] = None if where is True else take_beside(library, x, where)
    return library, x


def take_beside(library: Library, x: Array, other: Array) -> Array:
    """Returns a second array of a call, which must be of x's library and on its device."""
    if other is None:
        raise TypeError("reckon: an array is needed, and not None")
    if isinstance(other, list | tuple | range | int | float | complex | np.generic):
        return library.xp.asarray(take(other)[1], device=getattr(x, "device", None))
    own, other = take(other)
    if own.xp is not library.xp:
        raise TypeError(
            f"reckon: the arrays are of two libraries, {type(x).__module__} and "
            f"{type(other).__module__}; convert one first"
        )
    if library.device(other) != library.device(x):
        raise ValueError(f"reckon: the arrays are on two devices, {x.device} and {other.device}")
    return other


def correction_from(correction: float, ddof: float, usual: float = 0) -> float:
    """Returns `ddof`, which is NumPy's name for the correction."""
    if correction not in (usual, ddof):
        raise ValueError("reckon: `correction` and `ddof` are one argument, but they differ")
    return ddof
