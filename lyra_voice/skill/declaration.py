"""How a skill says what it can do, and how its requests are followed up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lyra_voice.config import Config
from lyra_voice.core.calls import Service
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.stored.conversation import Exchange
from lyra_voice.skill.plan import Plan, World
from lyra_voice.skill.traits import Trait

Planner = Callable[[Request, World], Plan]
Claim = Callable[[Request, World], Plan | None]
"""A plan, if the sentence is this skill's business."""
FollowUp = Callable[[Request, Request, World], Request | None]
"""An earlier request as the sentence just heard changes it, if it does."""


@dataclass(frozen=True)
class Intent:
    plan: Planner
    traits: Trait = Trait.NONE
    slots: tuple[str, ...] = ()
    """The fields that a fragment may fill. "Eggs" fits many, and the first is meant."""
    needs: tuple[str, ...] = ()
    """The fields that it would have to ask for. Either will do of "when|seconds"."""
    correct: FollowUp | None = None
    """Mends a part: "no, three loaves". It is tried before `refill`."""
    refill: FollowUp | None = None
    """For "no, Paris" and "and Paris?", in place of filling one of the `slots`."""
    again: FollowUp | None = None
    """For "and Paris?" alone, in place of `refill`."""
    finish: FollowUp | None = None
    """Adds the rest of a sentence that Lyra took for whole too soon."""
    is_talk: Callable[[Request, Request, bool, World], bool] | None = None
    """Of what was heard, what it would mean, and whether that carries on from the last turn."""
    is_set_up: Callable[[Config], bool] | None = None

    def lacks_something(self, request: Request) -> bool:
        filled = {**request.slots, **vars(request)}
        return not all(any(filled.get(name) for name in n.split("|")) for n in self.needs)


@dataclass(frozen=True)
class Wording:
    """A skill's words in one language."""

    sentences: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By intent: the templates of what people say."""
    phrases: Mapping[str, str] = field(default_factory=dict)
    """By name: the templates of what Lyra says."""
    examples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By intent: plain sentences, by whose meaning other wordings are recognised."""


@dataclass(frozen=True)
class Skill:
    """What an entry point in the group `lyra_voice.skills` names."""

    intents: Mapping[str, Intent | Planner]
    sentences: Mapping[str, Sequence[str]] = field(default_factory=dict)
    phrases: Mapping[str, str] = field(default_factory=dict)
    services: Mapping[str, Callable[[Config], Service]] = field(default_factory=dict)
    """By name: a function that is called once, at first use, and returns the service."""
    examples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    languages: Mapping[str, Wording] = field(default_factory=dict)
    """By code, such as "fr": in place of `sentences`, `phrases` and `examples`."""
    traits: Trait = Trait.NONE
    """Of all its intents."""
    configured: Callable[[Config], Mapping[str, Request]] | None = None
    """Sentences that the settings give it, each with what it means."""
    refer: Callable[[Request, World], Request | None] | None = None
    """Reads a sentence that means nothing alone, and something plain after the last turn."""
    reroute: Callable[[Request, World], Request | None] | None = None
    """Takes over another skill's request, or hands over its own, by how things stand now."""
    pick: FollowUp | None = None
    """Reads the answer to its question with `among`."""
    offer: Claim | None = None
    """For a sentence that was meant for Lyra but asks for nothing."""
    cancel: Claim | None = None
    """For "cancel it", of what the last turn spoke of."""
    acts: Mapping[str, Claim] = field(default_factory=dict)
    """By dialogue act, such as "control.stop": for when the conversation has no use for it."""
    undone: Callable[[World, World], Sequence[Act]] | None = None
    """Tells what an undo changes, from the world before it and the world after."""
    subject: Callable[[Request, Exchange], str | None] | None = None
    """What it was about, for "what did we talk about?"."""
    knows: Callable[[str, World, Plan], Plan] | None = None
    """Answers an open question if it can, and follows the given plan if not."""

    def wording(self, language: str) -> Wording:
        return self.languages.get(language) or Wording(self.sentences, self.phrases, self.examples)
