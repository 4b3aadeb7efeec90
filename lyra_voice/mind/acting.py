"""Carries out the plan that deliberation chose: stores first, then calls, then speaks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lyra_voice.core.clock import NEVER
from lyra_voice.core.commands import (
    AbandonCall,
    BeginCall,
    Command,
    Extend,
    Fault,
    Speech,
    Store,
    Tone,
)
from lyra_voice.core.errors import NLGGenerationError, named
from lyra_voice.core.events import Stored, Streamed
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.stored.conversation import Exchange, Standing
from lyra_voice.core.stored.edits import Edits
from lyra_voice.mind import floor, media
from lyra_voice.mind.dialogue import conversation
from lyra_voice.mind.dialogue.planning import plan_for
from lyra_voice.mind.state import SUMMONS_SECONDS, Intention, Purpose, State, Work
from lyra_voice.mind.timekeeping import ringing
from lyra_voice.skill import Plan, Trait, Wanted, asking, refusing, saying

_MOST_IN_MIND = 20
_NOT_UNDERSTOOD = ("unclear", "inaudible", "unable", "not_an_answer", "say_it_whole")


def carry_out(state: State, request: Request, plan: Plan) -> Iterator[Command]:
    if plan.keeps_reply:
        yield from floor.resume(state)
        return
    if plan.tone is Tone.CHIME:
        state.attention.summoned_until = state.now.elapsed + SUMMONS_SECONDS
    else:
        state.dialogue.failures = 0
    if request.intent == "feedback.not_you":
        plan = replace(plan, erases=conversation.disowned(state))
    conversation.turn_to(state, request, plan)
    yield from abandon_work(state)
    conversation.begin_turn(state)
    conversation.note(state, intent=request.intent)
    if state.skills.has(request.intent, Trait.FORGETS):
        conversation.note(state, heard="")  # or what is forgotten twice would come back in the log
    yield from floor.cancel(state)
    yield from enact(state, request, plan)


def run_routine(state: State, request: Request) -> Iterator[Command]:
    """What would be hard to undo waits for somebody's yes."""
    world = state.world()
    request = state.skills.rerouted(request, world)
    plan = plan_for(request, world) if request.intent else None
    sentence = request.sentence
    if plan is None:
        plan = refusing("routine.failed", label=sentence)
    elif plan.costly and not plan.asks:
        plan = asking(Wanted.CONSENT, request, "verify", sentence=sentence)
    state.turn.heard = request
    yield from carry_out(state, request, plan)


def fall_short(state: State, plan: Plan, *, invites_follow_up: bool) -> Iterator[Command]:
    """Says that it did not understand, or cannot do it. It does not ask a third time."""
    yield from abandon_work(state)
    conversation.begin_turn(state)
    if plan.say and plan.say[0].phrase in _NOT_UNDERSTOOD:
        state.dialogue.failures += 1
        if state.dialogue.failures > 1:
            again = "unable_again" if plan.say[0].phrase == "unable" else "still_unable"
            plan, state.dialogue.question = (
                saying(again if state.dialogue.failures == 2 else "unable"),
                None,
            )
        if state.dialogue.failures > 2:
            state.dialogue.ending = Standing.ENDED_BY_LYRA
    if plan.fault:
        yield Fault(plan.fault)
    state.dialogue.question = plan.asks or state.dialogue.question
    speech, fault = _worded(state, plan.say)
    yield from fault
    yield from floor.speak(state, speech, Purpose.APOLOGY, invites_follow_up=invites_follow_up)
    conversation.note(state, reply=state.last_id)


def enact(
    state: State, request: Request, plan: Plan, reply: int | None = None
) -> Iterator[Command]:
    """`reply` is one that a call's sentences began, and that this plan's words go on with."""
    if plan.ends_ring and not plan.edits:
        yield from ringing.acknowledge(state, done=request.intent == "control.done")
    if plan.edits or plan.erases:
        state.turn.intention = Intention(state.new_id(), request, plan, reply)
        yield Store(
            state.turn.intention.turn, plan.save, plan.delete, plan.keep, plan.drop, plan.erases
        )
    else:
        yield from _respond(state, request, plan, reply)


def stored(state: State, result: Stored) -> Iterator[Command]:
    if (intention := state.turn.intention) is None or intention.turn != result.turn:
        return
    request, plan, state.turn.intention = intention.request, intention.plan, None
    if not result.ok:
        acted = state.dialogue.exchanges and state.dialogue.exchanges[-1].final
        apology = saying("not_stored.after_call" if acted else "not_stored")
        if min(plan.edits.timer_ids, default=0) < 0:
            apology = saying("room.unchanged")
        yield from fall_short(state, apology, invites_follow_up=True)
        return
    if plan.ends_ring:  # only now, so that a snooze that was not stored leaves it ringing
        yield from ringing.dismiss(state)
    if not plan.erases:
        _note_how_to_undo(state, plan)
    state.apply(plan.edits)
    yield from _respond(state, request, plan, intention.reply)
    if plan.erases:  # its own words name what was forgotten
        conversation.forget(state)
        state.dialogue.exchanges = (Exchange(state.new_id(), state.now.elapsed, "", final=True),)


def streamed(state: State, piece: Streamed) -> Iterator[Command]:
    if (work := state.turn.work) is None or work.turn != piece.turn:
        return
    if work.reply is not None:
        yield from _extend(state, work.reply, piece.sentence, more=True)
        return
    speech, fault = _worded(state, (*work.plan.say, Act("verbatim", {"text": piece.sentence})))
    yield from fault
    yield from _speak(state, speech, Purpose.ANSWER, more_to_come=True)
    state.turn.work = replace(work, reply=state.last_id)


def abandon_work(state: State) -> Iterator[Command]:
    if work := state.turn.work:
        state.turn.work = None
        yield AbandonCall(work.turn)


def answer(state: State, plan: Plan) -> tuple[Speech, tuple[int, ...]]:
    """The plan's words and, now that someone is there to hear it, news of missed timers."""
    acts, tells_of = _with_news(state, plan)
    return _worded(state, acts, plan)[0], tells_of


def _with_news(state: State, plan: Plan) -> tuple[tuple[Act, ...], tuple[int, ...]]:
    is_fresh_statement = plan.say and not plan.asks and plan.say[0].phrase != "verbatim"
    missed = state.missed_timers if is_fresh_statement else ()
    news = (Act("by_the_way"), *ringing.news_of(state, missed)) if missed else ()
    return (*plan.say, *news), tuple(timer.id for timer in missed)


def _worded(
    state: State, acts: Sequence[Act], plan: Plan | None = None
) -> tuple[Speech, list[Fault]]:
    try:
        return floor.phrase(state, acts, plan.tone if plan else None), []
    except Exception as error:
        phrases = ", ".join(act.phrase for act in acts)
        fault = NLGGenerationError(f"Cannot word {phrases}: {named(error)}")
        phrase = f"{fault.phrase}.done" if plan and plan.edits else fault.phrase
        return floor.phrase(state, [Act(phrase)]), [Fault(fault)]


def _respond(state: State, request: Request, plan: Plan, reply: int | None) -> Iterator[Command]:
    if plan.fault:
        yield Fault(plan.fault)
    _note_what_was_done(state, request, plan)
    for order in plan.orders:
        yield from media.perform(state, order)
    if plan.call:
        state.turn.work = Work(state.new_id(), request, plan, state.now.elapsed, reply)
        state.attention.attentive_until = state.now.elapsed + plan.call.patience
        yield BeginCall(state.turn.work.turn, plan.call)
        return
    acts, tells_of = _with_news(state, plan) if reply is None else (plan.say, ())
    speech, fault = _worded(state, acts, plan)
    yield from fault
    if plan.asks and not fault:
        words = plan.asks.words or _worded(state, plan.say[-1:])[0].text
        state.dialogue.question, state.dialogue.question_held_until = (
            replace(plan.asks, words=words),
            NEVER,
        )
    if reply is not None:
        yield from _extend(state, reply, speech.text, more=False)
    elif plan.say or plan.tone:
        purpose = Purpose.APOLOGY if plan.unable or fault else Purpose.ANSWER
        yield from _speak(state, speech, purpose, tells_of=() if fault else tells_of)
    else:
        state.attention.attentive_until = (
            state.now.elapsed + state.config.attention.follow_up_seconds
        )


def _speak(
    state: State,
    speech: Speech,
    purpose: Purpose,
    *,
    tells_of: tuple[int, ...] = (),
    more_to_come: bool = False,
) -> Iterator[Command]:
    yield from floor.speak(state, speech, purpose, tells_of=tells_of, more_to_come=more_to_come)
    conversation.note(state, reply=state.last_id)
    if (
        state.attention.utterances and not state.wary
    ):  # the person has begun again, perhaps with the rest
        yield from floor.pause(state)


def _extend(state: State, reply: int, text: str, *, more: bool) -> Iterator[Command]:
    if state.floor.reply and state.floor.reply.id == reply:
        state.floor.last_reply = f"{state.floor.reply.text} {text}".strip()
        state.floor.reply = replace(state.floor.reply, text=state.floor.last_reply)
        yield Extend(reply, text, more)


def _note_what_was_done(state: State, request: Request, plan: Plan) -> None:
    if records := plan.keep or plan.mentions:
        conversation.note(state, records=records[:_MOST_IN_MIND])
    if timers := plan.mentions_timers or plan.save:
        conversation.note(state, timers=tuple(timer.id for timer in timers))
    if (plan.asks and not plan.edits) or plan.fault:
        if state.turn.last_done is request:  # it seemed done when its call began
            state.turn.last_done = None
            conversation.note(state, done=None)
        return
    state.turn.last_done = request
    if state.skills.has(request.intent, Trait.FORGETS):
        conversation.note(state, done=Request(request.intent))
    elif request.intent and not state.skills.has(request.intent, Trait.ASIDE):
        conversation.note(state, done=request)
    if plan.costly or (_is_irreversible(state, request) and not plan.unable):
        conversation.note(state, final=True, undo=None)
    if state.skills.has(request.intent, Trait.FAREWELL):
        state.dialogue.ending = Standing.ENDED_BY_USER


def _is_irreversible(state: State, request: Request) -> bool:
    later = request.then is not None and _is_irreversible(state, request.then)
    return later or state.skills.has(request.intent, Trait.IRREVERSIBLE)


def _note_how_to_undo(state: State, plan: Plan) -> None:
    elsewhere = (timer for timers in state.house.timers.values() for timer in timers)
    undo = plan.edits.inverse((*state.timers, *elsewhere), state.records)
    if earlier := next((turn for turn in state.dialogue.exchanges if turn.id == plan.undoes), None):
        is_one_step = plan.edits == earlier.undo
        for turn in [earlier] if is_one_step else state.world().with_corrected(earlier):
            conversation.note(state, turn.id, undo=None, done=None, records=(), timers=())
        undo = Edits()  # an undo is not itself undone
    so_far = state.dialogue.exchanges[-1].undo if state.dialogue.exchanges else None
    conversation.note(state, undo=undo.then(so_far or Edits()) or None)
