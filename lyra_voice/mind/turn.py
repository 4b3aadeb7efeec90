"""One turn, from the first sound of speech to the start of the answer."""

import copy
from collections.abc import Iterator
from dataclasses import asdict

from lyra_voice.core.commands import Command, Prepare, Speech, Store, Tone
from lyra_voice.core.events import Stored
from lyra_voice.core.meaning import Act, Naming, Request
from lyra_voice.core.reports import Action, Decided
from lyra_voice.mind import attention, floor, ringing
from lyra_voice.mind.affect import THANKED, Appraisal
from lyra_voice.mind.deliberation import Choice, deliberate
from lyra_voice.mind.state import NEVER, Intention, Purpose, State
from lyra_voice.skills.plan import Plan, saying

_SUMMONS_SECONDS = 8.0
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
        yield Prepare(_answer(imagined, choice.proposal.plan)[0])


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
    plan = proposal.plan
    if plan.keeps_reply:
        yield from floor.resume(state)
        return
    if plan.tone is Tone.CHIME:
        state.summoned_until = state.now.elapsed + _SUMMONS_SECONDS
    elif not proposal.falls_short:
        state.question = state.just_set = None
    yield from floor.cancel(state)
    if plan.ends_ring:
        yield from ringing.dismiss(state)
    if proposal.falls_short:
        # An apology to a television must not keep the conversation open.
        invited = request.naming is Naming.CALLED or proposal.answers_question
        speech = floor.phrase(state, plan.say)
        yield from floor.speak(state, speech, Purpose.APOLOGY, invites_follow_up=invited)
    elif plan.save or plan.delete:
        state.intention = Intention(state.new_id(), plan)
        yield Store(state.intention.turn, plan.save, plan.delete)
    else:
        yield from _respond(state, plan)


def stored(state: State, result: Stored) -> Iterator[Command]:
    if state.intention is None or state.intention.turn != result.turn:
        return
    plan, state.intention = state.intention.plan, None
    if not result.ok:
        yield from floor.speak(
            state, floor.phrase(state, saying("not_stored").say), Purpose.APOLOGY
        )
        return
    state.timers = (*(t for t in state.timers if t.id not in plan.delete), *plan.save)
    state.just_set = plan.save[0] if plan.save else None
    yield from _respond(state, plan)


def _appraise(state: State, request: Request, choice: Choice) -> None:
    intent = choice.proposal.intent
    novelty = 0.1 if intent in state.recent_intents else 0.5
    heard = Appraisal(relevance=choice.address.probability, novelty=novelty)
    state.affect = state.affect.after(THANKED if request.intent == "chat.thanks" else heard)
    state.recent_intents = (*state.recent_intents, intent)[-_REMEMBERED_INTENTS:]


def _respond(state: State, plan: Plan) -> Iterator[Command]:
    state.question = plan.asks or state.question
    if plan.say or plan.tone:
        speech, tells_of = _answer(state, plan)
        yield from floor.speak(state, speech, Purpose.ANSWER, tells_of=tells_of)
    else:
        state.attentive_until = state.now.elapsed + state.config.attention.follow_up_seconds


def _answer(state: State, plan: Plan) -> tuple[Speech, tuple[int, ...]]:
    """The plan's words and, now that someone is there to hear it, news of missed timers."""
    is_fresh_statement = plan.say and not plan.asks and plan.say[0].phrase != "verbatim"
    missed = state.missed_timers if is_fresh_statement else ()
    news = (Act("by_the_way"), *ringing.news_of(state, missed)) if missed else ()
    return floor.phrase(state, (*plan.say, *news), plan.tone), tuple(t.id for t in missed)
