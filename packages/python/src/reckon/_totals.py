"""Exact partial results, which can be merged, sent between processes, and stored."""

import math
import struct
import zlib
from collections.abc import Sequence

import numpy as np

from . import _calls, _core, _masked
from ._libraries import library_of
from ._typing import Arguments, Array, Axes

# Stored totals are _START, the version in two bytes, a body, and the CRC-32 of all that in four
# bytes. Numbers are little-endian. Every version has this frame.
#
# The body of version 1 is _HEAD, eight bytes for each axis' extent, and then the lines of
# packages/core/totals_format.hpp.
_START = b"reckon totals"
_VERSION = 1
_HEAD = struct.Struct("<10s?B")  # the elements' type, whether there are squares, the number of axes


class Totals:
    """The exact counts, sums and sums of squares of an array's lines, from reckon.totals.

    a + b has the totals of the elements of both, whatever their order. The methods return NumPy
    results, with the bits that the functions of the same names would give for all those elements.

    Totals can be pickled. bytes(totals) is the same stored form, and Totals(stored) reads it.
    """

    __module__ = "reckon"  # pickles name this
    __slots__ = ("_element", "_has_squares", "_lines", "_shape")

    _element: str
    _shape: tuple[int, ...]
    _has_squares: bool
    _lines: bytes

    def __init__(self, stored: bytes, /) -> None:
        """Raises ValueError if the bytes are damaged, or are from a later release."""
        stored = bytes(memoryview(stored))
        damaged = ValueError("reckon: the bytes of these totals are damaged")
        if not stored.startswith(_START) or stored[-4:] != _checksum(stored[:-4]):
            raise damaged
        version = int.from_bytes(stored[len(_START) : len(_START) + 2], "little")
        if version > _VERSION:
            raise ValueError(
                f"reckon: these totals have format version {version}, but this release reads up "
                f"to version {_VERSION}; upgrade reckon"
            )
        body = stored[len(_START) + 2 : -4]
        try:
            name, self._has_squares, ndim = _HEAD.unpack_from(body)
            self._shape = struct.unpack_from(f"<{ndim}Q", body, _HEAD.size)
        except struct.error:
            raise damaged from None
        self._element = name.rstrip(b"\0").decode("latin-1")
        self._lines = body[_HEAD.size + 8 * ndim :]
        if (
            version == 0
            or self._element not in _core.type_names
            or _core.count_totals(self._lines, self._has_squares) != math.prod(self._line_shape())
        ):
            raise damaged

    @classmethod
    def _of(cls, element: str, shape: Sequence[int], has_squares: bool, lines: bytes) -> "Totals":
        made = object.__new__(cls)
        made._element, made._shape = element, tuple(shape)
        made._has_squares, made._lines = has_squares, lines
        return made

    def __bytes__(self) -> bytes:
        head = _HEAD.pack(self._element.encode(), self._has_squares, len(self._shape))
        extents = struct.pack(f"<{len(self._shape)}Q", *self._shape)
        framed = b"".join((_START, _VERSION.to_bytes(2, "little"), head, extents, self._lines))
        return framed + _checksum(framed)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Totals, (bytes(self),)

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + len(self._lines)

    def __repr__(self) -> str:
        return f"<reckon.Totals of {self._element}, with shape {self._shape}>"

    def __eq__(self, other: object) -> bool:
        return bytes(self) == bytes(other) if isinstance(other, Totals) else NotImplemented

    def __hash__(self) -> int:
        return hash(bytes(self))

    def __add__(self, other: "Totals") -> "Totals":
        if not isinstance(other, Totals):
            return NotImplemented
        if (self._element, self._has_squares) != (other._element, other._has_squares):
            raise TypeError(f"reckon: the totals are of two types, {self} and {other}")
        if self._shape != other._shape:
            raise ValueError(
                f"reckon: the totals have two shapes, {self._shape} and {other._shape}"
            )
        lines = _core.merge_totals(self._lines, other._lines, self._has_squares)
        return Totals._of(self._element, self._shape, self._has_squares, lines)

    def __radd__(self, other: int) -> "Totals":
        """Python's sum() starts from 0."""
        return self if type(other) is int and other == 0 else NotImplemented

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of each method's results."""
        return self._shape

    def count(self) -> Array:
        """Returns the number of elements in each line."""
        counts = np.empty(self._line_shape(), np.int64)
        arguments = {"out": counts, "dtype": "int64"}
        _core.finish_totals("count", self._lines, self._has_squares, arguments)
        return (counts[..., 0] if counts.shape != self._shape else counts)[()]

    def sum(self, *, dtype: object = None) -> Array:
        """Returns the exact sums, rounded once. Integers that do not fit raise OverflowError."""
        if dtype is not None:
            # For these types, reckon.sum converts each element before it adds.
            wanted = np.dtype(library_of(np.empty(0)).type_name(dtype))
            own = np.dtype("float32" if self._element == "bfloat16" else self._element)
            if (wanted.kind == "b" or own.kind in "fc") and not np.can_cast(own, wanted):
                raise TypeError(
                    f"reckon: totals of {self._element} cannot give a sum of type {wanted}"
                )
        return self._finish("sum", {"dtype": dtype})

    def mean(self, *, dtype: object = None) -> Array:
        """Returns the exact means, rounded once."""
        return self._finish("mean", {"dtype": dtype})

    def var(
        self, *, dtype: object = None, correction: float = 0, ddof: float | None = None
    ) -> Array:
        """Returns the exact variances, rounded once."""
        correction = correction if ddof is None else _calls.correction_from(correction, ddof)
        return self._finish("variance", {"dtype": dtype, "correction": correction})

    def std(
        self, *, dtype: object = None, correction: float = 0, ddof: float | None = None
    ) -> Array:
        """Returns the roots of the exact variances, rounded once."""
        correction = correction if ddof is None else _calls.correction_from(correction, ddof)
        return self._finish("stddev", {"dtype": dtype, "correction": correction})

    def _line_shape(self) -> tuple[int, ...]:
        """A complex line has totals for each part."""
        return (*self._shape, 2) if self._element.startswith("complex") else self._shape

    def _finish(self, what: str, arguments: Arguments) -> Array:
        if arguments["dtype"] is not None:
            arguments["dtype"] = library_of(np.empty(0)).type_name(arguments["dtype"])
        name = _core.result_type(what, self._element, arguments)
        part = {"complex64": "float32", "complex128": "float64"}.get(name, name)
        out = np.empty(self._line_shape(), "uint16" if part == "bfloat16" else part)
        _core.finish_totals(
            what, self._lines, self._has_squares, {**arguments, "out": out, "dtype": part}
        )
        if part == "bfloat16":  # which NumPy lacks; it is the upper half of a float32
            return (out.astype(np.uint32) << np.uint32(16)).view(np.float32)[()]
        if out.shape != self._shape:
            return out.view(name)[..., 0][()]
        return out.astype(name, copy=False)[()]


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def totals_of(x: Array, arguments: Arguments, has_squares: bool) -> Totals:
    _calls.check_all_labels(x, arguments)
    library, x = _calls.take_all(x, arguments)
    if _masked.has_mask(x, arguments):
        x = _masked.without_masks(x, arguments)
    shape, lines = library.totals(x, arguments, has_squares)
    return Totals._of(library.type_name(x.dtype), shape, has_squares, lines)


def totals(
    x: Array,
    /,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    where: Array = None,
    omit_nan: bool = False,
) -> Totals:
    """Returns the exact count, sum and sum of squares of each line, in host memory. This waits."""
    arguments = {"axis": axis, "keepdims": keepdims, "where": where, "omit_nan": omit_nan}
    return totals_of(x, arguments, has_squares=True)
