"""`where`, `omit_nan`, `dtype`, corrections, keys and `min_count` at random, against fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
import reckon
from cases import (
    check_or_overflow,
    edgy_array,
    pick,
    random_mask,
    random_shape,
    seeds,
    some_axes,
    stored,
    with_nans,
)
from exact import (
    EXACT,
    TYPES,
    along_kept,
    check,
    correlation,
    covariance,
    dot,
    no_value,
    result_type,
    root,
    spread,
    types_for,
    weighted_mean,
)
from numpy.lib.stride_tricks import sliding_window_view

CORRECTIONS = [0, 1, 2, 0.5, 1.5, 0.1, -3, 5e-324, 2 - 2**-52, -1e300, 1e300]
NORMS = {
    2: lambda x: root(dot(x, x)),
    1: lambda x: sum(map(abs, x), Fraction()),
    math.inf: lambda x: max(map(abs, x), default=Fraction()),
    -math.inf: lambda x: min(map(abs, x), default=None),
    0: lambda x: Fraction(sum(v != 0 for v in x)),
}


def for_seeds(kind, count, case):
    for seed in seeds(kind, count):
        print("seed", seed)
        case(kind, np.random.default_rng(seed))


def some_input(kind, rng, least_axes=1):
    """Returns an array, the options that leave some of it out, and the elements that they keep."""
    a = edgy_array(rng, random_shape(rng, least_axes), pick(rng, types_for(kind)))
    a = with_nans(rng, a) if rng.random() < 0.5 else a
    options, kept = {"omit_nan": bool(rng.random() < 0.6)}, np.True_
    if rng.random() < 0.6:
        kept = random_mask(rng, a.shape)
        options["where"] = stored(kind, rng, kept)
    return a, options, np.broadcast_to(kept & ((a == a) | (not options["omit_nan"])), a.shape)


def some_statistic(rng, options):
    name = pick(rng, list(EXACT))
    if name in ("var", "std"):
        options[pick(rng, ["correction", "ddof"])] = pick(rng, CORRECTIONS)
    return name, spread(name, options.get("correction", options.get("ddof")))


def some_float(kind, rng, options, usual):
    if rng.random() < 0.5:
        return usual
    wanted = pick(rng, [each for each in types_for(kind) if each.startswith("float")])
    options["dtype"] = kind.make(np.zeros(1, wanted)).dtype
    return wanted


def axes_case(kind, rng):
    a, options, kept = some_input(kind, rng, least_axes=0)
    name, exact = some_statistic(rng, options)
    result, axes = result_type(kind, name, a.dtype.name), some_axes(rng, a.ndim)
    if name in ("mean", "var", "std"):
        result = some_float(kind, rng, options, result)
    function = getattr(reckon, ("nan" if options.pop("omit_nan") else "") + name)
    x = stored(kind, rng, a)
    if name in ("min", "max") and a.dtype.kind != "f" and not kept.any(axes).all():
        with pytest.raises(ValueError, match="at least one"):
            function(x, axes, **options)
        return
    check_or_overflow(
        kind, lambda: function(x, axes, **options), lambda: along_kept(exact, axes, result, kept, a)
    )


def test_along_axes(kind):
    for_seeds(kind, 500, axes_case)


def position_case(kind, rng):
    a, options, kept = some_input(kind, rng)
    name, axis = pick(rng, ["argmin", "argmax"]), int(rng.integers(a.ndim))
    function = getattr(reckon, ("nan" if options.pop("omit_nan") else "") + name)
    x = stored(kind, rng, a)
    if not kept.any(axis).all():
        with pytest.raises(ValueError, match="at least one"):
            function(x, axis, **options)
        return
    lines, flags = np.moveaxis(a, axis, -1), np.moveaxis(kept, axis, -1)
    expected = np.empty(lines.shape[:-1], "int64")
    for at in np.ndindex(expected.shape):
        expected[at] = np.flatnonzero(flags[at])[getattr(np, name)(lines[at][flags[at]])]
    check(kind, function(x, axis, **options), expected)


def test_positions(kind):
    for_seeds(kind, 200, position_case)


def norm_case(kind, rng):
    a = edgy_array(rng, random_shape(rng), pick(rng, types_for(kind)))
    options, kept = {"ord": pick(rng, list(NORMS)), "axis": some_axes(rng, a.ndim)}, np.True_
    if rng.random() < 0.4:
        kept = random_mask(rng, a.shape)
        options["where"] = stored(kind, rng, kept)
    result = some_float(kind, rng, options, result_type(kind, "mean", a.dtype.name))
    expected = along_kept(NORMS[options["ord"]], options["axis"], result, kept, a)
    check(kind, reckon.vector_norm(stored(kind, rng, a), **options), expected)


def test_norms(kind):
    for_seeds(kind, 400, norm_case)


def pair_case(kind, rng):
    a, options, kept = some_input(kind, rng)
    b = with_nans(rng, edgy_array(rng, a.shape, a.dtype.name))
    kept = kept & ((b == b) | (not options["omit_nan"]))
    correction = pick(rng, CORRECTIONS)
    name, exact = pick(
        rng,
        [
            ("covariance", lambda x, y: covariance(x, y, Fraction(correction)) if x else None),
            ("correlation", correlation),
            ("weighted_mean", weighted_mean),
            ("vecdot", dot),
        ],
    )
    result, axes = result_type(kind, "mean", a.dtype.name), some_axes(rng, a.ndim)
    options["axis"] = axes
    if name == "vecdot":
        axes = [0]
        options["axis"] = 0
        result = some_float(kind, rng, options, a.dtype.name)
    elif name == "covariance":
        options["correction"] = correction
    x, y = stored(kind, rng, a), stored(kind, rng, b)
    check_or_overflow(
        kind,
        lambda: getattr(reckon, name)(x, y, **options),
        lambda: along_kept(exact, axes, result, kept, a, b),
    )


def test_pairs(kind):
    for_seeds(kind, 500, pair_case)


def test_integers_of_two_types_give_the_promoted_type():
    x, y = np.array([100, -100], "int8"), np.array([200, 1], "uint8")
    assert reckon.vecdot(x, y) == np.int16(19900)
    assert reckon.vecdot(x, y).dtype == np.int16
    assert reckon.weighted_mean(x, y) == 19900 / 201
    big = np.array([2**63 + 1, 1], "uint64")
    assert reckon.vecdot(big, np.array([1, -(2**63)])) == 1.0
    with pytest.raises(OverflowError, match="does not fit in int8"):
        reckon.vecdot(x, x)
    assert reckon.vecdot(x, x, dtype=np.int32) == 20000


def group_case(kind, rng):
    a, options, kept = some_input(kind, rng)
    name, exact = some_statistic(rng, options)
    result = result_type(kind, name, a.dtype.name)
    if rng.random() < 0.2:
        name, exact, result = "count", len, "int64"
        options = {k: v for k, v in options.items() if k in ("where", "omit_nan")}
        a_or_ones = np.ones(a.shape)
    else:
        a_or_ones = a
    axes = some_axes(rng, a.ndim) or (0,)
    if axes != tuple(range(len(axes))) or rng.random() < 0.5:
        options["axis"] = axes
    bins = int(rng.integers(1, 4))
    keys = rng.integers(-1, bins, [a.shape[k] for k in axes]).astype(pick(rng, TYPES[3:-1:2]))
    each = np.expand_dims(keys.transpose(np.argsort(axes)), tuple({*range(a.ndim)} - {*axes}))
    missing = None if np.dtype(result).kind == "f" else no_value(result)
    x, y = stored(kind, rng, a), stored(kind, rng, keys)
    check_or_overflow(
        kind,
        lambda: getattr(reckon, "group_" + name)(x, y, bins, **options),
        lambda: np.stack(
            [
                along_kept(exact, axes, result, kept & (each == k), a_or_ones, missing=missing)
                for k in range(bins)
            ],
            min(axes),
        ),
    )


def test_groups(kind):
    for_seeds(kind, 500, group_case)


def test_keys_alone_are_counted(kind):
    keys = kind.make(np.array([[2, -1, 0], [2, 2, -1]], "int8"))
    check(kind, reckon.group_count(keys, 4), np.array([1, 0, 3, 0]))
    nans = kind.make(np.full((2, 3), np.nan))
    with pytest.raises(IndexError, match="index 0 is 2"):
        reckon.group_sum(nans, keys, 2, omit_nan=True)


def window_case(kind, rng):
    a = with_nans(
        rng, edgy_array(rng, (pick(rng, [1, 3]), pick(rng, [1, 6, 40])), pick(rng, types_for(kind)))
    )
    options = {"omit_nan": bool(rng.random() < 0.5)}
    name, exact = some_statistic(rng, options)
    result, window = result_type(kind, name, a.dtype.name), int(rng.integers(a.shape[1])) + 1
    padded, kept, least = a, (a == a) | (not options["omit_nan"]), 0
    if rng.random() < 0.6:
        window += pick(rng, [0, 0, 3])
        least = options["min_count"] = int(rng.integers(window + 1))
        result = result_type(kind, "mean", a.dtype.name)
        padded, kept = (np.pad(each, [(0, 0), (window - 1, 0)]) for each in (a, a == a))
    windows, flags = (sliding_window_view(each, window, 1) for each in (padded, kept))
    x = stored(kind, rng, a.T)
    check_or_overflow(
        kind,
        lambda: getattr(reckon, "move_" + name)(x, window, 0, **options),
        lambda: along_kept(
            lambda v: exact(v) if len(v) >= least else None, [2], result, flags, windows
        ).T,
    )


def test_windows(kind):
    for_seeds(kind, 300, window_case)


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std", "min", "max"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_min_count_on_a_long_series(writable, name, dtype):
    """Long runs with and without NaNs reach each of the sliding loops."""
    rng = np.random.default_rng(3)
    a = rng.standard_normal(30_000).astype(dtype)
    a[10_000:20_000][rng.random(10_000) < 0.3] = np.nan
    a[25_000:25_100:2] = np.nan
    padded = np.concatenate([np.full(19, np.nan, dtype), a])
    windows = sliding_window_view(padded, 20)
    for least in (1, 14, 20):
        expected = getattr(reckon, "nan" + name)(windows, 1)
        expected[(windows == windows).sum(1) < least] = np.nan
        got = getattr(reckon, "move_" + name)(writable.make(a), 20, min_count=least)
        check(writable, got, expected)


def test_min_count_agrees_with_bottleneck():
    bottleneck = pytest.importorskip("bottleneck")
    a = np.array([[1, np.nan, 3, 4, np.nan, np.nan, 8], [2, 2, 5, 1, 0, 9, np.nan]])
    for name in ("sum", "mean", "var", "std", "min", "max"):
        for least in (1, 2, 3):
            got, expected = (
                getattr(m, "move_" + name)(a, 3, min_count=least) for m in (reckon, bottleneck)
            )
            np.testing.assert_allclose(got, expected, atol=1e-12, strict=True)


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16"])
def test_running_sums_omit_nans(writable, dtype):
    x = writable.make(np.array([np.nan, 1, np.nan, 2], dtype))
    check(writable, reckon.cumulative_sum(x, omit_nan=True), np.array([0, 1, 1, 3], dtype))
    got = reckon.cumulative_sum(x, omit_nan=True, include_initial=True)
    check(writable, got, np.array([0, 0, 1, 1, 3], dtype))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_numbers(writable, dtype):
    a = np.array([[3 + 4j, complex(1, np.nan), -5 + 12j], [0, 8 - 6j, 1j]], dtype)
    z, real = writable.make(a), a.real.dtype
    kept = writable.make(a == a)

    def check_as(got, expected, result=dtype):
        check(writable, got, np.array(expected, result))

    check_as(reckon.nansum(z, 1), [-2 + 16j, 8 - 5j])
    check_as(reckon.mean(z, 0, where=kept), [1.5 + 2j, 8 - 6j, -2.5 + 6.5j])
    check_as(reckon.cumulative_sum(z[0], omit_nan=True), [3 + 4j, 3 + 4j, -2 + 16j])
    check_as(reckon.move_sum(z[0], 2, omit_nan=True), [3 + 4j, -5 + 12j])
    check_as(reckon.group_sum(z, [1, 1, -1], 2, axis=1, omit_nan=True), [[0, 3 + 4j], [0, 8 - 6j]])
    check_as(reckon.group_count(z, [1, 1, -1], 2, axis=1, omit_nan=True), [[0, 1], [0, 2]], "int64")
    for options in ({"omit_nan": True}, {"where": kept}):
        check_as(
            reckon.vecdot(
                z[0], z[1], **{k: v if k == "omit_nan" else v[0] for k, v in options.items()}
            ),
            12 - 5j,
        )
    for order, expected in {0: [2, 2], 1: [18, 11], math.inf: [13, 10], -math.inf: [5, 0]}.items():
        check_as(reckon.vector_norm(z, axis=1, ord=order, where=kept), expected, real)
    check_as(reckon.vector_norm(z, where=kept), np.sqrt(real.type(295)), real)


@pytest.mark.parametrize("length", [3000, 200_000])
def test_long_lines_that_need_both_passes(writable, length):
    """The kept terms cancel, so their sums are those of a short array."""
    rng = np.random.default_rng(length)
    big = rng.standard_normal(length) * 2.0 ** rng.integers(-200, 200, length)
    a = rng.permutation(np.concatenate([big, -big, [1, 2**-60, 3], np.full(length, np.nan)]))
    x, kept, exact = writable.make(a), writable.make(a == a), Fraction(4) + Fraction(1, 2**60)
    assert float(reckon.sum(x, where=kept)) == float(exact)
    assert float(reckon.mean(x, where=kept)) == float(exact / (2 * length + 3))
    ones = writable.make(np.ones(len(a), "float32"))
    assert float(reckon.weighted_mean(x, ones, omit_nan=True)) == float(exact / (2 * length + 3))
    clean = writable.make(a[a == a])
    for name in ("var", "std"):
        assert float(getattr(reckon, name)(x, where=kept)) == float(getattr(reckon, name)(clean))
    keys = writable.make(np.zeros(len(a), "int32"))
    assert reckon.group_sum(x, keys, 2, where=kept).tolist() == [float(exact), 0]
    assert float(reckon.covariance(x, x, omit_nan=True)) == float(reckon.var(clean, ddof=1))
