"""The elementary functions, softmax and random numbers, for every library, shape and type."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
import reckon
from cases import pick, random_shape, seeds, some_axes, stored
from exact import rounded

mp = pytest.importorskip("mpmath").mp

OF_ONE = ["exp", "expm1", "log", "log1p", "rsqrt", "sin", "cos", "tanh", "erf", "erfc"]


def exactly(name, dtype, *arrays):
    function = {"rsqrt": lambda x: 1 / mp.sqrt(x), "pow": mp.power}.get(name) or getattr(mp, name)

    def one(*numbers):
        with mp.workprec(200):
            value = function(*map(float, numbers))
        size = Fraction(int(value.man)) * Fraction(2) ** int(value.exp)
        return rounded(size if value > 0 else -size, dtype)

    return np.vectorize(one, otypes=[dtype])(*arrays)


def types_of(kind):
    return ["float32", "float64"] + ([] if kind.name == "strict" else ["float16"])


def test_any_shapes_strides_and_types(kind):
    for seed in seeds(kind, 150):
        rng = np.random.default_rng(seed)
        name = pick(rng, [*OF_ONE, "pow", "atan2"])
        shapes = [random_shape(rng)]
        if name not in OF_ONE:
            shapes.append([pick(rng, [1, n]) for n in shapes[0][rng.integers(2) :]])
        arrays = [np.asarray(rng.uniform(0.1, 5, s), pick(rng, types_of(kind))) for s in shapes]
        got = kind.read(getattr(reckon, name)(*(stored(kind, rng, each) for each in arrays)))
        expected = exactly(name, np.result_type(*arrays), *arrays)
        np.testing.assert_array_equal(got, expected, strict=True)


def test_numbers_and_integers(kind):
    x = kind.make(np.float32([4097, 0.25]))
    for got, expected in (
        (reckon.pow(x, 2), np.float32([16785408, 0.0625])),
        (reckon.pow(x, 3.4028235e38), np.float32([np.inf, 0])),
        (reckon.atan2(kind.make(np.float32([0])), -1e-40), np.float32([np.pi])),
        (reckon.pow(0.0625, x), np.float32([0, 0.5])),
        (reckon.pow(kind.make(np.int32([9])), 17), np.array([16677181699666568.0])),
        (reckon.log(kind.make(np.int64([1, 0, -1]))), np.array([0, -np.inf, np.nan])),
    ):
        np.testing.assert_array_equal(kind.read(got), expected, strict=True)


def test_softmax_follows_its_formulas(kind):
    for seed in seeds(kind, 60):
        rng = np.random.default_rng(seed)
        dtype = pick(rng, types_of(kind))
        a = np.asarray(rng.normal(size=random_shape(rng)) * 9, dtype)
        axes = pick(rng, [None, some_axes(rng, a.ndim)])
        wide = a.astype(np.result_type(dtype, np.float32))
        top = np.max(wide, axes, keepdims=True)
        weights = np.asarray(reckon.exp(wide - top))
        ones = np.ones_like(top)
        log = ones.copy()
        for at in np.ndindex(top.shape):
            line = weights[
                tuple(i if n > 1 else slice(None) for i, n in zip(at, top.shape, strict=True))
            ]
            log[at] = reckon.log1p(reckon.sum(np.append(line, -ones[at])))
        x = stored(kind, rng, a)
        for got, expected in (
            (reckon.softmax(x, axes), weights / reckon.sum(weights, axes, keepdims=True)),
            (reckon.log_softmax(x, axes), wide - top - log),
            (reckon.logsumexp(x, axes, keepdims=True), top + log),
        ):
            np.testing.assert_array_equal(kind.read(got), np.asarray(expected, dtype), strict=True)


def test_where_leaves_logits_out(kind):
    x = kind.make(np.int32([[7, 7, 9], [1, 2, 3]]))
    kept = kind.make(np.array([[True, True, False], [False, False, False]]))
    np.testing.assert_array_equal(
        kind.read(reckon.softmax(x, 1, where=kept)), [[0.5, 0.5, 0], [np.nan] * 3]
    )
    assert kind.read(reckon.logsumexp(x, 1, where=kept)).tolist() == [7 + np.log(2), -np.inf]


def test_data_as_users_hold_it():
    pd = pytest.importorskip("pandas")
    da = pytest.importorskip("dask.array")
    masked = np.ma.array([0.0, 5, 0], mask=[0, 1, 0])
    assert reckon.exp(masked).tolist() == [1, None, 1]
    assert reckon.pow([[2.0], [3.0]], masked).tolist() == [[1, None, 1]] * 2
    assert reckon.softmax(masked).tolist() == [0.5, None, 0.5]
    assert reckon.logsumexp(masked) == np.log(2)
    np.testing.assert_array_equal(reckon.exp(pd.Series([0, None], dtype="Int64")), [1, np.nan])
    assert (reckon.exp(0), reckon.pow(2, -1), reckon.logsumexp([])) == (1, 0.5, -np.inf)
    series = pd.Series([1.0, 2])
    with pytest.raises(ValueError, match="indexes differ"):
        reckon.pow(series, series[::-1])
    for function in (reckon.exp, reckon.softmax):
        with pytest.raises(TypeError, match="Dask"):
            function(da.ones(2))


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "complex", lambda: reckon.exp(np.ones(2, complex))),
        (TypeError, "complex", lambda: reckon.pow(np.ones(2, int), np.ones(2, complex))),
        (TypeError, "imaginary", lambda: reckon.pow(np.ones(2), 1j)),
        (TypeError, "None", lambda: reckon.pow(np.ones(2), None)),
        (ValueError, "broadcast", lambda: reckon.atan2(np.ones(2), np.ones(3))),
        (ValueError, "53 significant bits", lambda: reckon.sin(np.array([2**60 + 1]))),
        (np.exceptions.AxisError, "axis 1", lambda: reckon.softmax(np.ones(2), 1)),
        (TypeError, "bool", lambda: reckon.softmax(np.ones(2), where=np.ones(2))),
        (ValueError, "seed", lambda: reckon.random_numbers(-1)),
        (TypeError, "int64", lambda: reckon.random_numbers(1).fill_normal(np.ones(2, np.int64))),
        (TypeError, "in place", lambda: reckon.random_numbers(1).fill_normal([0.0])),
        (ValueError, "contiguous", lambda: reckon.random_numbers(1).fill_normal(np.ones(4)[::2])),
    ],
)
def test_a_mistake_is_named(error, words, call):
    with pytest.raises(error, match=words):
        call()


def test_random_numbers_depend_only_on_their_index(writable):
    def filled(method, shape, *first):
        out = writable.make(np.zeros(shape))
        method(out, *first)
        return writable.read(out).ravel()

    random = pickle.loads(pickle.dumps(reckon.random_numbers(1)))
    normal = filled(random.fill_normal, (3, 4))
    assert normal[0] == pytest.approx(0.9759804658, abs=1e-10)
    assert filled(random.fill_normal, 5, 7).tolist() == normal[7:].tolist()
    uniform = filled(reckon.random_numbers(2**64 - 1, 2**63).fill_uniform, 1000)
    assert 0 <= uniform.min() < 0.01 < 0.99 < uniform.max() < 1
