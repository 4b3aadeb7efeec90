"""The time and the date."""

from lyra_voice.skill import Intent, Skill, Trait, following
from lyra_voice.skills.clock import days, now

_SLOTS = ("when", "place")
SKILL = Skill(
    {
        "time.now": Intent(
            now.tell_time, Trait.NEVER_A_NAME, ("place",), finish=following.somewhere
        ),
        "date.today": Intent(now.tell_date, Trait.NEVER_A_NAME, _SLOTS, refill=days.another_day),
        "date.with_time": Intent(now.tell_both, slots=_SLOTS),
        "date.of": Intent(days.tell_day, Trait.NEVER_A_NAME, _SLOTS),
        "date.until": Intent(days.count_down, slots=_SLOTS),
    },
    traits=Trait.BESIDE_REMARKS | Trait.NEVER_DICTATED,
    subject=lambda request, _turn: request.place,
)
