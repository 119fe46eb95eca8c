"""Dask arrays stay lazy, and their results have the bits of the whole array's."""

import runpy
import textwrap
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import reckon
from cases import edgy_array, pick, random_mask, random_shape, some_axes, with_nans
from exact import EXACT, TYPES

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")


def random_chunks(rng, shape):
    """Some of the chunks may be empty."""
    cuts = (np.sort(rng.integers(0, n + 1, rng.integers(3))) for n in shape)
    return tuple(
        tuple(np.diff([0, *each, n]).tolist()) for each, n in zip(cuts, shape, strict=True)
    )


def assert_same(got, expected):
    assert type(got) is type(expected)
    assert np.array_equal(np.ma.getmaskarray(got), np.ma.getmaskarray(expected))
    got, expected = np.ma.filled(got, 0), np.ma.filled(expected, 0)
    assert (got.dtype, got.shape, got.tobytes()) == (
        expected.dtype,
        expected.shape,
        expected.tobytes(),
    )


def lazy_case(rng):
    a = with_nans(rng, edgy_array(rng, random_shape(rng, 1), pick(rng, TYPES)))
    if rng.random() < 0.3:
        a = np.ma.array(a, mask=rng.random(a.shape) < 0.5)
    name = pick(rng, list(EXACT))
    function = getattr(reckon, pick(rng, ["", "nan"]) + name)
    options = {"axis": pick(rng, [None, some_axes(rng, a.ndim)]), "keepdims": rng.random() < 0.3}
    if name in ("var", "std"):
        options["correction"] = pick(rng, [0, 1, 1.5])
    if name not in ("min", "max") and rng.random() < 0.4:
        options["dtype"] = pick(rng, TYPES[:4] if name == "sum" else TYPES[:3])
    lazy_options = dict(options)
    if rng.random() < 0.3:
        options["where"] = where = random_mask(rng, a.shape)
        lazy_options["where"] = pick(rng, [where, da.from_array(where, chunks=2)])
    x = da.from_array(a, chunks=random_chunks(rng, a.shape), asarray=False)
    lazy = function(x, **lazy_options)
    assert isinstance(lazy, da.Array)
    try:
        expected = function(a, **options)
    except (OverflowError, ValueError) as error:
        with pytest.raises(type(error), match="reckon"):
            lazy.compute(scheduler="sync")
        return
    assert lazy.shape == np.shape(expected)
    assert expected is np.ma.masked or lazy.dtype == expected.dtype
    assert_same(lazy.compute(scheduler=pick(rng, ["sync", "threads"])), expected)


def test_any_chunks_give_the_same_bits():
    for seed in range(600):
        print("seed", seed)
        with dask.config.set(split_every=2 + seed % 3):
            lazy_case(np.random.default_rng(seed))


def test_chunks_of_unknown_size_and_complex_numbers():
    a = np.array([1e300, -5, 1, -1e300, -7, 2])
    x = da.from_array(a, chunks=2)
    kept = x[(x > 0) | (x < -10)]
    assert dask.compute(reckon.sum(kept), reckon.min(x[x > 1])) == (3, 2)
    assert reckon.mean(x * 1j).compute() == -1.5j


def test_masks_and_empty_axes():
    where = np.ma.array([True] * 4, mask=[0, 1, 0, 0])
    for each in (where, da.from_array(where, asarray=False)):
        assert reckon.sum(da.ones((3, 4), chunks=2), where=each).compute() == 9
    nothing = da.ones((0, 2), chunks=((0, 0), (2,)))
    assert reckon.sum(nothing, where=np.ones(2, bool)).compute() == 0
    assert reckon.max(da.from_array(np.ma.zeros(0), asarray=False)).compute() is np.ma.masked
    holes = da.from_array(np.ma.masked_invalid([1, np.nan, 2]), chunks=2, asarray=False)
    assert reckon.sum(holes, dtype=int).compute() == 3


def never_computed():
    def fail(block):
        raise AssertionError("the array was loaded")

    return da.ones((4, 4), chunks=2).map_blocks(fail, meta=np.empty((0, 0)))


def test_other_functions_refuse_and_load_nothing():
    x = never_computed()
    for call in (
        lambda: reckon.argmax(x),
        lambda: reckon.cumulative_sum(x, 0),
        lambda: reckon.move_sum(x, 2),
        lambda: reckon.group_sum(x, [0] * 4, 1),
        lambda: reckon.vector_norm(x),
        lambda: reckon.vecdot(np.ones(4), x),
        lambda: reckon.weighted_mean(x, np.ones(4), 0),
        lambda: reckon.sum(np.ones((4, 4)), where=x > 0),
        lambda: reckon.sum([x, x]),
        lambda: reckon.totals(x),
        lambda: reckon.scatter_add(np.ones((1, 4)), [0] * 4, x),
    ):
        with pytest.raises(TypeError, match="Dask array"):
            call()


def test_mistakes_are_reported_at_once():
    x = never_computed()
    with pytest.raises(np.exceptions.AxisError):
        reckon.sum(x, 2)
    with pytest.raises(TypeError, match="cannot have the type"):
        reckon.mean(x, dtype=int)
    with pytest.raises(TypeError, match="must be bool"):
        reckon.mean(x, where=x)
    with pytest.raises(ValueError, match="at least one"):
        reckon.max(x[:0])


def test_xarray_stays_lazy():
    xarray = pytest.importorskip("xarray")
    lazy = xarray.DataArray(never_computed(), dims=("y", "x"))
    assert lazy.reduce(reckon.nanmean, "x").chunks == ((2, 2),)
    a = with_nans(np.random.default_rng(1), np.random.default_rng(2).standard_normal((9, 8, 7)))
    field = xarray.DataArray(a, dims=("time", "y", "x")).chunk(time=4, y=3)
    got = field.reduce(reckon.nanmean, ["time", "x"])
    assert got.dims == ("y",)
    assert_same(got.values, reckon.nanmean(a, (0, 2)))


def test_memory_follows_the_chunk():
    x = da.random.default_rng(1).random((400, 25_000), chunks=(10, -1))  # 80 MB, in chunks of 2
    tracemalloc.start()
    try:
        reckon.nanvar(x, 0).compute(scheduler="sync")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize("workers", [1, 3])
def test_a_cluster_of_processes(workers):
    distributed = pytest.importorskip("distributed")
    rng = np.random.default_rng(4)
    a = with_nans(rng, rng.standard_normal((60, 50)) * 2.0 ** rng.integers(-40, 40, (60, 50)))
    masked = np.ma.masked_invalid(a)
    with (
        distributed.LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster),
    ):
        for name in EXACT:
            function = getattr(reckon, "nan" + name)
            assert_same(function(da.from_array(a, chunks=(7, 20)), 0).compute(), function(a, 0))
        x = da.from_array(masked, chunks=(25, 11), asarray=False)
        assert_same(reckon.std(x).compute(), reckon.std(masked))


def test_chunks_on_a_gpu(gpu):
    cupy = pytest.importorskip("cupy")
    a = np.random.default_rng(1).standard_normal((50, 40))
    x = da.from_array(cupy.array(a), chunks=(20, 25), asarray=False)
    for name in EXACT:
        got = getattr(reckon, name)(x, 0, where=x > -1).compute()
        assert_same(got.get(), getattr(reckon, name)(a, 0, where=a > -1))


def test_the_example_in_the_manual():
    pytest.importorskip("xarray")
    here = Path(__file__).parent
    source = here.parent / "examples" / "area_mean.py"
    example = runpy.run_path(str(source))
    field = example["sea_temperature"]()
    lazy = example["area_mean"](field)
    assert lazy.chunks == ((3,) * 4,)
    area = np.cos(np.deg2rad(field.lat))
    np.testing.assert_allclose(lazy, field.weighted(area).mean(["lat", "lon"]), rtol=1e-13)
    assert_same(example["area_mean"](field.chunk(time=5, lat=7)).values, lazy.values)

    shown = (here.parents[2] / "docs" / "python.md").read_text().split("```python\n")[-1]
    assert textwrap.indent(shown.split("```")[0], "    ") in source.read_text()
