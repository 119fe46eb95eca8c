"""Masked arrays, and pandas' nullable columns and missing keys."""

import numpy as np
import pytest
import reckon
from cases import edgy_array, pick, random_shape, some_axes
from exact import EXACT, TYPES, along_kept, no_value


def assert_masked(got, values, mask):
    assert isinstance(got, np.ma.MaskedArray)
    assert np.ma.getmaskarray(got).tolist() == np.asarray(mask, bool).tolist()
    np.testing.assert_array_equal(got.compressed(), np.asarray(values)[~np.asarray(mask, bool)])


def test_reductions_agree_with_fractions():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        a = edgy_array(rng, (2, *random_shape(rng)), pick(rng, TYPES))
        mask = rng.random(a.shape) < pick(rng, [0, 0.3, 0.8])
        name = pick(rng, list(EXACT)[1:])
        axes = tuple(k + 1 for k in some_axes(rng, a.ndim - 1))
        result = a.dtype if a.dtype.kind == "f" or name in ("min", "max") else "float64"
        expected = along_kept(EXACT[name], axes, result, ~mask, a, missing=no_value(a.dtype))
        got = getattr(reckon, name)(np.ma.array(a, mask=mask), axes)
        assert got.dtype == result, seed
        assert_masked(got, expected, mask.all(axes))


def test_results_are_those_of_numpy():
    x = np.ma.array([[1.0, 2, 1e20], [5, 1e20, 1e20]], mask=[[0, 0, 1], [0, 1, 1]])
    for name in ("sum", "mean", "var", "std", "min", "max"):
        expected = getattr(x, name)(0)
        assert_masked(getattr(reckon, name)(x, 0), expected.data, expected.mask)
        assert type(getattr(reckon, name)(x)) is np.float64
        assert getattr(reckon, name)(x[:, 2]) is np.ma.masked
    assert_masked(reckon.argmax(x, 0), [1, 0, 0], [0, 0, 1])
    assert_masked(reckon.cumulative_sum(x[0, ::-1]), [0, 2, 3], [1, 0, 0])
    assert_masked(reckon.cumulative_sum(x[1], include_initial=True), [0, 5, 5, 5], [0, 0, 1, 1])
    assert_masked(reckon.sum(x, 1, where=[False, True, True]), [2, 0], [0, 1])
    assert reckon.vector_norm(x, ord=1) == 8
    assert reckon.totals(x, 0).count().tolist() == [2, 1, 0]


def test_a_nan_is_not_a_mask():
    x = np.ma.array([1, np.nan, 3, 9], mask=[0, 0, 0, 1])
    assert np.isnan(reckon.mean(x))
    assert reckon.nanmean(x) == 2
    assert_masked(reckon.move_mean(x, 2), [np.nan, np.nan, 3], [0, 0, 0])
    assert_masked(reckon.move_mean(x, 1, min_count=1), [1, np.nan, 3, 0], [0, 0, 0, 1])
    assert reckon.nanargmax(x[1::2]) is np.ma.masked


def test_a_masked_element_raises_no_error():
    assert reckon.sum(np.ma.array([1, np.nan, 1e30], mask=[0, 1, 1]), dtype="int32") == 1
    filled = np.ma.array([1, 2 - 2**63], mask=[0, 1])
    assert reckon.weighted_mean(filled, [1.0, 2]) == reckon.vecdot([1.0, 2], filled) == 1
    with pytest.raises(ValueError, match="53 significant bits"):
        reckon.vecdot(filled.data, [1.0, 2], where=[False, True])


def test_pairs_and_keys():
    x = np.ma.array([[1.0, 2, 4], [3, 5, 7]], mask=[[0, 1, 0], [1, 1, 0]])
    weights = np.ma.array([1, 2, 3], mask=[0, 0, 1])
    assert_masked(reckon.weighted_mean(x, weights, 1), [1, 0], [0, 1])
    assert_masked(reckon.vecdot(np.ones(3), x), [5, 7], [0, 0])
    keys = np.ma.array([1, 0, 999], mask=[0, 0, 1], dtype="uint16")
    assert_masked(reckon.group_sum(x[0], keys, 3), [0, 1, 0], [1, 0, 1])
    assert reckon.group_count(x[0], keys, 3).tolist() == [0, 1, 0]
    assert reckon.group_sum([1, 2, 4], keys, 2).tolist() == [2, 1]
    out = np.ones(2)
    reckon.scatter_add(out, keys, x[0])
    assert out.tolist() == [1, 2]
    with pytest.raises(TypeError, match="cannot write"):
        reckon.scatter_add(x[0], [0], [1.0])


def test_nullable_columns_agree_with_pandas():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {
            "n": pandas.array([2**60 + 1, None, 3, None, 5], "Int64"),
            "x": pandas.array([0.5, 1.5, None, None, 4], "Float64"),
            "kind": ["a", "b", None, "c", "a"],
        }
    )
    for name in ("sum", "min", "max"):
        assert getattr(reckon, name)(frame.n) == getattr(frame.n, name)()
    assert reckon.std(frame.x, ddof=1) == pytest.approx(frame.x.std(), rel=1e-15)
    assert reckon.sum(frame.x, where=frame.n < 10) == 4
    np.testing.assert_array_equal(reckon.cumulative_sum(frame.x), [0.5, 2, np.nan, np.nan, 6])

    keys, names = pandas.factorize(frame.kind)
    groups = frame.groupby("kind")
    for name in ("sum", "mean", "count", "max"):
        got = getattr(reckon, "group_" + name)(frame.x, keys, len(names))
        assert type(got) is np.ndarray
        np.testing.assert_array_equal(
            got, getattr(groups.x, name)().to_numpy(float, na_value=np.nan)
        )
    assert_masked(reckon.group_min(frame.n, keys, 3), [5, 0, 0], [0, 1, 1])
    codes = frame.kind.astype("category").cat.codes
    assert reckon.group_sum(frame.n, codes, 3).tolist() == groups.n.sum().tolist()
    assert reckon.group_count(pandas.array([1, None, 1], "Int8"), 2).tolist() == [0, 2]
