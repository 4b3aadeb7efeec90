"""The conversation in progress, and those before it."""

from dataclasses import dataclass, field

from lyra_voice.core.clock import NEVER
from lyra_voice.core.stored.conversation import Exchange, Standing, Summary
from lyra_voice.skill import Question
from lyra_voice.text.phrasings import Struggle


@dataclass(slots=True)
class Dialogue:
    conversation: Summary | None = None
    conversation_name: str | None = None
    """Given by the program that calls."""
    earlier: tuple[Summary, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    last_turn_at: float = NEVER
    ending: Standing | None = None
    """How the conversation ends, once the reply has."""
    failures: int = 0
    """How many sentences in a row were not understood."""
    question: Question | None = None
    question_held_until: float = NEVER
    set_aside: Question | None = None
    set_aside_at: float = NEVER
    forgotten_through: int = 0
    """Replies with ids up to this may hold forgotten words."""
    recent_intents: tuple[str | None, ...] = ()
    struggle: Struggle = field(default_factory=Struggle)
