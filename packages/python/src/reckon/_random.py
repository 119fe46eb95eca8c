"""Random numbers that depend only on a seed, a sequence and their own index."""

import operator
from dataclasses import dataclass

import numpy as np

from ._calls import take
from ._typing import Array


def _word(value: int, role: str) -> int:
    """Returns 64 bits as the signed integer that PyTorch's operators can carry."""
    number = operator.index(value)
    if not 0 <= number < 2**64:
        raise ValueError(f"reckon: {role} is {number}, but must be from 0 to 2**64 - 1")
    return number - (number >> 63 << 64)


@dataclass(frozen=True)
class RandomNumbers:
    """A generator with no changing state. It gives the numbers of C++'s reckon::random_numbers."""

    seed: int
    sequence: int = 0

    def __post_init__(self) -> None:
        _word(self.seed, "the seed")
        _word(self.sequence, "the sequence")

    def fill_uniform(self, out: Array, /, first: int = 0) -> None:
        """Sets element i of `out`, which is C-contiguous, to number first + i, in [0, 1)."""
        self._fill("fill_uniform", out, first)

    def fill_normal(self, out: Array, /, first: int = 0) -> None:
        """Sets element i of `out`, which is C-contiguous, to standard normal number first + i."""
        self._fill("fill_normal", out, first)

    def _fill(self, what: str, out: Array, first: int) -> None:
        library, target = take(out)
        if isinstance(target, np.ma.MaskedArray) or not library.can_write(out, target):
            raise TypeError(f"reckon: {what} needs a plain array that can be changed in place")
        words = _word(self.seed, "the seed"), _word(self.sequence, "the sequence")
        library.update(what, target, {"out": target, "counter": (*words, _word(first, "first"))})


def random_numbers(seed: int, sequence: int = 0) -> RandomNumbers:
    """Returns a generator. Different seeds are independent, and so are different sequences."""
    return RandomNumbers(seed, sequence)
