"""The weather, here or elsewhere."""

from lyra_voice.skill import Intent, Skill, Trait
from lyra_voice.skills.weather import forecast

SKILL = Skill(
    {"weather.forecast": Intent(forecast.forecast, Trait.BESIDE_REMARKS, ("when", "place"))}
)
