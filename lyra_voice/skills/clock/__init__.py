"""The time and the date, the sun and the public holidays."""

from lyra_voice.skill import Intent, Skill, Trait, following
from lyra_voice.skills.clock import days, holidays, now, sun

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
        "date.between": days.count_between,
        "date.age": now.tell_age,
        "date.holiday": Intent(holidays.tell, Trait.NEVER_A_NAME, ("when",)),
        "time.from": now.count_from,
        "time.sun": Intent(sun.tell, Trait.NEVER_A_NAME, _SLOTS),
    },
    traits=Trait.BESIDE_REMARKS | Trait.NEVER_DICTATED,
    refer=now.which_day_there,
    subject=lambda request, _turn: request.place,
)
