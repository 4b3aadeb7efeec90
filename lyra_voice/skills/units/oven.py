"""Gas marks, as recipes round them."""

from lyra_voice.skill import Plan, Request, World, refusing, saying
from lyra_voice.text.vocabulary import vocabulary

# From mark 1.
_SCALES = {
    "celsius": (140, 150, 160, 180, 190, 200, 220, 230, 240),
    "fahrenheit": (275, 300, 325, 350, 375, 400, 425, 450, 475),
}
_NAMES = vocabulary("dialogue")["scales"]
_MARKS = range(1, 10)
_NEAR = 13  # degrees


def gas_mark(request: Request, _world: World) -> Plan:
    number = request.number or 0
    mark = number if request.slots.get("given") == "mark" else _nearest(number, request.words)
    if mark not in _MARKS:
        return refusing("units.no_mark")
    degrees = {name: scale[int(mark) - 1] for name, scale in _SCALES.items()}
    return saying("units.gas_mark", mark=int(mark), **degrees)


def _nearest(number: float, words: tuple[str, ...]) -> int:
    """0 if none is near. The scales do not overlap, so with no unit the number says which."""
    said = [_NAMES[word] for word in words if word in _NAMES]
    distance, mark = min(
        (abs(number - degrees), mark)
        for name in said or _SCALES
        for mark, degrees in enumerate(_SCALES[name], 1)
    )
    return mark if distance <= _NEAR else 0
