"""What Lyra can do. A skill only plans; the mind decides whether the plan is carried out."""

from importlib import import_module

from lyra_voice.skill import Skills

# Where several could take a sentence, the first does.
_MODULES = (
    "notes",
    "stopwatch",
    "timers",
    "media",
    "maths",
    "lists",
    "memory",
    "calendar",
    "chance",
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
