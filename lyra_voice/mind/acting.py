"""Carries out the plan that deliberation chose: stores first, then speaks."""

from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core.commands import AbandonCall, BeginCall, Command, Extend, Speech, Store, Tone
from lyra_voice.core.events import ReplyEnded, Restored, Stored, Streamed
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.records import Record
from lyra_voice.mind import floor, ringing
from lyra_voice.mind.state import Exchange, Intention, Purpose, State, Work
from lyra_voice.skills import BY_INTENT
from lyra_voice.skills.plan import Plan, saying

_SUMMONS_SECONDS = 8.0
_EXCHANGES_KEPT = 12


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
    yield from _begin_turn(state)
    yield from floor.cancel(state)
    yield from _enact(state, request, plan)


def go_on(state: State, work: Work, plan: Plan) -> Iterator[Command]:
    """With the rest of a plan whose call has ended."""
    if work.reply is not None:
        yield from _extend(state, work.reply, floor.phrase(state, plan.say).text, more=False)
        plan = replace(plan, say=())
    yield from _enact(state, work.request, plan)


def streamed(state: State, piece: Streamed) -> Iterator[Command]:
    if (work := state.work) is None or work.turn != piece.turn:
        return
    if work.reply is not None:
        yield from _extend(state, work.reply, piece.sentence, more=True)
        return
    speech = floor.phrase(state, (*work.plan.say, Act("verbatim", {"text": piece.sentence})))
    yield from floor.speak(state, speech, Purpose.ANSWER, more_to_come=True)
    state.work = replace(work, reply=_note_reply(state))


def reply_ended(state: State, ended: ReplyEnded) -> Iterator[Command]:
    state.exchanges = tuple(
        replace(turn, played=ended.played) if turn.reply == ended.reply else turn
        for turn in state.exchanges
    )
    if (work := state.work) and work.reply == ended.reply:
        yield from _abandon_work(state)
    elif work and not work.called and not state.cancelled:
        # Only now is it known how much of the last reply was heard, and the call may be told that.
        fresh = BY_INTENT[work.request.intent or ""](work.request, state.world()).call
        assert work.plan.call
        same = fresh is not None and fresh.service == work.plan.call.service
        state.work = replace(work, called=True)
        yield BeginCall(work.turn, fresh if fresh and same else work.plan.call)


def _extend(state: State, reply: int, text: str, *, more: bool) -> Iterator[Command]:
    if state.reply and state.reply.id == reply:
        state.last_reply = f"{state.reply.text} {text}".strip()
        state.reply = replace(state.reply, text=state.last_reply)
        yield Extend(reply, text, more)


def _begin_turn(state: State) -> Iterator[Command]:
    yield from _abandon_work(state)
    if heard := state.heard:
        exchange = Exchange(heard.sentence or " ".join(heard.words))
        state.exchanges, state.heard = (*state.exchanges, exchange)[-_EXCHANGES_KEPT:], None


def _abandon_work(state: State) -> Iterator[Command]:
    if work := state.work:
        state.work = None
        yield AbandonCall(work.turn)


def _note_reply(state: State) -> int:
    assert state.reply
    if state.exchanges:
        state.exchanges = (
            *state.exchanges[:-1],
            replace(state.exchanges[-1], reply=state.reply.id),
        )
    return state.reply.id


def _enact(state: State, request: Request, plan: Plan) -> Iterator[Command]:
    if plan.ends_ring:
        yield from ringing.dismiss(state)
    if plan.save or plan.delete or plan.keep or plan.drop:
        state.intention = Intention(state.new_id(), request, plan)
        yield Store(state.intention.turn, plan.save, plan.delete, plan.keep, plan.drop)
    else:
        yield from _respond(state, request, plan)


def fall_short(state: State, plan: Plan, *, invites_follow_up: bool) -> Iterator[Command]:
    """Says that it did not understand, or cannot do it."""
    yield from _begin_turn(state)
    speech = floor.phrase(state, plan.say)
    yield from floor.speak(state, speech, Purpose.APOLOGY, invites_follow_up=invites_follow_up)
    _note_reply(state)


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
    state.touched = plan.keep or plan.mentions or state.touched
    if not plan.asks:
        state.last_done = request
        if not (request.intent or "control.").startswith("control."):
            state.topic = request
    if plan.call:
        waits = bool(state.cancelled) and request.intent in BY_INTENT
        state.work = Work(state.new_id(), request, plan, state.now.elapsed, called=not waits)
        state.attentive_until = state.now.elapsed + plan.call.patience
        if not waits:
            yield BeginCall(state.work.turn, plan.call)
    elif plan.say or plan.tone:
        speech, tells_of = answer(state, plan)
        purpose = Purpose.APOLOGY if plan.unable else Purpose.ANSWER
        yield from floor.speak(state, speech, purpose, tells_of=tells_of)
        _note_reply(state)
    else:
        state.attentive_until = state.now.elapsed + state.config.attention.follow_up_seconds


def answer(state: State, plan: Plan) -> tuple[Speech, tuple[int, ...]]:
    """The plan's words and, now that someone is there to hear it, news of missed timers."""
    is_fresh_statement = plan.say and not plan.asks and plan.say[0].phrase != "verbatim"
    missed = state.missed_timers if is_fresh_statement else ()
    news = (Act("by_the_way"), *ringing.news_of(state, missed)) if missed else ()
    return floor.phrase(state, (*plan.say, *news), plan.tone), tuple(t.id for t in missed)
