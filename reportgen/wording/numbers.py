"""Numbers as a reader sees them. Rounding never fakes 0% or 100%."""

import math

MINUS = "−"
MOST_DIGITS = 12
EXTRA_DIGITS = 2  # closer to 100% than this many more digits can show is written ">99.999%"


def decimal(value: float, digits: int = 2, ends: tuple[float, ...] = (0, 1, -1)) -> str:
    """`value` to `digits` places, or to more where rounding would land it on one of `ends`."""
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    value = round(value, 12) + 0.0  # arithmetic noise is not a reason for more digits
    if 0 < (nearest := round(value, digits + EXTRA_DIGITS)) in ends and value < nearest:
        digits += EXTRA_DIGITS
        return f">{nearest - 10**-digits:,.{digits}f}"
    while digits < MOST_DIGITS and value not in ends and round(value, digits) in ends:
        digits += 1
    return f"{value:,.{digits}f}".replace("-", MINUS)


def in_hundred(value: float, digits: int = 1) -> str:
    """A percentage without its sign."""
    return decimal(100 * value, 0 if value in (0, 1) else digits, (0, 100, -100))


def percent(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{in_hundred(value)}%"


def rough_percent(value: float) -> str:
    """A percentage for prose: whole above 10%, and never a trailing ".0"."""
    if math.isnan(value):
        return "undefined"
    digits = 0 if 0.1 <= abs(value) <= 0.99 else 1 if abs(value) >= 0.01 else 2
    return f"{_without_trailing_zeros(in_hundred(value, digits))}%"


def _without_trailing_zeros(digits: str) -> str:
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def in_points(figure: str) -> str:
    """A printed difference between two shares, with its unit."""
    return "1 point" if figure == "1" else f"{figure} points"


def points(value: float) -> str:
    """A difference between two shares, in percentage points."""
    return in_points(decimal(100 * abs(value), 1, (0,)))


def number(value: float, figures: int = 3) -> str:
    """A free-scale number to a few significant figures, without an exponent."""
    if value == 0 or not math.isfinite(value):
        return decimal(value, 0)
    if not 1e-7 < abs(value) < 1e15:
        return f"{value:.{figures}g}".replace("-", MINUS)
    places = max(0, figures - 1 - math.floor(math.log10(abs(value))))
    return _without_trailing_zeros(decimal(value, places))


def two_figures(value: float) -> str:
    """For an estimate of any size that is given without its interval, such as a cost."""
    return number(float(f"{value:.2g}"), 2)


def exact(value: float) -> str:
    """A number to be typed back in, such as a threshold: every digit that it has."""
    return repr(float(value)).removesuffix(".0").replace("-", MINUS)


def expected(value: float) -> str:
    """An expected number of cases: whole, unless that would hide that there are any."""
    return f"{value:,.0f}" if value >= 1 or value == 0 else number(value, 1)


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"
