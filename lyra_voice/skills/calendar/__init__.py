"""The calendar. It is kept here, and shared with a CalDAV server if one is set."""

from lyra_voice.skill import Intent, Skill, Trait
from lyra_voice.skills.calendar import agenda, events

_OFF_RECORD = Trait.OFF_RECORD  # an invitation's title is a stranger's words
SKILL = Skill(
    {
        "calendar.add": Intent(
            events.add,
            Trait.SCHEDULES | Trait.DICTATED | Trait.ASKS_FOR_MORE,
            slots=("when", "text"),
            needs=("when", "text"),
        ),
        "calendar.move": Intent(events.move, Trait.SCHEDULES | _OFF_RECORD, ("when",), ("when",)),
        "calendar.cancel": Intent(events.cancel, _OFF_RECORD),
        "calendar.find": Intent(events.find, _OFF_RECORD),
        "calendar.day": Intent(agenda.tell, _OFF_RECORD, ("when",)),
    },
    traits=Trait.NEVER_A_NAME,
    knows=events.when_is,
    refer=events.refer,
)
