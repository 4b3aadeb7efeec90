"""How loudly and how fast Lyra speaks."""

import re
from dataclasses import dataclass, replace

from lyra_voice.skill import Intent, Locale, Plan, Record, Request, Skill, Trait, World, saying


@dataclass(frozen=True)
class Dial:
    """In percent. At `least`, Lyra can still be heard to say how to turn it back."""

    name: str
    least: int
    most: int
    step: int

    def turn(self, request: Request, world: World) -> Plan:
        stored = tuple(record for record in world.kept("setting") if record.key == self.name)
        usual = getattr(world.config.speaking, self.name)
        now = round(100 * (stored[0].fields["value"] if stored else usual))
        change = request.slots.get("change")
        if change == "normal":
            return replace(saying(f"voice.{self.name}.normal"), drop=stored)
        if (wanted := self.wanted(request, now, world)) is None:
            return saying(f"voice.{self.name}.is", percent=now)
        # The settings may be beyond these limits, and "quieter" must not then be louder.
        percent = min(max(wanted, min(self.least, now)), max(self.most, now))
        if wanted != percent or change in ("min", "max"):
            outcome = "least" if percent <= self.least else "most"
        else:
            outcome = "set"
        setting = Record("setting", self.name, {"value": percent / 100}, world.user)
        plan = saying(f"voice.{self.name}.{outcome}", percent=percent)
        return replace(plan, keep=(setting,)) if percent != now else plan

    def wanted(self, request: Request, now: int, world: World) -> int | None:
        amount = _percent(request, world.locale)
        match request.slots.get("change"):
            case "up":
                return now + (amount or self.step)
            case "down":
                return now - (amount or self.step)
            case "max":
                return max(self.most, now)
            case "min":
                return self.least
        return amount


def set_to(old: Request, heard: Request, _world: World) -> Request | None:
    """After "louder", "no, seven" is a level and no step."""
    return None if heard.number is None else replace(old, number=heard.number, slots={})


def _percent(request: Request, locale: Locale) -> int | None:
    if (number := request.number) is None:
        return None
    if number <= 10 and not re.search(locale.vocabulary("numbers")["percent"], request.sentence):
        number *= 100 if request.intent == "voice.rate" else 10  # "volume 5", "speed 1.5"
    return round(min(max(number, 0), 1000))


SKILL = Skill(
    {
        "voice.volume": Intent(Dial("volume", least=10, most=100, step=20).turn, refill=set_to),
        "voice.rate": Intent(Dial("rate", least=60, most=160, step=15).turn, refill=set_to),
    },
    traits=Trait.BESIDE_REMARKS | Trait.NEVER_DICTATED,
)
