"""The weather, here or elsewhere."""

from lyra_voice.skill import Intent, Skill, Trait, following
from lyra_voice.skills.weather import forecast

_FORECAST = Intent(
    forecast.forecast,
    Trait.BESIDE_REMARKS,
    ("when", "place"),
    finish=following.somewhere,
    is_set_up=lambda config: bool(config.weather.place),
)
SKILL = Skill({"weather.forecast": _FORECAST}, subject=lambda request, _turn: request.place)
