"""Masks, units, labels and large integers in other libraries' containers are never lost."""

from decimal import Decimal

import numpy as np
import pytest
import reckon


def test_masks_in_a_list_are_refused():
    masked = np.ma.array([1.0, 2.0], mask=[0, 1])
    for x in ([masked, masked], [[1.0, np.ma.masked]]):
        with pytest.raises(TypeError, match="mask"):
            reckon.sum(x)


def test_a_netcdf_variable(tmp_path):
    netcdf = pytest.importorskip("netCDF4")
    with netcdf.Dataset(tmp_path / "t.nc", "w") as file:
        file.createDimension("time", 3)
        variable = file.createVariable("t", "f4", ["time"], fill_value=-9999)
        variable.units = "K"
        variable[:] = np.ma.array([280, 0, 290], mask=[0, 1, 0])
        assert reckon.mean(variable) == 285
        with pytest.raises(TypeError, match="mask"):
            reckon.mean([variable])
        variable[1] = 300
        assert reckon.mean(variable) == 290


def test_a_masked_dask_array():
    dask, xarray = pytest.importorskip("dask.array"), pytest.importorskip("xarray")
    masked = dask.ma.masked_equal(dask.from_array(np.array([280.0, -9999, 290]), chunks=1), -9999)
    assert reckon.mean(masked).compute() == 285
    assert reckon.nanmean(xarray.DataArray(masked)).compute() == 285  # xarray fills it with NaN


@pytest.mark.parametrize("library", ["astropy.units", "pint"])
def test_units(library):
    units, xarray = pytest.importorskip(library), pytest.importorskip("xarray")
    units = units.UnitRegistry() if library == "pint" else units
    metres, kilometres = np.zeros(1) * units.m, np.ones(1) * units.km
    for call in (
        lambda: reckon.scatter_add(metres, [0], kilometres),
        lambda: reckon.scatter_add(np.zeros(1), [0], kilometres),
        lambda: reckon.sum(kilometres),
        lambda: reckon.sum([metres, kilometres]),
        lambda: reckon.sum([1.0 * units.km, 1.0 * units.m]),
        lambda: reckon.sum(xarray.DataArray(kilometres)),
    ):
        with pytest.raises(TypeError, match="unit"):
            call()
    assert metres[0] == 0 * units.m


def test_astropys_other_containers():
    table, masked = map(pytest.importorskip, ("astropy.table", "astropy.utils.masked"))
    assert reckon.sum(table.Column([1, 2], name="n")) == 3
    assert reckon.sum(table.MaskedColumn([1, 2], mask=[0, 1])) == 1
    for x, words in (
        (table.Column([1, 2], unit="m"), "unit"),
        (table.MaskedColumn([1, 2], mask=[0, 1], unit="m"), "unit"),
        (masked.Masked(np.ones(2), [0, 1]), "mask"),
    ):
        with pytest.raises(TypeError, match=words):
            reckon.sum(x)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_subclasses(tmp_path):
    class Bare(np.ndarray):
        pass

    class Modular(np.ndarray):
        def __array_ufunc__(self, *arguments, **options):
            return NotImplemented

    out = np.memmap(tmp_path / "out", "float64", "w+", shape=2)
    reckon.scatter_add(out, [1], np.ones(1).view(Bare))
    assert (out.tolist(), reckon.sum(np.matrix([[1, 2]]))) == ([0, 1], 3)
    scaled = np.ones(1).view(Bare)
    scaled.scale = 1000
    for x in (scaled, np.ones(1).view(Modular)):
        with pytest.raises(TypeError, match="may mean more"):
            reckon.scatter_add(out, [1], x)
    assert out.tolist() == [0, 1]


def test_xarrays_labels():
    xarray = pytest.importorskip("xarray")
    a = xarray.DataArray([[1.0, 2], [3, 4]], {"y": [5, 6], "x": [5, 6]}, attrs={"units": "K"})
    assert (reckon.sum(a), reckon.correlation(a, a)) == (10, 1)
    assert reckon.weighted_mean(a, a.y, 0).tolist() == [23 / 11, 34 / 11]
    for call in (
        lambda: reckon.correlation(a, a.T),
        lambda: reckon.covariance(a, a[::-1]),
        lambda: reckon.vecdot(a, a.y),
        lambda: reckon.weighted_mean(a, a.y, 1),
        lambda: reckon.group_sum(a, a.x, 7),
        lambda: reckon.sum([a, a.T], 0),
        lambda: reckon.group_sum(a, a.y, 7, axis=1),
        lambda: reckon.sum(a, where=a.T > 1),
    ):
        with pytest.raises(ValueError, match="label"):
            call()


def test_pandas_labels():
    pandas = pytest.importorskip("pandas")
    x = pandas.Series([1.0, 2, 4], list("abc"))
    keys = pandas.Series([0, 0, 1], list("abc"))
    frame = pandas.DataFrame({"x": x, "units": x})
    assert (reckon.correlation(x, x), reckon.correlation(x, x.to_numpy())) == (1, 1)
    assert reckon.group_sum(frame, keys, 2).tolist() == [[3, 3], [4, 4]]
    assert reckon.weighted_mean(frame, x, 0).tolist() == [3, 3]
    out = np.zeros(2)
    for call in (
        lambda: reckon.correlation(x, x[::-1]),
        lambda: reckon.weighted_mean(frame, x[::-1], 0),
        lambda: reckon.vecdot(frame, frame[["units", "x"]]),
        lambda: reckon.group_mean(x, keys[::-1], 2),
        lambda: reckon.scatter_add(out, keys[::-1], x),
    ):
        with pytest.raises(ValueError, match="indexes differ"):
            call()
    assert not out.any()


def test_large_integers_in_lists():
    assert reckon.sum([2**63 + 1, 2]).item() == 2**63 + 3
    assert reckon.sum([np.array([2**53 + 1], "uint64"), np.array([-1])]).item() == 2**53
    assert reckon.sum([2**60, 0.5, -(2**60)]) == 0.5
    for x in ([2**63 + 1, -2], [2**53 + 1, 0.5], [np.array([2**53 + 1]), [1j]]):
        with pytest.raises(ValueError, match="would be rounded"):
            reckon.sum(x)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_large_integers_in_columns(library):
    module = pytest.importorskip(library)
    column, table = {
        "pandas": lambda: (lambda x: module.Series(x, dtype="Int64"), module.DataFrame),
        "polars": lambda: (module.Series, module.DataFrame),
        "pyarrow": lambda: (module.array, module.table),
    }[library]()
    assert reckon.sum(column([2**53 + 1, -(2**53)])) == 1
    assert reckon.nansum(column([3, None, -2])) == 1
    assert reckon.sum(table({"n": [1, 2], "x": [1e300, -1e300]})) == 3
    assert reckon.sum(column([2**53 + 1, None, -(2**53)])) == 1
    with pytest.raises(ValueError, match="would be rounded"):
        reckon.nansum(table({"n": [2**53 + 1], "x": [0.5]}))


def columns_of_every_kind(values, dtype):
    """Yields a column of these values, where None is missing, and a maker of tables like it."""
    pandas, polars, arrow = map(pytest.importorskip, ("pandas", "polars", "pyarrow"))
    plain = arrow.array(values, arrow.from_numpy_dtype(np.dtype(dtype)))
    coded = plain.dictionary_encode()
    for column in (plain, coded, arrow.chunked_array([coded[:1], coded[1:]])):
        yield column, arrow.table
        yield pandas.Series(pandas.arrays.ArrowExtensionArray(column)), pandas.DataFrame
    masked = pandas.Series(pandas.arrays.ArrowExtensionArray(plain)).astype(
        pandas.array(np.zeros(1, dtype)).dtype
    )
    yield masked, pandas.DataFrame
    yield masked.astype("category"), pandas.DataFrame
    yield polars.Series(plain), polars.DataFrame
    yield polars.Series(plain), lambda columns: polars.DataFrame(columns).to_struct()


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float32", "float64"])
def test_missing_values_in_every_kind_of_column(dtype):
    random = np.random.default_rng(7)
    for share_missing in (0, 0.3, 1):
        numbers = random.integers(0, 100, 9).astype(dtype)
        missing = random.random(9) < share_missing
        values = [None if gone else x for x, gone in zip(numbers.tolist(), missing, strict=True)]
        clean = numbers[~missing]
        for column, table in columns_of_every_kind(values, dtype):
            for call in (reckon.sum, reckon.nansum, reckon.mean, reckon.nanmean):
                np.testing.assert_array_equal(call(column), call(clean), strict=True)
            both = table({"a": column, "b": np.arange(9)})
            assert reckon.nansum(both, 0).tolist() == [np.nansum(clean), 36]


def test_columns_that_are_not_numbers():
    pandas, polars, arrow = map(pytest.importorskip, ("pandas", "polars", "pyarrow"))
    for other in (np.array([1, 3], "M8[ns]"), np.array([1, 3], "m8[ms]"), [Decimal(1), Decimal(2)]):
        for table in (pandas.DataFrame, polars.DataFrame, arrow.table):
            with pytest.raises(TypeError, match="not supported"):
                reckon.var(table({"t": other, "y": [1.0, 2]}), 0)
    with pytest.raises(ValueError, match="would be rounded"):
        reckon.sum(polars.DataFrame({"a": [2**53 + 1], "b": [1.0]}).to_struct(), 0)
    nested = polars.Series([[1, None], None, [3, 4]], dtype=polars.Array(polars.Int8, 2))
    assert reckon.nansum(nested, 0).tolist() == [4, 4]


def test_names_of_columns_and_dimensions(tmp_path):
    polars, arrow, netcdf = map(pytest.importorskip, ("polars", "pyarrow", "netCDF4"))
    for table in (polars.DataFrame, arrow.table):
        x = table({"a": [1.0], "b": [2.0]})
        assert reckon.vecdot(x, x).tolist() == [5]
        with pytest.raises(ValueError, match="labels"):
            reckon.vecdot(x, table({"b": [2.0], "a": [1.0]}))
    with netcdf.Dataset(tmp_path / "t.nc", "w") as file:
        file.createDimension("x", 2)
        file.createDimension("y", 2)
        p, q = (file.createVariable(name, "f8", list(name)) for name in ("xy", "yx"))
        p[:] = q[:] = [[1, 2], [3, 4]]
        assert reckon.correlation(p, p) == 1
        with pytest.raises(ValueError, match="labelled"):
            reckon.correlation(p, q)
