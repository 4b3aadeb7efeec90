"""Oven settings, as recipes round them: gas marks, both scales, and fan ovens."""

from itertools import pairwise

from lyra_voice.skill import Locale, Plan, Request, World, refusing, saying

# The mark, degrees Celsius and degrees Fahrenheit.
_SETTINGS: tuple[tuple[str, int, int], ...] = (
    ("1/4", 110, 225),
    ("1/2", 120, 250),
    ("1", 140, 275),
    ("2", 150, 300),
    ("3", 160, 325),
    ("4", 180, 350),
    ("5", 190, 375),
    ("6", 200, 400),
    ("7", 220, 425),
    ("8", 230, 450),
    ("9", 240, 475),
)
_MARKS = (0.25, 0.5, *range(1, 10))
_THERMOSTAT = range(3, 10)
_FAN = 20  # degrees Celsius by which a fan oven is set lower
_NEAR = 13  # degrees
_BEYOND = 10  # degrees past the top mark, from which a bare number is Fahrenheit


def setting(request: Request, world: World) -> Plan:
    number, given = request.number or 0, request.slots.get("given")
    marks, settings = _MARKS, _SETTINGS
    if step := world.locale.vocabulary("units")["oven_step"]:
        marks = tuple(_THERMOSTAT)
        settings = tuple((str(n), n * step, round(n * step * 1.8 + 32)) for n in _THERMOSTAT)
    is_fahrenheit = _is_fahrenheit(request, settings[-1][1] + _BEYOND, world.locale)
    if given == "mark":
        rows = [row for mark, row in zip(marks, settings, strict=True) if mark == number]
    else:
        degrees = number + (given == "fan") * (25 if is_fahrenheit else _FAN)
        off = {row: abs(degrees - (row[2] if is_fahrenheit else row[1])) for row in settings}
        rows = [row for row in sorted(off, key=off.__getitem__) if off[row] <= max(_NEAR, step / 2)]
    if not rows:
        return refusing("units.no_mark")
    mark, celsius, fahrenheit = rows[0]
    if given != "mark" and not is_fahrenheit:
        celsius = round(degrees)  # 210 is between two marks, and is still 190 fan
    wanted = request.slots.get("wanted", "mark")
    values = {"mark": mark, "celsius": celsius, "fahrenheit": fahrenheit, "fan": celsius - _FAN}
    return saying("units.from_fan" if given == "fan" else f"units.to_{wanted}", **values)


def _is_fahrenheit(request: Request, least: int, locale: Locale) -> bool:
    """A scale counts only beside the number: further on, it is the one that is wanted."""
    scales, words = locale.vocabulary("dialogue")["scales"], request.words
    for before, word in pairwise(words):
        is_beside = locale.numerals.is_numeric(before) or before in locale.listed("before_measures")
        if word in scales and is_beside:
            return bool(scales[word] == "fahrenheit")
    return (request.number or 0) >= least
