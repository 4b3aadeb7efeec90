"""This room among the others: how good its claim to a sentence is, and what it leaves to them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from lyra_voice.core.clock import NEVER
from lyra_voice.core.commands import Command, Tone
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.messaging.house import Followed, HouseEvent, TimersElsewhere, Yielded
from lyra_voice.core.reports import Action, Decided, Directive, Rang, Score
from lyra_voice.language.wording import timer_name, word
from lyra_voice.mind.dialogue.state import Dialogue
from lyra_voice.mind.judgement import reflection
from lyra_voice.mind.judgement.deliberation import deliberate
from lyra_voice.mind.judgement.state import STOPS
from lyra_voice.mind.state import State
from lyra_voice.mind.timekeeping.state import Ring
from lyra_voice.skill import Trait

_LEANING = Trait.CORRECTION | Trait.REPLY | Trait.RELATIVE


class Rank(IntEnum):
    """It counts before how well a room heard."""

    AT_A_LOSS = 0
    ABLE = 1
    IN_CONVERSATION = 2
    TOLD_TO_STOP = 3


@dataclass(frozen=True)
class Stake:
    rank: Rank
    leans: bool
    """The sentence may mean more in the room that has been talking."""


def stake(state: State, request: Request) -> Stake | None:
    """None if the sentence was not meant for Lyra."""
    choice = deliberate(state, request)
    if choice.action is Action.WAIT:
        return None
    proposal = choice.proposal
    if proposal.request.intent in STOPS:
        return Stake(Rank.TOLD_TO_STOP if _is_sounding(state) else Rank.ABLE, leans=True)
    if choice.response.falls_short:
        return Stake(Rank.AT_A_LOSS, leans=True)
    if choice.response.plan.tone is Tone.CHIME:  # another room may have heard more than the name
        return Stake(Rank.AT_A_LOSS, leans=False)
    leans = proposal.answers_question or _leans(state, request, proposal.request)
    return Stake(Rank.IN_CONVERSATION if leans and _has_the_talk(state) else Rank.ABLE, leans)


def hope(state: State, *, leans: bool) -> Rank:
    """The best that it may come to, for a sentence whose words it has yet to make out."""
    if leans and _is_sounding(state):
        return Rank.TOLD_TO_STOP
    return Rank.IN_CONVERSATION if leans and _has_the_talk(state) else Rank.ABLE


def take(state: State, event: HouseEvent) -> Iterator[Command]:
    match event:
        case TimersElsewhere(timers):
            state.house = replace(state.house, timers=timers)
        case Followed(reminder):
            now, ring = state.now.elapsed, state.timekeeping.ring
            state.timekeeping.ring = Ring((*(ring.timers if ring else ()), reminder), now, now)
            yield Rang(str(reminder.kind), timer_name(reminder, state.locale))
        case Yielded():
            yield from _stand_back(state, event)


def _stand_back(state: State, event: Yielded) -> Iterator[Command]:
    """Nothing of the sentence is kept or learned from, and what follows it is not for this room."""
    why = Act("room.own_voice" if event.own_voice else "room.answers", {"room": event.room})
    scores = [Score(action, float(action is Action.WAIT)) for action in Action]
    decision = Decided(
        Action.WAIT,
        None,
        Directive.ABSTAIN,
        1.0,
        sorted(scores, key=lambda score: -score.utility),
        reflection.mood(state),
        word([why], state.locale, state.skills),
        float(not event.own_voice),
        {},
    )
    reflection.note(state, decision)
    yield decision
    state.attention.voice = None
    if not event.own_voice:
        state.house = replace(state.house, yielded_at=state.now.elapsed)
        state.attention.attentive_until = state.attention.summoned_until = NEVER


def _leans(state: State, heard: Request, meant: Request) -> bool:
    """A call for help and an open question mean the same in every room."""
    if meant.intent != "control.help" and state.skills.has(meant.intent, _LEANING):
        return True
    afresh = replace(state, dialogue=Dialogue())
    return (
        meant.intent != heard.intent
        and meant.intent != deliberate(afresh, heard).proposal.request.intent
    )


def _is_sounding(state: State) -> bool:
    return bool(state.floor.reply or state.timekeeping.ring or state.media.playing)


def _has_the_talk(state: State) -> bool:
    dialogue = state.dialogue
    spoke_last = bool(dialogue.exchanges) and dialogue.last_turn_at > state.house.yielded_at
    return spoke_last or state.in_exchange
