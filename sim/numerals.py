"""Numbers as they are written on screen."""

import functools
import math


def fixed(value: float, decimals: int, signed: bool = False) -> str:
    """The value to so many decimals, with a true minus sign. One that rounds to zero has no sign."""
    if not math.isfinite(value):
        return "none" if math.isnan(value) else "∞" if value > 0 else "−∞"
    digits = (
        f"{abs(value):.{decimals}f}" if abs(value) < 1e5 else f"{abs(value):.0e}".replace("e+0", "e").replace("+", "")
    )
    sign = "" if float(digits) == 0 else "−" if value < 0 else "+" if signed else ""
    return sign + digits


def brief(value: float, signed: bool = False) -> str:
    """Two or three characters and a sign, for a cell: .72, 4.1, 93."""
    size = abs(value)
    if size < 0.995:
        return _rounded(round(float(value), 2), 2, signed).replace("0.", ".")
    decimals = 1 if size < 9.95 else 0
    return _rounded(round(float(value), decimals), decimals, signed)


_rounded = functools.lru_cache(maxsize=4096)(fixed)  # A map writes the same few hundred numbers over and over.


def few_digits(value: float, signed: bool = False) -> str:
    """About three digits: 0.72, 41.5, 930."""
    return fixed(value, 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0, signed)


def decimals_for(*values: float) -> int:
    """As many decimals as suit the largest of some numbers that are read together."""
    size = max(abs(value) for value in values)
    return 3 if size < 10 else 2 if size < 1000 else 0


def precise(value: float, signed: bool = False) -> str:
    return fixed(value, decimals_for(value), signed)


def plain(value: float, signed: bool = False) -> str:
    """Three significant digits at most, and no trailing zeros: 0.9, −0.04, 500."""
    if not 1e-4 <= abs(value) < 1000:
        return fixed(value, 0, signed)
    return f"{value:{'+' if signed else ''}.3g}".replace("-", "−").replace("1e+03", "1000")


def significant(value: float, digits: int = 4) -> str:
    """So many significant digits, for a number of any size: 464.9, 0.002013, 3.1e−7."""
    return f"{value:z.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("+", "").replace("-", "−")


def count(number: float) -> str:
    """A count in a few characters: 850, 12k, 3.4M, 2e15."""
    if number >= 1e12 * 0.9995:
        return fixed(number, 0)
    for limit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= limit * 0.9995:
            return f"{number / limit:.3g}{suffix}"
    return f"{number:.0f}"


def round_up(size: float, factors: tuple[float, ...] = (1, 2, 5, 10)) -> float:
    """The next round number that is at least `size`: one of the factors times a power of ten."""
    power = 10.0 ** math.floor(math.log10(max(size, 1e-9)))
    return next(power * factor for factor in factors if power * factor >= size * (1 - 1e-9))
