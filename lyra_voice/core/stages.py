"""The seven stages of a turn."""

from dataclasses import dataclass
from enum import StrEnum

from lyra_voice.core.commands import Errand


class Stage(StrEnum):
    PERCEPTION = "perception"
    SPECULATION = "speculation"
    REFLEX = "reflex"
    APPRAISAL = "appraisal"
    DELIBERATION = "deliberation"
    SYNTHESIS = "synthesis"
    CLOSURE = "closure"


@dataclass(frozen=True)
class Entering(Errand):
    """The mind reads no clock, so it tells whoever times a step where one stage gives way."""

    stage: Stage
