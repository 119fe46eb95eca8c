"""Elementary functions, and softmax. Each returns NaN outside its domain, with no warning."""

import math
from collections.abc import Sequence

import numpy as np

from . import _masked
from ._calls import call, take, take_beside
from ._labels import check_labels, labels_of
from ._libraries import library_of, quick_calls
from ._numbers import NUMBERS, array_of_number
from ._typing import Arguments, Array

Axes = int | Sequence[int] | None


def _of_elements(what: str, x: Array, **arguments: Array) -> Array:
    """Runs a function of the elements of `x`, and of `y` if there is one."""
    quickly = quick_calls.get(type(x))
    if quickly is not None and type(arguments.get("y")) in NUMBERS:
        name = library_of(x).type_name(x.dtype)
        if "float" in name:
            arguments["y"] = array_of_number(library_of(x), arguments["y"], name, x)
    if quickly is not None and (result := quickly(what, x, arguments)) is not None:
        return result
    given = [x, *arguments.values()]
    check_labels(labels_of(x), labels_of(given[-1]))
    library, like = take(next((each for each in given if type(each) not in NUMBERS), x))
    arrays = [None if type(each) in NUMBERS else take_beside(library, like, each) for each in given]
    typed = [each for each in arrays if each is not None] or [like]
    names = {library.type_name(each.dtype) for each in typed}
    if any(name.startswith(("bool", "int", "uint")) for name in names):
        name = "float64"  # which rounds no integer that the core takes
    else:
        name = library.type_name(library.xp.result_type(*typed))
    arrays = [
        array_of_number(library, number, name, like) if each is None else each
        for number, each in zip(given, arrays, strict=True)
    ]
    plain = [_masked.without_mask(each, 0) for each in arrays]
    exported: Arguments = {"dtype": name, **dict(zip(arguments, plain[1:], strict=True))}
    return _masked.marked_like(library.compute(what, plain[0], exported), arrays)


def exp(x: Array, /) -> Array:
    """Returns e**x, exact and then rounded once. Integers give float64, in all of these."""
    return _of_elements("exp", x)


def expm1(x: Array, /) -> Array:
    """Returns e**x - 1, exact and then rounded once."""
    return _of_elements("expm1", x)


def log(x: Array, /) -> Array:
    """Returns the natural logarithm, exact and then rounded once."""
    return _of_elements("log", x)


def log1p(x: Array, /) -> Array:
    """Returns log(1 + x), exact and then rounded once."""
    return _of_elements("log1p", x)


def rsqrt(x: Array, /) -> Array:
    """Returns 1 / sqrt(x), exact and then rounded once."""
    return _of_elements("rsqrt", x)


def sin(x: Array, /) -> Array:
    """Returns the sine, exact and then rounded once."""
    return _of_elements("sin", x)


def cos(x: Array, /) -> Array:
    """Returns the cosine, exact and then rounded once."""
    return _of_elements("cos", x)


def tanh(x: Array, /) -> Array:
    """Returns the hyperbolic tangent, exact and then rounded once."""
    return _of_elements("tanh", x)


def erf(x: Array, /) -> Array:
    """Returns the error function, exact and then rounded once."""
    return _of_elements("erf", x)


def erfc(x: Array, /) -> Array:
    """Returns 1 - erf(x), exact and then rounded once."""
    return _of_elements("erfc", x)


def pow(x1: Array, x2: Array, /) -> Array:
    """Returns x1**x2, exact and then rounded once. A Python number first takes the array's type."""
    return _of_elements("pow", x1, y=x2)


def atan2(x1: Array, x2: Array, /) -> Array:
    """Returns the angle of the point (x2, x1), exact and then rounded once."""
    return _of_elements("atan2", x1, y=x2)


def _of_lines(what: str, x: Array, where: Array, **arguments: object) -> Array:
    if where is None and type(x) in quick_calls:
        return call(what, x, **arguments)
    check_labels(labels_of(x), labels_of(where))
    library, given = take(x)
    x = given
    if isinstance(x, np.ma.MaskedArray) or where is not None:
        if library.type_name(x.dtype).startswith(("bool", "int", "uint")):
            x = _of_elements("pow", x, y=1)  # as float64, which has an infinity
        x = _masked.without_mask(x, -math.inf)
    if where is not None:
        where = _masked.without_mask(take_beside(library, x, where), False)
        if (own := library.type_name(where.dtype)) != "bool":
            raise TypeError(f"reckon: `where` must be bool, and not {own}")
        nothing = array_of_number(library, -math.inf, library.type_name(x.dtype), x)
        x = library.xp.where(library.xp.broadcast_to(where, x.shape), x, nothing)
    results = library.compute(what, x, arguments)
    return results if what == "logsumexp" else _masked.marked_like(results, [given])


def logsumexp(
    x: Array, /, axis: Axes = None, *, keepdims: bool = False, where: Array = None
) -> Array:
    """Returns log(sum(exp(x))) as m + log1p(sum(exp(x - m)) - 1), where m is the largest element.

    Each step is correctly rounded, so the result has the same bits anywhere and in any order. An
    element that is masked, or that `where` leaves out, counts as -inf.
    """
    return _of_lines("logsumexp", x, where, axis=axis, keepdims=keepdims)


def softmax(x: Array, /, axis: Axes = None, *, where: Array = None) -> Array:
    """Returns e / sum(e), where e is exp(x - m). See logsumexp. By default it is over all axes."""
    return _of_lines("softmax", x, where, axis=axis)


def log_softmax(x: Array, /, axis: Axes = None, *, where: Array = None) -> Array:
    """Returns (x - m) - log1p(sum(exp(x - m)) - 1). See logsumexp."""
    return _of_lines("log_softmax", x, where, axis=axis)
