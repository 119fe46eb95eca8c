"""Results against exact fractions, and their shapes against NumPy's, on seeded random arrays."""

import math

import array_api_compat
import numpy as np
import pytest
import reckon
from exact import (
    EXACT,
    TYPES,
    along,
    check,
    correlation,
    covariance,
    dot,
    result_type,
    root,
    types_for,
    weighted_mean,
)
from numpy.lib.stride_tricks import sliding_window_view


def random_array(rng, shape, dtype):
    if dtype == "bool":
        return rng.random(shape) < 0.5 if shape else np.array(True)
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        return np.asarray(
            rng.integers(
                limits.min // 2**9 if limits.bits == 64 else limits.min,
                limits.max // 2**9 if limits.bits == 64 else limits.max,
                shape,
                dtype,
            )
        )
    reach = 4 if dtype == "float16" else 25
    return np.asarray(rng.standard_normal(shape) * 2.0 ** rng.integers(-reach, reach, shape), dtype)


def random_case(seed, least=0):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.choice([least, 1, 2, 3, 4, 4], rng.integers(0, 5)).tolist())
    axes = tuple(k for k in range(len(shape)) if rng.random() < 0.5)
    return rng, shape, axes


def scattered(kind, rng, a):
    """Returns the array in the library, with its axes stored in a random order."""
    if kind.name.startswith("jax"):  # which has no strides
        return kind.make(a)
    order = rng.permutation(a.ndim)
    stored = kind.make(a.transpose(order).copy())
    return array_api_compat.array_namespace(stored).permute_dims(
        stored, tuple(np.argsort(order).tolist())
    )


@pytest.mark.parametrize("name", EXACT)
def test_axes(kind, name):
    for seed, dtype in enumerate(types_for(kind) * (1 if kind.name.startswith("jax") else 5)):
        rng, shape, axes = random_case(seed, least=name in ("min", "max"))
        a = random_array(rng, tuple(map(int, shape)), dtype)
        x = scattered(kind, rng, a)
        expected = along(EXACT[name], axes, result_type(kind, name, dtype), a)
        check(kind, getattr(reckon, name)(x, axis=axes), expected)
        kept = getattr(reckon, name)(x, axis=tuple(k - a.ndim for k in axes), keepdims=True)
        check(kind, kept, expected.reshape(np.sum(a, axis=axes, keepdims=True).shape))
        check(kind, getattr(reckon, name)(x), along(EXACT[name], range(a.ndim), expected.dtype, a))


@pytest.mark.parametrize("name", EXACT)
def test_without_nans(kind, name):
    for seed in range(6):
        rng, shape, axes = random_case(seed, least=1)
        a = np.where(rng.random(shape) < 0.4, np.nan, random_array(rng, shape, "float32"))
        got = getattr(reckon, "nan" + name)(scattered(kind, rng, a), axis=axes)
        check(kind, got, along(EXACT[name], axes, a.dtype, a))


def test_positions(kind):
    rng = np.random.default_rng(1)
    a = rng.integers(0, 4, (3, 4, 5)).astype("float32")
    for axis in (None, 0, 1, -1):
        for name in ("argmin", "argmax"):
            for b in (a, a > 1, a.astype("int8")):
                got = getattr(reckon, name)(scattered(kind, rng, b), axis=axis)
                check(kind, got, np.asarray(getattr(np, name)(b, axis=axis)))
    x = kind.make(np.array([[np.nan, 3, 2], [np.nan] * 3]))
    check(kind, reckon.nanargmin(x[:1, :], axis=1), np.array([2]))
    check(kind, reckon.nanargmax(x), np.array(1))
    for find in (reckon.nanargmin, reckon.nanargmax):
        with pytest.raises(ValueError, match="only NaNs"):
            find(x, axis=1)
    check(kind, reckon.argmax(x, axis=1), np.array([0, 0]))


def test_two_inputs(kind):
    for seed in range(12):
        rng, shape, axes = random_case(seed)
        dtype = ("float32", "float64")[seed % 2]
        a, b = random_array(rng, shape, dtype), random_array(rng, shape, dtype)
        x, y = scattered(kind, rng, a), scattered(kind, rng, b)
        check(
            kind,
            reckon.covariance(x, y, axes),
            along(lambda p, q: covariance(p, q, 1), axes, dtype, a, b),
        )
        check(kind, reckon.correlation(x, y, axes), along(correlation, axes, dtype, a, b))
        check(
            kind,
            reckon.weighted_mean(x, y, axes),
            along(weighted_mean, axes, dtype, a, b),
        )
        check(
            kind, reckon.vector_norm(x, axis=axes), along(lambda p: root(dot(p, p)), axes, dtype, a)
        )
        check(
            kind,
            reckon.var(x, axis=axes, correction=1),
            along(lambda p: covariance(p, p, 1), axes, dtype, a),
        )
        if shape:
            check(kind, reckon.vecdot(x, y), along(dot, [a.ndim - 1], dtype, a, b))


def test_weights_lie_along_the_reduced_axes(kind):
    # NumPy's sums of small whole numbers are exact, so it too rounds only once.
    rng = np.random.default_rng(2)
    a = rng.integers(0, 99, (3, 3, 3)).astype("float32")
    for axis in (0, 1, -1, (0, 2), (2, 0), (1, 0)):
        weights = rng.integers(1, 9, (3,) * np.size(axis)).astype("float32")
        got = reckon.weighted_mean(kind.make(a), kind.make(weights), axis)
        check(kind, got, np.average(a, axis, weights))


def test_broadcasting_complex_and_other_norms(kind):
    z = kind.make(np.array([[1 + 2j, 3j], [3, 4j]], "complex64"))
    check(
        kind,
        reckon.vecdot(z, kind.make(np.array([1, 1j], "complex64"))),
        np.array([4 - 2j, 7], "complex64"),
    )
    check(kind, reckon.mean(z, axis=0), np.array([2 + 1j, 3.5j], "complex64"))
    check(kind, reckon.vector_norm(z, axis=1)[1:], np.array([5], "float32"))
    check(kind, reckon.cumulative_sum(z, axis=1)[:, 1], np.array([1 + 5j, 3 + 4j], "complex64"))
    x = kind.make(np.array([-3, 0, 4], "float32"))
    for order, norm in ((0, 2), (1, 7), (math.inf, 4), (-math.inf, 0)):
        check(kind, reckon.vector_norm(x, ord=order), np.array(norm, "float32"))


def test_running_sums(kind):
    for seed, dtype in enumerate(types_for(kind)):
        rng = np.random.default_rng(seed)
        a = random_array(rng, (2, 4, 3), dtype)
        axis = seed % 3
        ends = range(a.shape[axis] + 1)
        sums = [
            along(EXACT["sum"], [axis], result_type(kind, "sum", dtype), a.take(range(n), axis))
            for n in ends
        ]
        x = scattered(kind, rng, a)
        check(kind, reckon.cumulative_sum(x, axis=axis), np.stack(sums[1:], axis))
        check(kind, reckon.cumulative_sum(x, axis=axis, include_initial=True), np.stack(sums, axis))
    check(
        kind,
        reckon.cumulative_sum(kind.make(np.zeros(0, "float32")), include_initial=True),
        np.zeros(1, "float32"),
    )


@pytest.mark.parametrize("name", EXACT)
def test_windows_and_groups(kind, name):
    for seed, dtype in enumerate(types_for(kind)):
        rng = np.random.default_rng(seed)
        a = random_array(rng, [(9,), (9, 3), (6, 4, 3)][seed % 3], dtype)
        x = scattered(kind, rng, a)
        result = result_type(kind, name, dtype)
        axis = seed % a.ndim
        expected = along(EXACT[name], [a.ndim], result, sliding_window_view(a, 3, axis))
        check(kind, getattr(reckon, "move_" + name)(x, 3, axis), expected)

        keys = rng.permutation(np.arange(len(a), dtype=TYPES[3 + seed % 8]) % 3)
        expected = np.stack([along(EXACT[name], [0], result, a[keys == k]) for k in range(3)])
        check(kind, getattr(reckon, "group_" + name)(x, kind.make(keys), 3), expected)


@pytest.mark.parametrize("name", EXACT)
def test_windows_of_short_and_long_rows(kind, name):
    rng = np.random.default_rng(4)
    for shape, window in [((4, 11), 7), ((3, 5), 5), ((2, 30), 12), ((1, 520), 2)]:
        a = random_array(rng, shape, "float32")
        move = getattr(reckon, "move_" + name)
        expected = along(EXACT[name], [2], a.dtype, sliding_window_view(a, window, 1))
        check(kind, move(kind.make(a), window), expected)
        a[0, 1], a[-1, -2] = np.nan, np.inf
        check(kind, move(kind.make(a), window), move(np.asfortranarray(a), window))


@pytest.mark.parametrize("name", EXACT)
def test_windows_without_nans(kind, name):
    rng = np.random.default_rng(3)
    a = np.where(rng.random((2, 20)) < 0.5, np.nan, random_array(rng, (2, 20), "float32"))
    got = getattr(reckon, "move_" + name)(kind.make(a), 3, omit_nan=True)
    check(kind, got, along(EXACT[name], [2], a.dtype, sliding_window_view(a, 3, 1)))


def test_a_whole_dtype_leaves_out_nans(kind):
    like = kind.make(np.array(3, "int32"))
    got = reckon.nansum(kind.make(np.array([1.5, np.nan, 2], "float32")), dtype=like.dtype)
    check(kind, got, np.array(3, "int32"))


def test_empty_windows_and_bins(kind):
    x = kind.make(np.ones((2, 3), "float32"))
    check(kind, reckon.move_sum(x, 10**30), np.ones((2, 0), "float32"))
    check(kind, reckon.group_mean(x, [1, 1], 2), np.array([[np.nan] * 3, [1] * 3], "float32"))
    check(kind, reckon.group_sum(x[:0, :], [], 2), np.zeros((2, 3), "float32"))


def test_scatter_add(writable):
    for seed, dtype in enumerate(["float64", "float32", "float16", "int64", "int32"]):
        rng = np.random.default_rng(seed)
        shape = [(40,), (40, 2, 3)][seed % 2]
        a = (
            random_array(rng, shape, dtype) // (64 if dtype == "int32" else 1)
            if "int" in dtype
            else random_array(rng, shape, dtype)
        )
        keys = np.concatenate([np.arange(5), rng.integers(0, 4, 35)])
        out = writable.make(a[:5])
        reckon.scatter_add(out, writable.make(keys[5:]), scattered(writable, rng, a[5:]))
        check(
            writable,
            out,
            np.stack([along(EXACT["sum"], [0], dtype, a[keys == k]) for k in range(5)]),
        )


def test_an_empty_bin_has_its_own_types_marker(kind):
    for dtype in TYPES[3:-1]:
        limits = np.iinfo(dtype)
        for reduce in (reckon.group_min, reckon.group_max):
            got = reduce(kind.make(np.array([5], dtype)), [1], 2)
            check(kind, got, np.array([limits.min or limits.max, 5], dtype))


def test_the_greatest_magnitude_of_nothing_is_zero(kind):
    x = kind.make(np.ones((2, 0), "float32"))
    check(kind, reckon.vector_norm(x, ord=math.inf), np.array(0, "float32"))
    check(kind, reckon.vector_norm(x, axis=1, ord=math.inf), np.zeros(2, "float32"))
    with pytest.raises(ValueError, match="at least one"):
        reckon.vector_norm(x, ord=-math.inf)


def test_subnormals_are_kept(kind):
    tiny = 2.0**-149
    x = kind.make(np.array([tiny, -4 * tiny, 0], "float32"))
    ones = kind.make(np.ones(3))
    check(kind, reckon.sum(x, dtype=ones.dtype), np.array(-3 * tiny))
    check(kind, reckon.nansum(x, dtype=ones.dtype), np.array(-3 * tiny))
    check(kind, reckon.cumulative_sum(x, dtype=ones.dtype), np.array([1, -3, -3]) * tiny)
    got = reckon.cumulative_sum(x, include_initial=True)
    check(kind, got, (np.array([0, 1, -3, -3]) * tiny).astype("float32"))
    got = reckon.sum(kind.make(np.array([tiny, 2 * tiny])), dtype=x.dtype)
    check(kind, got, np.array(3 * tiny, "float32"))
    check(kind, reckon.vecdot(x, ones), np.array(-3 * tiny))
    check(kind, reckon.vecdot(x, kind.make(np.ones((2, 3)))), np.full(2, -3 * tiny))
    got = reckon.weighted_mean(kind.make(np.array([[1], [2], [9]], "float32")), x, 0)
    check(kind, got, np.array([7 / 3], "float32"))
    for order, norm in ((0, 2), (1, 5 * tiny), (math.inf, 4 * tiny)):
        check(kind, reckon.vector_norm(x, ord=order), np.array(norm, "float32"))
    check(kind, reckon.vector_norm(x[:2], ord=-math.inf), np.array(tiny, "float32"))


def test_weights_never_land_on_a_guessed_axis(kind):
    x = kind.make(np.arange(18, dtype="float32").reshape(2, 3, 3))
    row = np.array([1, 0, 0], "float32")
    for axis in ((1, 2), None):
        with pytest.raises(ValueError, match="weights of shape"):
            reckon.weighted_mean(x, kind.make(row), axis)
    got = reckon.weighted_mean(x, kind.make(row.reshape(1, 3, 1)), (1, 2))
    check(kind, got, np.array([1, 10], "float32"))


def test_weights_keep_their_bits(kind):
    x = kind.make(np.array([[1], [-1]], "float32"))
    check(kind, reckon.weighted_mean(x, [2.0**40 + 1, 2.0**40], 0), np.array([1 / (2**41 + 1)]))
