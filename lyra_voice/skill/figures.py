"""Numbers, rounded to what is worth hearing."""

from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from lyra_voice.text.locale import Locale

_POWERS_IN_FULL = range(-6, 15)
_FLOAT_DIGITS = 12  # beyond them, a float holds only the noise of the steps that made it


def figure(
    value: Fraction | float, locale: Locale, *, digits: int = 3, decimals: int = 0, exact: int = 6
) -> str:
    """In full if that takes up to `exact` decimal places; else "about", and rounded.

    Rounding keeps `digits` significant digits or `decimals` places, whichever is more.
    """
    if isinstance(value, float):
        number = Decimal(f"{abs(value):.{_FLOAT_DIGITS}g}")
    else:
        number = abs(Decimal(value.numerator) / value.denominator)
    power = number.adjusted() if number else 0
    vocabulary = locale.vocabulary("numbers")
    if power in _POWERS_IN_FULL:
        rounded = _rounded(number, exact)
        if rounded != number:
            rounded = _rounded(number, max(digits - 1 - power, decimals))
        text = locale.figures(f"{rounded.normalize():,f}")
    else:
        leading = _rounded(number.scaleb(-power), digits - 1)
        rounded = leading.scaleb(power)
        text = vocabulary["power_of_ten"].format(
            digits=locale.figures(f"{leading.normalize():f}"), power=power
        )
    if value < 0:
        text = vocabulary["negative"].format(number=text)
    if isinstance(value, float):
        is_exact = (
            rounded == number and len(number.normalize().as_tuple().digits) < _FLOAT_DIGITS - 2
        )
    else:
        is_exact = Fraction(rounded) == abs(value)
    return text if is_exact else about(text, locale)


def about(number: str, locale: Locale) -> str:
    roughly = locale.vocabulary("numbers")["about"]
    return f"{roughly} {number.removeprefix(roughly).lstrip()}"


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
