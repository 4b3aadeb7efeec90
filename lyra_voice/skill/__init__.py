"""All that a skill needs, whether it is Lyra's own or another package's. See `docs/skills.md`."""

from lyra_voice.config import Config
from lyra_voice.core import media
from lyra_voice.core.calls import Call, Outcome, ServiceError
from lyra_voice.core.clock import local_time
from lyra_voice.core.events import Status
from lyra_voice.core.meaning import Act, Naming, Request, Unit, When
from lyra_voice.core.stored.calendar import EVENT
from lyra_voice.core.stored.conversation import Exchange, Summary, Topic
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.muting import muting
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.rules import EVERY_DAY, Rule
from lyra_voice.core.stored.timers import ACKNOWLEDGED, Kind, Timer
from lyra_voice.skill import following, schedule
from lyra_voice.skill.declaration import Intent, Planner, Skill, Wording
from lyra_voice.skill.figures import about, figure
from lyra_voice.skill.plan import (
    CHOSEN,
    INSTEAD_OF,
    Plan,
    Question,
    Wanted,
    World,
    asking,
    choice,
    is_a_guess,
    mentions,
    own_sentence,
    refusing,
    saying,
    together,
)
from lyra_voice.skill.records import just_mentioned, newest_first, next_key, read_out, topic_named
from lyra_voice.skill.registry import Skills
from lyra_voice.skill.traits import PLEASANTRY, Trait
from lyra_voice.skill.undoing import undo
from lyra_voice.text.locale import LONGEST_REQUEST, Locale
from lyra_voice.text.rules import described
from lyra_voice.text.sums import LAST_RESULT

__all__ = [
    "ACKNOWLEDGED",
    "CHOSEN",
    "EVENT",
    "EVERY_DAY",
    "INSTEAD_OF",
    "LAST_RESULT",
    "LONGEST_REQUEST",
    "PLEASANTRY",
    "Act",
    "Call",
    "Config",
    "Erasure",
    "Exchange",
    "Intent",
    "Kind",
    "Locale",
    "Naming",
    "Outcome",
    "Plan",
    "Planner",
    "Question",
    "Record",
    "Request",
    "Rule",
    "ServiceError",
    "Skill",
    "Skills",
    "Status",
    "Summary",
    "Timer",
    "Topic",
    "Trait",
    "Unit",
    "Wanted",
    "When",
    "Wording",
    "World",
    "about",
    "asking",
    "choice",
    "described",
    "figure",
    "following",
    "is_a_guess",
    "just_mentioned",
    "local_time",
    "media",
    "mentions",
    "muting",
    "newest_first",
    "next_key",
    "own_sentence",
    "read_out",
    "refusing",
    "saying",
    "schedule",
    "together",
    "topic_named",
    "undo",
]
