"""What each result should be, from exact fractions."""

import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np

BFLOAT16 = SimpleNamespace(nmant=7, minexp=-126, max=255 * 2.0**120)


def rounded(value, dtype):
    """Rounds a fraction to nearest, ties to even."""
    if value == 0:
        return 0.0
    info = BFLOAT16 if dtype == "bfloat16" else np.finfo(dtype)
    top = abs(value.numerator).bit_length() - value.denominator.bit_length()
    top -= abs(value) < Fraction(2) ** top
    unit = Fraction(2) ** (max(top, info.minexp) - info.nmant)
    result = round(value / unit) * unit
    return float(result) if abs(result) <= float(info.max) else math.inf * (1 if value > 0 else -1)


def root(value):
    """Returns a fraction that rounds as the square root does."""
    scaled = value * 4**1200
    whole = math.isqrt(math.floor(scaled))
    return Fraction(2 * whole + (whole * whole != scaled), 2**1201)


def dot(x, y):
    return sum((p * q for p, q in zip(x, y, strict=True)), Fraction())


def weighted_mean(x, weights):
    return dot(x, weights) / sum(weights) if sum(weights) else None


def covariance(x, y, correction):
    n = len(x)
    if n <= correction:
        return None
    return (n * dot(x, y) - sum(x) * sum(y)) / (n * (n - correction))


def correlation(x, y):
    if len(x) < 2 or covariance(x, x, 0) * covariance(y, y, 0) == 0:
        return None
    across = covariance(x, y, 0)
    return root(across**2 / (covariance(x, x, 0) * covariance(y, y, 0))) * (1 if across > 0 else -1)


EXACT = {
    "sum": lambda x: sum(x, Fraction()),
    "mean": lambda x: sum(x) / len(x) if x else None,
    "var": lambda x: covariance(x, x, 0),
    "std": lambda x: root(covariance(x, x, 0)) if x else None,
    "min": lambda x: min(x, default=None),
    "max": lambda x: max(x, default=None),
}


def along(function, axes, dtype, *arrays):
    """Applies an exact function to the numbers in each line, and rounds. None stands for NaN."""
    kept = [k for k in range(arrays[0].ndim) if k not in axes]
    lines = [a.transpose(kept + list(axes)) for a in arrays]
    out = np.empty([arrays[0].shape[k] for k in kept], dtype)
    for at in np.ndindex(out.shape):
        value = function(
            *([Fraction(v) for v in np.ravel(a[at]).tolist() if v == v] for a in lines)
        )
        out[at] = (
            np.nan
            if value is None
            else rounded(value, dtype)
            if out.dtype.kind == "f"
            else int(value)
        )
    return out


def spread(name, correction):
    """Returns the exact function for `name`. Only `var` and `std` use the correction."""

    def exact(x):
        variance = covariance(x, x, Fraction(correction)) if x else None
        return root(variance) if name == "std" and variance is not None else variance

    return exact if name in ("var", "std") else EXACT[name]


def along_kept(function, axes, dtype, kept, *arrays, missing=None):
    """Like along, for the elements where `kept` is true. A NaN among those gives NaN.

    `missing` stands for an integer result that does not exist.
    """
    arrays = np.broadcast_arrays(kept, *arrays)
    others = [k for k in range(arrays[0].ndim) if k not in axes]
    flags, *lines = (a.transpose(others + list(axes)) for a in arrays)
    out = np.empty([arrays[0].shape[k] for k in others], dtype)
    for at in np.ndindex(out.shape):
        numbers = [np.ravel(a[at])[np.ravel(flags[at])].tolist() for a in lines]
        has_nan = any(v != v for each in numbers for v in each)
        value = None if has_nan else function(*([Fraction(v) for v in each] for each in numbers))
        if out.dtype.kind == "f":
            out[at] = np.nan if value is None else rounded(value, dtype)
        else:
            out[at] = missing if value is None else int(value)
    return out


def no_value(dtype):
    """Returns the extreme of an empty bin of integers."""
    kind = np.dtype(dtype).kind
    return np.iinfo(dtype).min if kind == "i" else np.iinfo(dtype).max if kind == "u" else True


def check(kind, got, expected):
    if kind.name != "numpy":
        like = kind.make(expected)
        assert (type(got), got.device) == (type(like), like.device)
    np.testing.assert_array_equal(kind.read(got), expected, strict=True)


def result_type(kind, name, dtype):
    if np.dtype(dtype).kind == "f" or name in ("min", "max"):
        return dtype
    is_unsigned = dtype == "uint64" if kind.name.startswith("torch") else dtype.startswith("u")
    return "float64" if name != "sum" else "uint64" if is_unsigned else "int64"


TYPES = [
    "float64",
    "float32",
    "float16",
    "int64",
    "uint64",
    "int32",
    "uint32",
    "int16",
    "uint16",
    "int8",
    "uint8",
    "bool",
]


def types_for(kind):
    return [dtype for dtype in TYPES if (dtype, kind.name) != ("float16", "strict")]
