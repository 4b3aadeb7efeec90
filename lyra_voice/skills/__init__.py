"""What Lyra can do. A skill only plans; the mind decides whether the plan is carried out."""

import importlib
import pkgutil

from lyra_voice.skills.plan import Skill

BY_INTENT: dict[str, Skill] = {}
for _module in pkgutil.iter_modules(__path__, f"{__name__}."):
    BY_INTENT |= getattr(importlib.import_module(_module.name), "INTENTS", {})
