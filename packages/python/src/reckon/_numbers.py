"""A Python number beside arrays. As in NumPy, it takes their type."""

import math

from ._libraries import Library
from ._typing import Array

NUMBERS = (bool, int, float, complex)

# Each type's significant bits, and the least magnitude that it rounds to infinity.
_FORMATS = {
    "float16": (11, 2**16 - 2**4),
    "bfloat16": (8, 2**128 - 2**119),
    "float32": (24, 2**128 - 2**103),
    "complex64": (24, 2**128 - 2**103),
    "float64": (53, 2**1024 - 2**970),
}


def array_of_number(library: Library, number: complex, name: str, like: Array) -> Array:
    """Raises if the type would round an integer, or has no finite value near the number."""
    digits, limit = _FORMATS.get(name, _FORMATS["float64"])
    if type(number) is complex and not name.startswith("complex"):
        raise TypeError(f"reckon: a result of type {name} would lose the imaginary part")
    is_rounded = type(number) is int and abs(number) >> digits >= (number & -number or 1)
    if is_rounded or any(limit <= abs(x) < math.inf for x in (number.real, number.imag)):
        raise ValueError(f"reckon: the result's type, {name}, cannot hold the number {number}")
    return library.scalar(number, name, like)
