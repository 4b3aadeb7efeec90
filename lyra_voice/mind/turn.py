"""One turn, from the first sound of speech to the start of the answer."""

import copy
from collections.abc import Iterator
from dataclasses import asdict

from lyra_voice.core.commands import Command, Prepare
from lyra_voice.core.meaning import Naming, Request
from lyra_voice.core.reports import Action, Decided, Directive, Score
from lyra_voice.mind import acting, attention, floor
from lyra_voice.mind.affect import THANKED, Appraisal
from lyra_voice.mind.deliberation import Choice, deliberate
from lyra_voice.mind.state import NEVER, State
from lyra_voice.skills.plan import Plan

_REMEMBERED_INTENTS = 5


def speech_began(state: State) -> Iterator[Command]:
    """The reflex has lowered the voice already. Now that it is speech, give way altogether."""
    state.utterances += 1
    if not state.wary:
        yield from floor.pause(state)


def speculate(state: State, request: Request) -> Iterator[Command]:
    """A partial transcript may hold or release the floor and prepare a reply. It never acts."""
    choice = deliberate(state, request)
    if choice.action is Action.WAIT:
        if state.reply and not attention.may_become_a_request(request):
            attention.note_overheard(state, request)
            yield from floor.resume(state)
        return
    yield from floor.pause(state)
    if choice.proposal.plan.say and not choice.proposal.falls_short:
        imagined = copy.copy(state)
        _appraise(imagined, request, choice)
        yield Prepare(acting.answer(imagined, choice.proposal.plan)[0])


def nothing_heard(state: State) -> Iterator[Command]:
    state.utterances = max(state.utterances - 1, 0)
    if not state.utterances or state.wary:
        yield from floor.resume(state)


def echo_heard(state: State, final: bool) -> Iterator[Command]:
    """Giving way to its own voice again and again would make Lyra stammer."""
    attention.grow_wary(state)
    yield from nothing_heard(state) if final else floor.resume(state)


def decide(state: State, request: Request) -> Iterator[Command]:
    choice = deliberate(state, request)
    proposal, meant = choice.proposal, choice.action is not Action.WAIT
    if meant:
        _appraise(state, request, choice)
    yield Decided(
        choice.action,
        proposal.intent if meant else None,
        proposal.directive,
        round(request.confidence, 3),
        choice.scores,
        {name: round(level, 3) for name, level in asdict(state.affect).items()},
        f"{'Meant' if meant else 'Not meant'} for Lyra: {choice.address.evidence}.",
    )
    if not meant:
        attention.note_overheard(state, request)
        yield from nothing_heard(state)
        return

    state.utterances = max(state.utterances - 1, 0)
    state.summoned_until = NEVER
    if proposal.falls_short:
        # An apology to a television must not keep the conversation open.
        invited = request.naming is Naming.CALLED or proposal.answers_question
        yield from acting.fall_short(state, proposal.plan, invites_follow_up=invited)
    else:
        yield from acting.carry_out(state, proposal.request, proposal.plan)


def looked_up(state: State, request: Request, plan: Plan) -> Iterator[Command]:
    """Memory has been searched, and `plan` is what to do about what was found."""
    choice = deliberate(state, request)
    action = Action.ASK if plan.asks else Action.SPEAK
    yield Decided(
        action,
        request.intent,
        Directive.ABSTAIN if plan.unable else Directive.PROCEED,
        round(request.confidence, 3),
        [Score(action, choice.scores[0].utility), choice.scores[1]],
        {name: round(level, 3) for name, level in asdict(state.affect).items()},
        "Meant for Lyra: it has looked in its memory.",
    )
    yield from acting.carry_out(state, request, plan)


def _appraise(state: State, request: Request, choice: Choice) -> None:
    intent = choice.proposal.intent
    novelty = 0.1 if intent in state.recent_intents else 0.5
    heard = Appraisal(relevance=choice.address.probability, novelty=novelty)
    state.affect = state.affect.after(THANKED if request.intent == "chat.thanks" else heard)
    state.recent_intents = (*state.recent_intents, intent)[-_REMEMBERED_INTENTS:]
