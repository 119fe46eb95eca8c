"""Random types, shapes, strides, axes and wrappers, against fractions. Each case has a seed."""

from fractions import Fraction

import numpy as np
import pytest
import reckon
from cases import check_or_overflow, edgy_array, pick, random_shape, seeds, some_axes, stored
from exact import (
    EXACT,
    TYPES,
    along,
    check,
    correlation,
    covariance,
    dot,
    result_type,
    rounded,
    types_for,
    weighted_mean,
)
from numpy.lib.stride_tricks import sliding_window_view

PAIRS = {
    "covariance": lambda x, y: covariance(x, y, 1),
    "correlation": correlation,
    "weighted_mean": weighted_mean,
    "vecdot": dot,
}


def one_input_case(kind, rng):
    dtype, name = pick(rng, types_for(kind)), pick(rng, ["sum", "sum", *EXACT])
    a = edgy_array(rng, random_shape(rng, 1), dtype)
    x, exact, result = stored(kind, rng, a), EXACT[name], result_type(kind, name, dtype)
    axes = some_axes(rng, a.ndim)
    check_or_overflow(
        kind, lambda: getattr(reckon, name)(x, axes), lambda: along(exact, axes, result, a)
    )

    axis = int(rng.integers(a.ndim))
    window = int(rng.integers(a.shape[axis])) + 1
    check_or_overflow(
        kind,
        lambda: getattr(reckon, "move_" + name)(x, window, axis - a.ndim),
        lambda: along(exact, [a.ndim], result, sliding_window_view(a, window, axis)),
    )

    bins = int(rng.integers(len(a))) + 1
    keys = rng.permutation(np.arange(len(a), dtype=pick(rng, TYPES[3:-1])) % bins)
    check_or_overflow(
        kind,
        lambda: getattr(reckon, "group_" + name)(x, stored(kind, rng, keys), bins),
        lambda: np.stack([along(exact, [0], result, a[keys == k]) for k in range(bins)]),
    )


def test_one_input(kind):
    for seed in seeds(kind, 200):
        print("seed", seed)
        one_input_case(kind, np.random.default_rng(seed))


def dtype_case(kind, rng):
    dtype, wanted = pick(rng, types_for(kind)), pick(rng, types_for(kind)[:-1])
    a = edgy_array(rng, random_shape(rng, 1), dtype)
    x, own = stored(kind, rng, a), kind.make(np.zeros(1, wanted)).dtype
    axes, axis = some_axes(rng, a.ndim), int(rng.integers(a.ndim))

    def sums(terms, axes):
        if terms.dtype.kind == "f":  # which are converted first
            terms = along(EXACT["sum"], [], wanted, terms)
        return along(EXACT["sum"], axes, wanted, terms)

    if a.dtype.kind == np.dtype(wanted).kind == "f" and float(abs(a).max()) > float(
        np.finfo(wanted).max
    ):
        return  # a fraction cannot be infinite
    check_or_overflow(kind, lambda: reckon.sum(x, axes, dtype=own), lambda: sums(a, axes))
    check_or_overflow(
        kind,
        lambda: reckon.cumulative_sum(x, axis, dtype=own),
        lambda: np.stack(
            [sums(a.take(range(n + 1), axis), [axis]) for n in range(a.shape[axis])], axis
        ),
    )


def test_sums_of_any_dtype(kind):
    for seed in seeds(kind, 300):
        print("seed", seed)
        dtype_case(kind, np.random.default_rng(seed))


def test_two_inputs_of_any_types(writable):
    for seed in range(400):
        print("seed", seed)
        rng = np.random.default_rng(seed)
        shape = random_shape(rng, 1)
        types = rng.permutation([pick(rng, TYPES[:3]), pick(rng, TYPES)]).tolist()
        a = edgy_array(rng, shape, types[0])
        b = edgy_array(rng, [pick(rng, [1, n, n]) for n in shape[:-1]] + [shape[-1]], types[1])
        x, y = stored(writable, rng, a), stored(writable, rng, b)
        name = pick(rng, list(PAIRS))
        axes = [a.ndim - 1] if name == "vecdot" else some_axes(rng, a.ndim)
        options = {} if name == "vecdot" else {"axis": axes}
        if any(float(v) != v for each in (a, b) for v in each.ravel().tolist()):
            with pytest.raises(ValueError, match="53 significant bits"):
                getattr(reckon, name)(x, y, **options)
            continue
        result = np.result_type(a, b)
        if writable.name.startswith("torch"):  # where an integer never widens a float
            result = np.result_type(*(each for each in (a, b) if each.dtype.kind == "f"))
        expected = along(PAIRS[name], axes, result, a, np.broadcast_to(b, shape))
        check(writable, getattr(reckon, name)(x, y, **options), expected)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_a_short_result_is_rounded_once(torch_device, dtype):
    """Each weighted mean and dot product is so near a tie that a double would hold the tie."""
    torch = pytest.importorskip("torch")
    half = torch.finfo(getattr(torch, dtype)).eps / 2
    for length in (3, 5000):
        x = torch.zeros(length, dtype=getattr(torch, dtype), device=torch_device)
        x[:3] = torch.tensor([2.0**-14, 2.0**-14 * (1 + 2 * half), 2.0**-14])
        for nudge in (-1, 0, 1):
            weights = torch.zeros(length, dtype=torch.int64, device=torch_device)
            weights[:3] = torch.tensor([2**60, 2**60, nudge])
            terms = [[Fraction(v) for v in each.tolist()] for each in (x, weights)]
            for name, exact in PAIRS.items():
                got = getattr(reckon, name)(x, weights)
                assert (got.item(), got.dtype) == (rounded(exact(*terms), dtype), x.dtype)


def test_complex_numbers_with_long_integers(torch_device):
    torch = pytest.importorskip("torch")
    for seed in range(20):
        rng = np.random.default_rng(seed)
        shape = random_shape(rng, 1)
        parts = rng.standard_normal((2, *shape)).astype("float32")
        whole = rng.integers(-(2**50), 2**50, shape[-1])
        z = torch.complex(*torch.tensor(parts, device=torch_device))
        n = torch.tensor(whole, device=torch_device)
        expected = along(dot, [len(shape)], "float32", parts, np.broadcast_to(whole, parts.shape))
        for got in (reckon.vecdot(n, z), reckon.vecdot(z, n).conj()):
            assert got.dtype == torch.complex64
            assert [got.real.tolist(), got.imag.tolist()] == expected.tolist()


def test_wrappers_change_no_value(tmp_path):
    pandas, xarray, dask = map(pytest.importorskip, ("pandas", "xarray", "dask.array"))

    def mapped(a):
        np.save(tmp_path / "a.npy", a)
        return np.load(tmp_path / "a.npy", mmap_mode="r")

    wrappers = [
        mapped,
        xarray.DataArray,
        np.ma.array,
        list,
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: dask.from_array(a, chunks=2),
        lambda a: xarray.DataArray(dask.from_array(a, chunks=2)),
        lambda a: pandas.Series(a) if a.ndim == 1 else pandas.DataFrame(a) if a.ndim == 2 else a,
    ]
    for seed in range(150):
        rng = np.random.default_rng(seed)
        a = edgy_array(rng, random_shape(rng, 1), pick(rng, TYPES))
        axes = some_axes(rng, a.ndim)
        expected = along(EXACT["mean"], axes, a.dtype if a.dtype.kind == "f" else "float64", a)
        got = reckon.mean(pick(rng, wrappers)(a), axes)
        np.testing.assert_array_equal(got, expected, f"seed {seed}", strict=True)


def test_a_list_is_summed_exactly_or_refused():
    pool = [1, -2, 0.5, 2**53 + 1, -(2**53), 2**60, 2**63 + 1, 1e300, True, np.uint64(2**53 + 3)]
    refused = 0
    for seed in range(300):
        rng = np.random.default_rng(seed)
        items = [pick(rng, pool) for _ in range(rng.integers(1, 4))]
        exact = sum(Fraction(v if isinstance(v, float) else int(v)) for v in items)
        try:
            got = reckon.sum(pick(rng, [items, [items], tuple(items)]))
        except (ValueError, OverflowError):
            assert any(not isinstance(v, float) and float(v) != int(v) for v in items)
            refused += 1
        else:
            is_whole = not any(isinstance(v, float) for v in items)
            assert got.item() == (exact if is_whole else rounded(exact, "float64")), items
    assert 0 < refused < 120
