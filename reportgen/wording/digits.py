"""Figures to as many digits as their interval supports.

The last digit stands for no less than a tenth of `reach`, which is half the interval's width, and
for no more than `reach` itself. So 51.2 give or take 7 is printed as 51, and 98.64 give or take
0.25 as 98.6.
"""

import math

from reportgen.wording.numbers import decimal, in_hundred, number

ENDS = (0, 1, -1)
HUNDREDTHS = 0.05  # a reach that keeps two places, which are the whole points of a scale up to 1


def places(reach: float, *, most: int) -> int:
    """Decimal places; negative for tens or hundreds. A figure with no interval gets `most`."""
    if not reach > 0:
        return most
    return min(-math.floor(math.log10(min(reach, 1e300)) + 1e-9), most)


def supported_in_hundred(value: float, *, reach: float) -> str:
    """A percentage without its sign, in whole points at the least."""
    if not reach:
        return in_hundred(value).removesuffix(".0")
    return in_hundred(value, max(places(100 * reach, most=1), 0))


def supported(value: float, *, reach: float, most: int, ends: tuple[float, ...] = ENDS) -> str:
    """With two significant figures at the least, or one decimal place."""
    if not (reach and value and math.isfinite(value)):
        return number(value, most)
    size = math.floor(math.log10(abs(value)))
    kept = min(max(places(reach, most=most), min(1 - size, 1)), 2 - size if size > 0 else most)
    return decimal(round(value, kept) if kept < 0 else value, max(kept, 0), ends)
