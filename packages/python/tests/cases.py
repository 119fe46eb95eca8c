"""Random arrays for the property tests.

The values crowd the edges: the ends of each integer type, subnormals, and sums that nearly tie.
"""

import math

import numpy as np
import pytest
from exact import check


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def edgy_array(rng, shape, dtype):
    if dtype == "bool":
        pool = [False, True]
    elif np.dtype(dtype).kind == "f":
        info = np.finfo(dtype)
        scale = pick(rng, [1, 1, 2**info.nmant, float(info.smallest_normal), float(info.max) / 4])
        pool = [0, 1, -1, 3, 1 + float(info.eps), float(info.eps) / 2, rng.random(), -rng.random()]
        pool = [scale * each for each in pool] + [1, float(info.smallest_subnormal)]
    else:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        pool = [0, 1, 2, 100, low // 2**10, (high >> 11) + 1]
        pool += pick(rng, [[], [low, high, high // 2 + 1, high - 1]])
    return np.array([pick(rng, pool) for _ in range(math.prod(shape))], dtype).reshape(shape)


def random_shape(rng, least_axes=0):
    return tuple(pick(rng, [1, 2, 3, 5]) for _ in range(rng.integers(least_axes, 4)))


def some_axes(rng, ndim):
    return tuple(k for k in rng.permutation(ndim).tolist() if rng.random() < 0.6)


def stored(kind, rng, a):
    """Returns the array in the library, with random gaps, directions and order of axes."""
    if not kind.has_strides or a.ndim == 0:
        return kind.make(a)
    steps = [1, 2, 3] if kind.name.startswith("torch") else [1, 2, -1, -2]
    cuts = tuple(slice(None, None, pick(rng, steps)) for _ in a.shape)
    order = rng.permutation(a.ndim).tolist()
    room = np.ones([n * abs(cut.step) for n, cut in zip(a.shape, cuts, strict=True)], a.dtype)
    room[cuts] = a
    x = kind.make(room.transpose(order).copy())
    back = np.argsort(order).tolist()
    return (x.permute(back) if kind.name.startswith("torch") else x.transpose(back))[cuts]


def check_or_overflow(kind, call, expect):
    """NumPy raises OverflowError as `expect` stores an integer that does not fit."""
    try:
        expected = expect()
    except OverflowError:
        with pytest.raises(OverflowError, match="reckon"):
            call()
    else:
        check(kind, call(), expected)


def seeds(kind, count):
    return range(count if kind.has_strides else count // 10)  # JAX compiles for each shape


def with_nans(rng, a):
    return np.where(rng.random(a.shape) < 0.2, np.nan, a) if a.dtype.kind == "f" else a


def random_mask(rng, shape):
    """Returns bools that broadcast to the shape."""
    own = [pick(rng, [1, n, n, n]) for n in shape[pick(rng, [0, 0, 1]) :]]
    return np.asarray(rng.random(own) < pick(rng, [0.5, 0.9]))
