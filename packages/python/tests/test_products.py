"""matmul gives the exact products, rounded once, for every library, shape and type."""

import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import reckon
from cases import edgy_array, pick, seeds, stored
from exact import dot, rounded


def exactly(a, b, add, dtype):
    def fractions(x):
        return np.vectorize(Fraction, otypes=[object])(x.astype(float))

    total = np.asarray(fractions(a) @ fractions(b) + (0 if add is None else fractions(add)))
    return np.vectorize(lambda each: rounded(Fraction(each), dtype), otypes=[dtype])(total)


def random_shapes(rng):
    m, n, k = (pick(rng, [1, 2, 5, 11]) for _ in range(3))
    batch = [pick(rng, [2, 3]) for _ in range(rng.integers(3))]

    def own(*last):
        return (*[pick(rng, [1, each]) for each in batch[rng.integers(len(batch) + 1) :]], *last)

    return pick(rng, [(k,), own(m, k), own(m, k)]), pick(rng, [(k,), own(k, n), own(k, n)])


@pytest.mark.filterwarnings("ignore:overflow")
def test_any_shapes_strides_and_types(kind):
    types = ["float32", "float64"] + ([] if kind.name == "strict" else ["float16"])
    for seed in seeds(kind, 120):
        rng = np.random.default_rng(seed)
        usual = pick(rng, types)
        a, b = (edgy_array(rng, s, pick(rng, [usual] * 3 + types)) for s in random_shapes(rng))
        shape = np.matmul(np.zeros(a.shape), np.zeros(b.shape)).shape
        add = pick(rng, [None, edgy_array(rng, shape[rng.integers(len(shape) + 1) :], usual)])
        given = [each for each in (a, b, add) if each is not None]
        x1, x2, *more = (stored(kind, rng, each) for each in given)
        got = kind.read(reckon.matmul(x1, x2, add=more[0] if more else None))
        np.testing.assert_array_equal(got, exactly(a, b, add, np.result_type(*given)), strict=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_large_product_has_the_bits_of_vecdot(kind, dtype):
    rng = np.random.default_rng(1)
    a, b = (rng.normal(size=shape).astype(dtype) for shape in ((420, 450), (410, 450)))
    got = kind.read(reckon.matmul(kind.make(a), kind.make(b.T)))
    np.testing.assert_array_equal(got[::20], reckon.vecdot(a[::20, None], b), strict=True)


def test_another_type_of_result_is_rounded_once():
    a = np.array([[1, 2.0**-24, 2.0**-80], [1, 2.0**-24, 0]])
    for right in (np.ones(3), np.ones((3, 2)), np.ones((4, 3, 1))):
        for left in (a, a[0], a[None]):
            got = reckon.matmul(left, right, dtype=np.float32)
            np.testing.assert_array_equal(got, exactly(left, right, None, "float32"), strict=True)
    x = np.float32([1 + 2**-23, 1])
    assert reckon.matmul(x, x, dtype="float64") == dot(*[list(map(Fraction, x.tolist()))] * 2)
    with pytest.raises(TypeError, match="narrower"):
        reckon.matmul(a, a.T, add=np.ones(2), dtype=np.float32)


def test_complex_numbers_are_not_conjugated(kind):
    a = np.array([[1e20 + 2j, 1 + 1j, -1e20 - 2j]])
    b = np.array([[1j], [3 - 1j], [1j]])
    got = reckon.matmul(kind.make(a), kind.make(b), add=kind.make(np.array([0.5])))
    assert kind.read(got).tolist() == [[4.5 + 2j]]


def test_a_number_as_the_addend_keeps_the_type(kind):
    x = kind.make(np.float32([[1e8, 1, -1e8]]))
    got = kind.read(reckon.matmul(x, kind.make(np.ones(3, np.float32)), add=0.5))
    np.testing.assert_array_equal(got, np.float32([1.5]), strict=True)
    got = kind.read(reckon.matmul(x, kind.make(np.ones(3, np.float32)), add=2j))
    np.testing.assert_array_equal(got, np.complex64([1 + 2j]), strict=True)


def test_nothing_to_add():
    assert reckon.matmul(np.ones((2, 0)), np.ones((0, 1)), add=[[3.0], [4]]).tolist() == [[3], [4]]
    assert reckon.matmul(np.ones((0, 3)), np.ones((3, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    ("error", "words", "a", "b", "options"),
    [
        (ValueError, "{2, 3} and {2, 3}", np.ones((2, 3)), np.ones((2, 3)), {}),
        (ValueError, "at least one axis", 2.0, np.ones(3), {}),
        (ValueError, "addend", np.ones((2, 3)), np.ones(3), {"add": np.ones(3)}),
        (ValueError, "addend", np.ones(3), np.ones(3), {"add": np.ones((2, 2))}),
        (
            ValueError,
            "cannot hold",
            np.ones(1, "float16"),
            np.ones(1, "float16"),
            {"add": -65536.0},
        ),
        (ValueError, "cannot hold", np.ones(1), np.ones(1), {"add": 2**53 + 1}),
        (TypeError, "int64", np.ones(3, np.int64), np.ones(3, np.int64), {}),
        (TypeError, "bool", np.ones(3), np.ones(3, bool), {}),
        (TypeError, "int32", np.ones(3), np.ones(3), {"dtype": np.int32}),
        (TypeError, "imaginary", np.ones(3), np.ones(3, complex), {"dtype": float}),
        (TypeError, "None", np.ones(3), None, {}),
        (TypeError, "masked", np.ma.masked_less([1.0, 2], 2), np.ones(2), {}),
        (MemoryError, "", np.ones((2**24, 1)), np.ones((1, 2**24)), {}),
    ],
)
def test_a_mistake_is_named(error, words, a, b, options):
    with pytest.raises(error, match=re.escape(words) or None):
        reckon.matmul(a, b, **options)


def test_data_as_users_hold_it():
    pd = pytest.importorskip("pandas")
    xr = pytest.importorskip("xarray")
    da = pytest.importorskip("dask.array")
    table = pd.DataFrame([[1.0, 2], [3, 4]], index=["p", "q"], columns=["a", "b"])
    weights = pd.Series([10.0, 1], index=["a", "b"])
    assert reckon.matmul(table, weights, add=table["a"]).tolist() == [13, 37]
    assert reckon.matmul([[1.0, 2]], np.ma.array([10.0, 1])).tolist() == [12]
    grid = xr.DataArray(np.ones((2, 2)), dims=("x", "y"))
    assert reckon.matmul(grid, grid.T).tolist() == [[2, 2], [2, 2]]
    for a, b, add in ((table, weights[::-1], None), (table, [1.0, 2], weights), (grid, grid, None)):
        with pytest.raises(ValueError, match="label"):
            reckon.matmul(a, b, add=add)
    with pytest.raises(TypeError, match="Dask"):
        reckon.matmul(da.ones((2, 2)), np.ones(2))


def test_bfloat16(torch_device):
    torch = pytest.importorskip("torch")
    a = torch.tensor([[256, 1, 2**-20], [256, 1, 0]], dtype=torch.bfloat16, device=torch_device)
    assert reckon.matmul(a, torch.ones_like(a[0])).tolist() == [258, 256]


def test_scipy_is_imported_only_for_a_large_product():
    program = """if 1:
        import sys, numpy, reckon
        reckon.matmul(numpy.eye(2), numpy.eye(2))
        assert "scipy" not in sys.modules
        a = numpy.ones((400, 400), "float32")
        assert (reckon.matmul(a, a) == 400).all() and "scipy" in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True)
