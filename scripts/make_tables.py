"""Derives the polynomials and tables of the elementary functions, and prints their header.

Usage: make_tables.py > include/reckon/elementary/tables.hpp
It needs mpmath. Each polynomial interpolates at Chebyshev's nodes, which is nearly the best fit.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from mpmath import mp, mpf

Real: TypeAlias = Any
mp.prec = 400


def text(x: Real) -> str:
    digits, _, exponent = float(x).hex().partition("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}" if x else "0"


def parts(x: Real, count: int = 2) -> list[Real]:
    """Returns doubles that add up to x, with the largest first."""
    return [mpf(float(x)), *parts(x - float(x), count - 1)] if count else []


def to_multiple(x: Real, exponent: int) -> Real:
    return mp.ldexp(mp.nint(mp.ldexp(x, -exponent)), exponent)


def rows(items: Iterable[str], in_row: int) -> str:
    listed = list(items)
    return ",\n".join(
        "      " + ", ".join(listed[i : i + in_row]) for i in range(0, len(listed), in_row)
    )


def constants(name: str, comment: str, values: Sequence[Real]) -> None:
    print(f"/// {comment}\nRECKON_HOST_DEVICE constexpr terms<{len(values)}> {name}() {{")
    print(f"  return {{{{\n{rows(map(text, values), 3)}}}}};\n}}\n")


def table(name: str, comment: str, pairs: Sequence[Sequence[Real]]) -> None:
    print(f"/// {comment}\nRECKON_HOST_DEVICE inline const two_doubles* {name}() {{")
    print(f"  static constexpr two_doubles all[{len(pairs)}] = {{")
    print(rows((f"{{{text(a)}, {text(b)}}}" for a, b in pairs), 2) + "};\n  return &all[0];\n}\n")


def words(x: Real, count: int) -> list[str]:
    """Returns the first bits of a fraction."""
    whole = int(mp.floor(mp.ldexp(x, 64 * count)))
    return [f"{whole >> 64 * i & 2**64 - 1:#018x}" for i in reversed(range(count))]


def long_constant(name: str, comment: str, x: Real) -> None:
    fraction, exponent = mp.frexp(x)
    print(f"/// {comment}\nRECKON_HOST_DEVICE constexpr long_float<4> {name}() {{")
    print(
        f"  return {{{{{', '.join(reversed(words(fraction, 4)))}}},\n          {exponent}, false}};"
    )
    print("}\n")


def fit(
    function: Callable[[Real], Real], ends: Sequence[Real], count: int, paired: int = 0
) -> tuple[list[Real], Real]:
    """Returns coefficients from the lowest, and their worst relative error once they are rounded.

    The first `paired` of them are rounded to two doubles.
    """
    found = list(reversed(mp.chebyfit(function, ends, count)))
    kept = [sum(parts(each, 2 if i < paired else 1)) for i, each in enumerate(found)]
    points = mp.linspace(ends[0], ends[1], 16 * count)
    return kept, max(abs(mp.polyval(kept[::-1], x) / function(x) - 1) for x in points)


def polynomial(
    name: str, what: str, function: Callable[[Real], Real], ends: Sequence[Real], count: int
) -> None:
    kept, error = fit(function, ends, count)
    span = f"{float(ends[0]):.3g} to {float(ends[1]):.3g}"
    constants(name, f"{what}, from {span}, within 2^{float(mp.log(error, 2)):.1f} of itself.", kept)


def over_x(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    tiny = mp.ldexp(1, -300)
    return lambda x: function(x or tiny) / (x or tiny)


def of_root(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    return lambda square: over_x(function)(mp.sqrt(max(square, 0)))


def scaled_erfc(x: Real) -> Real:
    return mp.erfc(x) * mp.exp(x * x)


def rough_polynomials() -> None:
    polynomial("rough_expm1", "expm1(r) / r", over_x(mp.expm1), (-0.347, 0.347), 9)
    polynomial("rough_log1p", "log1p(r) / r", over_x(mp.log1p), (-0.295, 0.411), 15)
    polynomial("rough_sin", "sin(r) / r in s = r^2", of_root(mp.sin), (0, 2.468), 7)
    polynomial("rough_atan", "atan(r) / r in s = r^2", of_root(mp.atan), (0, 1), 15)
    erf = of_root(mp.erf)
    polynomial("rough_erf", "erf(x) / x in u = x^2 / 8 - 1", lambda u: erf(8 * u + 8), (-1, 1), 24)
    polynomial(
        "rough_erfc",
        "erfc(x) e^(x^2) (x + 3) in u = 8 / (x + 3) - 1.625",
        lambda u: scaled_erfc(8 / (u + 1.625) - 3) * 8 / (u + 1.625),
        (-1.054, 1.042),
        16,
    )


def exponentials() -> None:
    ln2 = to_multiple(mp.ln2, -35)
    constants("ln2_in_parts", "The first has 35 bits.", [ln2, *parts(mp.ln2 - ln2)])
    table("powers_of_two", "2^(i / 64).", [parts(mpf(2) ** (mpf(i) / 64)) for i in range(64)])


def logarithms() -> None:
    first = 0x3FF0000000000000 - (151 << 44)
    ends = [struct.unpack("d", struct.pack("Q", first + (i << 45)))[0] for i in range(129)]
    inverses = []
    for low, high in pairwise(ends):
        inverse = to_multiple(2 / mpf(low + high), -7 if low < 1 else -8)
        # Then m * inverse - 1 has at most 53 bits.
        assert max(abs(low * inverse - 1), abs(high * inverse - 1)) < 2**-7.2
        inverses.append(inverse)
    heads = [to_multiple(-mp.log(each), -35) for each in inverses]
    table(
        "logarithms",
        "For each interval, a short inverse c, and -log c as a multiple of 2^-35. "
        "Then the rest of it.",
        [*zip(inverses, heads, strict=True)]
        + [parts(-mp.log(c) - head) for c, head in zip(inverses, heads, strict=True)],
    )


def angles() -> None:
    constants("pi_in_parts", "Each is the rest, rounded.", parts(mp.pi, 3))
    table("sines", "sin(i pi / 128).", [parts(mp.sinpi(mpf(i) / 128)) for i in range(256)])
    table("arctangents", "atan(i / 64).", [parts(mp.atan(mpf(i) / 64)) for i in range(65)])
    with mp.workprec(1600):
        bits = words(mp.ldexp(1 / (2 * mp.pi), -128), 23)
    print("/// The bits of 1 / (2 pi), from that for 2^127 down.")
    print("RECKON_HOST_DEVICE inline const std::uint64_t* turns_in_radian() {")
    print(f"  static constexpr std::uint64_t all[{len(bits)}] = {{\n{rows(bits, 4)}}};")
    print("  return &all[0];\n}\n")


def error_functions() -> None:
    slope = 2 / mp.sqrt(mp.pi)
    constants(
        "erf_start",
        "The first two terms of erf(x) / x, in parts.",
        [*parts(slope), *parts(-slope / 3)],
    )
    rest = [slope * (-1) ** n / (mp.factorial(n) * (2 * n + 1)) for n in range(2, 9)]
    constants("erf_rest", "Its next terms.", rest)
    columns: list[list[Sequence[Real]]] = [[] for _ in range(9)]
    worst = 0
    for row in range(78):
        step = mp.ldexp(1, row // 16 - 4)
        centre = (16 + row % 16) * step - 1
        ends = (-step / (2 if row % 16 else 4) if row else 0, step / 2)
        kept, error = fit(lambda h, c=centre: scaled_erfc(c + h), ends, 14, 4)  # type: ignore[misc]
        worst = max(worst, error)
        pairs = [*map(parts, kept[:4]), *zip(kept[4::2], kept[5::2], strict=True)]
        for column, pair in zip(columns, pairs, strict=True):
            column.append(pair)
    table(
        "scaled_erfc",
        "Polynomials for erfc(x) e^(x^2) in 78 intervals, within "
        f"2^{float(mp.log(worst, 2)):.1f}. Each of nine columns\n"
        "/// has an entry for every interval: four coefficients in two parts, "
        "and then two to an entry.",
        [pair for column in columns for pair in column],
    )


def main() -> None:
    print("""// The elementary functions' constants. scripts/make_tables.py writes this file.
#pragma once

#include <reckon/elementary/long_float.hpp>
#include <reckon/elementary/pairs.hpp>

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)
namespace reckon::detail::elementary::tables {
""")
    rough_polynomials()
    exponentials()
    logarithms()
    angles()
    error_functions()
    long_constant("long_ln2", "log 2.", mp.ln2)
    long_constant("long_pi", "pi.", mp.pi)
    long_constant("long_erf_slope", "2 / sqrt(pi).", 2 / mp.sqrt(mp.pi))
    print("} // namespace reckon::detail::elementary::tables")
    print("// NOLINTEND(modernize-use-std-numbers)\n// clang-format on")


if __name__ == "__main__":
    main()
