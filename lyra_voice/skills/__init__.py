"""What Lyra can do. A skill only plans; the mind decides whether the plan is carried out."""

from importlib import import_module

from lyra_voice.skill import Planner, Skills
from lyra_voice.skill import schedule as schedule

# Where several could take a sentence, the first does.
_MODULES = (
    "notes",
    "timers",
    "maths",
    "lists",
    "memory",
    "chat",
    "clock",
    "commands",
    "home",
    "listening",
    "notices",
    "phrases",
    "units",
    "voice",
    "weather",
)
BUILT_IN = Skills(*(import_module(f"{__name__}.{name}").SKILL for name in _MODULES))

BY_INTENT: dict[str, Planner] = {name: intent.plan for name, intent in BUILT_IN.intents.items()}
BY_INTENT |= import_module(f"{__name__}.control").INTENTS
_ITEMS = import_module(f"{__name__}.lists.corrections").corrected
_DAYS = import_module(f"{__name__}.timers.alarms").without_days
CORRECTION_OF = {
    "list.add": _ITEMS,
    "list.remove": _ITEMS,
    "alarm.set": _DAYS,
    "reminder.set": _DAYS,
}
