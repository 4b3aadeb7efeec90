"""Carries out the plan that deliberation chose: stores first, then speaks."""

from collections.abc import Iterator

from lyra_voice.core.commands import Command, Speech, Store, Tone
from lyra_voice.core.events import Restored, Stored
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.records import Record
from lyra_voice.mind import floor, ringing
from lyra_voice.mind.state import Intention, Purpose, State
from lyra_voice.skills.plan import Plan, saying

_SUMMONS_SECONDS = 8.0


def restore(state: State, restored: Restored) -> None:
    state.timers = restored.timers
    _change_records(state, restored.records, ())


def carry_out(state: State, request: Request, plan: Plan) -> Iterator[Command]:
    if plan.keeps_reply:
        yield from floor.resume(state)
        return
    if plan.tone is Tone.CHIME:
        state.summoned_until = state.now.elapsed + _SUMMONS_SECONDS
    else:
        state.question = state.just_set = None
    yield from floor.cancel(state)
    if plan.ends_ring:
        yield from ringing.dismiss(state)
    if plan.save or plan.delete or plan.keep or plan.drop:
        state.intention = Intention(state.new_id(), request, plan)
        yield Store(state.intention.turn, plan.save, plan.delete, plan.keep, plan.drop)
    else:
        yield from _respond(state, request, plan)


def fall_short(state: State, plan: Plan, *, invites_follow_up: bool) -> Iterator[Command]:
    """Says that it did not understand, or cannot do it."""
    speech = floor.phrase(state, plan.say)
    yield from floor.speak(state, speech, Purpose.APOLOGY, invites_follow_up=invites_follow_up)


def stored(state: State, result: Stored) -> Iterator[Command]:
    if state.intention is None or state.intention.turn != result.turn:
        return
    request, plan, state.intention = state.intention.request, state.intention.plan, None
    if not result.ok:
        yield from fall_short(state, saying("not_stored"), invites_follow_up=True)
        return
    state.timers = (*(t for t in state.timers if t.id not in plan.delete), *plan.save)
    _change_records(state, plan.keep, plan.drop)
    state.just_set = plan.save[0] if plan.save else None
    yield from _respond(state, request, plan)


def _change_records(state: State, keep: tuple[Record, ...], drop: tuple[Record, ...]) -> None:
    records = dict(state.records)
    for kind in {record.kind for record in (*keep, *drop)}:
        by_key = {(record.key, record.user): record for record in records.get(kind, ())}
        for record in drop:
            if record.kind == kind:
                by_key.pop((record.key, record.user), None)
        by_key |= {(record.key, record.user): record for record in keep if record.kind == kind}
        records[kind] = tuple(by_key.values())
    state.records = records


def _respond(state: State, request: Request, plan: Plan) -> Iterator[Command]:
    state.question = plan.asks or state.question
    if not plan.asks:
        state.last_done = request
    if plan.say or plan.tone:
        speech, tells_of = answer(state, plan)
        yield from floor.speak(state, speech, Purpose.ANSWER, tells_of=tells_of)
    else:
        state.attentive_until = state.now.elapsed + state.config.attention.follow_up_seconds


def answer(state: State, plan: Plan) -> tuple[Speech, tuple[int, ...]]:
    """The plan's words and, now that someone is there to hear it, news of missed timers."""
    is_fresh_statement = plan.say and not plan.asks and plan.say[0].phrase != "verbatim"
    missed = state.missed_timers if is_fresh_statement else ()
    news = (Act("by_the_way"), *ringing.news_of(state, missed)) if missed else ()
    return floor.phrase(state, (*plan.say, *news), plan.tone), tuple(t.id for t in missed)
