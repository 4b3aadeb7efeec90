"""What Lyra can do. A skill only plans; the mind decides whether the plan is carried out."""

import importlib
import pkgutil

from lyra_voice.skills.plan import Correction, Skill

BY_INTENT: dict[str, Skill] = {}
CORRECTION_OF: dict[str, Correction] = {}
for _module in pkgutil.iter_modules(__path__, f"{__name__}."):
    _skill = importlib.import_module(_module.name)
    BY_INTENT |= getattr(_skill, "INTENTS", {})
    CORRECTION_OF |= getattr(_skill, "CORRECTIONS", {})
