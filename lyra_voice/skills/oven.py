"""Gas marks, as recipes round them."""

from lyra_voice.core.meaning import Request
from lyra_voice.skills.plan import Plan, World, refusing, saying

# From mark 1.
_CELSIUS = (140, 150, 160, 180, 190, 200, 220, 230, 240)
_MARKS = tuple(zip(_CELSIUS, range(275, 500, 25), strict=True))
_NEAR = 15  # degrees


def gas_mark(request: Request, _world: World) -> Plan:
    """The three scales do not overlap, so the number says which was meant."""
    number = request.number or 0
    distances = {
        mark: 0 if number == mark else min(abs(number - degrees) for degrees in pair)
        for mark, pair in enumerate(_MARKS, 1)
    }
    mark = min(distances, key=distances.__getitem__)
    if distances[mark] > _NEAR:
        return refusing("units.no_mark")
    celsius, fahrenheit = _MARKS[mark - 1]
    return saying("units.gas_mark", mark=mark, celsius=celsius, fahrenheit=fahrenheit)


INTENTS = {"units.oven": gas_mark}
