"""Gas marks, as recipes round them."""

from lyra_voice.skill import Locale, Plan, Request, World, refusing, saying

# From mark 1.
_SCALES = {
    "celsius": (140, 150, 160, 180, 190, 200, 220, 230, 240),
    "fahrenheit": (275, 300, 325, 350, 375, 400, 425, 450, 475),
}
_MARKS = range(1, 10)
_NEAR = 13  # degrees


def gas_mark(request: Request, world: World) -> Plan:
    number = request.number or 0
    mark = (
        number
        if request.slots.get("given") == "mark"
        else _nearest(number, request.words, world.locale)
    )
    if mark not in _MARKS:
        return refusing("units.no_mark")
    degrees = {name: scale[int(mark) - 1] for name, scale in _SCALES.items()}
    return saying("units.gas_mark", mark=int(mark), **degrees)


def _nearest(number: float, words: tuple[str, ...], locale: Locale) -> int:
    """0 if none is near. The scales do not overlap, so with no unit the number says which."""
    names = locale.vocabulary("dialogue")["scales"]
    said = [names[word] for word in words if word in names]
    distance, mark = min(
        (abs(number - degrees), mark)
        for name in said or _SCALES
        for mark, degrees in enumerate(_SCALES[name], 1)
    )
    return mark if distance <= _NEAR else 0
