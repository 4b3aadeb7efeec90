"""All that another package needs to add a skill. `docs/skills.md` explains it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lyra_voice.config import Config
from lyra_voice.core.calls import Call, Outcome, Service, ServiceError
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.stored.records import Record
from lyra_voice.skills.plan import Plan, Wanted, World, asking, saying

__all__ = [
    "Act",
    "Call",
    "Outcome",
    "Plan",
    "Record",
    "Request",
    "ServiceError",
    "Skill",
    "Wanted",
    "World",
    "asking",
    "saying",
]


@dataclass(frozen=True)
class Skill:
    """What an entry point in the group `lyra_voice.skills` names."""

    intents: Mapping[str, Callable[[Request, World], Plan]]
    sentences: Mapping[str, Sequence[str]]
    """By intent: the templates of what people say."""
    phrases: Mapping[str, str] = field(default_factory=dict)
    """By name: the templates of what Lyra says."""
    services: Mapping[str, Callable[[Config], Service]] = field(default_factory=dict)
    """By name: a function that is called once, at first use, and returns the service."""
