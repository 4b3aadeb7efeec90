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
