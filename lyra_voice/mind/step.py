"""The mind's one function. It reads no clock, file or model, so a day replays in a moment.

    perception    SpeechBegan, Heard, NothingHeard   turn.py, addressee.py
    speculation   a partial Heard                    turn.speculate
    reflex        SpeechBegan, Startled              floor.py (the duck itself is in audio/)
    appraisal     a final Heard, Startled            affect.py
    deliberation  a final Heard                      policy.py proposes, deliberation.py chooses
    synthesis     the choice, once it is Stored      floor.phrase
    closure       ReplyEnded                         closure.py, conversation.py

The functions in those modules change the private copy of the state that `step` hands them, and
yield commands.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import assert_never

from lyra_voice.config import Config
from lyra_voice.core import events
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Command, Fault
from lyra_voice.core.meaning import Act, Naming
from lyra_voice.core.media import MediaEvent
from lyra_voice.core.messaging.house import HouseEvent, Yielded
from lyra_voice.core.messaging.notices import NoticeEvent
from lyra_voice.core.stages import Entering, Stage
from lyra_voice.core.stored.conversation import Standing
from lyra_voice.core.stored.edits import Edits
from lyra_voice.mind import acting, by_hand, closure, floor, house, listening, media, turn
from lyra_voice.mind.dialogue import context, conversation, rewording
from lyra_voice.mind.judgement import reflection, voices
from lyra_voice.mind.notices import announcer
from lyra_voice.mind.state import Medium, Purpose, State
from lyra_voice.mind.timekeeping import clock_leaps, ringing
from lyra_voice.skill import Plan, Skills, saying
from lyra_voice.skill.plan import failing


@dataclass(frozen=True)
class Reconfigured:
    """It is not among the other events, because `core` knows of no settings and no skills."""

    config: Config
    skills: Skills


Event = events.Event | HouseEvent | Reconfigured


def step(
    state: State, event: Event, on_entering: Callable[[Stage], None] = lambda _stage: None
) -> tuple[State, list[Command]]:
    state = state.copy()
    if isinstance(event, Reconfigured):
        state.config, state.skills = event.config, event.skills
        announcer.follow_settings(state)
        return state, []
    commands: list[Command] = []
    if isinstance(event, HouseEvent):
        commands += house.take(state, event)
        if not isinstance(event, Yielded):
            return state, commands
        event = events.NothingHeard()  # which is all that the rest of the mind may know of it
    parts = (_handle, listening.observe, rewording.observe, reflection.observe, announcer.observe)
    for command in (command for part in (*parts, media.observe) for command in part(state, event)):
        if isinstance(command, Entering):
            on_entering(command.stage)
        else:
            commands.append(command)
    voices.observe(state, event)
    if commands or not isinstance(event, events.Tick):
        commands += conversation.consolidate(state)
    return state, commands


def next_deadline(state: State) -> float:
    """Until then, time alone makes the mind do nothing. A ring's sound may end sooner."""
    if state.floor.reply and state.floor.reply.purpose is not Purpose.RING:
        return state.now.elapsed
    parts = (ringing, conversation, listening, reflection, announcer)
    return float(min(part.next_deadline(state) for part in parts))


def _handle(state: State, event: events.Event) -> Iterator[Command]:
    match event:
        case events.Tick(now):
            yield from _pass_time(state, now)
        case events.Resumed():
            state.timekeeping.trust = event.trust
            yield from context.resume(state, event)
        case events.Expired(edits, conversations):
            state.apply(edits)
            conversation.recall(state, conversations)
        case by_hand.ByHand(plan=plan):
            yield from by_hand.take(state, plan)
        case events.Edited(edits):
            state.apply_for_good(edits)
        case events.StartedAfresh():
            dialogue = state.dialogue
            dialogue.question, dialogue.set_aside, dialogue.failures = None, None, 0
        case events.Restored(timers, records):
            state.records = Edits(keep=records).on_records({})
            ringing.restore(state, timers)
        case events.Forgotten():
            yield from _forgotten(state, event)
        case events.Closing():
            if state.medium is not Medium.CALLS:
                yield from acting.abandon_work(state)
                state.dialogue.ending = Standing.ENDED_BY_LYRA
        case events.Faulted():
            yield from _faulted(state, event)
        case events.SpeechBegan():
            yield from turn.speech_began(state)
        case events.Heard(request, final=False):
            yield from turn.speculate(state, request)
        case events.Heard():
            yield from _heard(state, event)
        case events.NothingHeard():
            yield from turn.nothing_heard(state)
        case events.EchoHeard(final):
            yield from turn.echo_heard(state, final)
        case (
            events.Startled()
            | events.Voiceprint()
            | events.Summoned()
            | events.MuteSwitched()
            | events.JudgementReset()
            | NoticeEvent()
            | MediaEvent()
        ):
            pass  # for the observers
        case events.SayRequested(text):
            speech = floor.phrase(state, saying("verbatim", text=text).say)
            yield from floor.speak(state, speech, Purpose.ANNOUNCEMENT)
        case events.Prompted(request):
            yield from acting.run_routine(state, request)
        case events.Stored():
            yield from acting.stored(state, event)
        case events.Streamed():
            yield from acting.streamed(state, event)
        case events.Returned():
            yield from _returned(state, event)
        case events.ReplyEnded():
            yield from _reply_ended(state, event)
        case _:
            assert_never(event)


def _heard(state: State, heard: events.Heard) -> Iterator[Command]:
    if (
        state.floor.reply
        and state.dialogue.exchanges
        and state.dialogue.exchanges[-1].reply == state.floor.reply.id
    ):
        conversation.note(state, played=heard.played)
    state.turn.heard = heard.request
    yield from turn.decide(state, heard.request)
    state.turn.heard = None


def _returned(state: State, result: events.Returned) -> Iterator[Command]:
    if (work := state.turn.work) is None or work.turn != result.turn:
        return
    state.turn.work = None
    plan = work.plan.then(result.outcome, state.world()) if work.plan.then else Plan()
    if work.plan.looks_up and work.reply is None:
        yield from turn.looked_up(state, work.request, plan)
    else:
        yield from acting.enact(state, work.request, plan, work.reply)


def _reply_ended(state: State, ended: events.ReplyEnded) -> Iterator[Command]:
    reply = next(
        (r for r in (state.floor.reply, *state.floor.cancelled) if r and r.id == ended.reply), None
    )
    yield from closure.close(state, ended)
    yield from conversation.reply_ended(state, reply, ended)
    if state.turn.work and state.turn.work.reply == ended.reply:
        yield from acting.abandon_work(state)


def _forgotten(state: State, event: events.Forgotten) -> Iterator[Command]:
    yield from acting.abandon_work(state)
    yield from floor.cancel(state)
    conversation.forget(state)
    conversation.recall(state, event.conversations)


def _faulted(state: State, event: events.Faulted) -> Iterator[Command]:
    if event.heard:
        state.attention.utterances = max(state.attention.utterances - 1, 0)
    state.turn.intention, state.turn.heard = None, None
    if event.heard and event.heard.naming is not Naming.CALLED:
        yield Fault(event.error)  # there is no telling whether it was meant for Lyra
        yield from floor.resume(state)
        return
    state.turn.heard, plan = event.heard, failing(event.error)
    if not event.heard:
        plan = replace(plan, say=(Act("fault.after_call"),))
    yield from acting.fall_short(state, plan, invites_follow_up=True)


def _pass_time(state: State, now: Moment) -> Iterator[Command]:
    passed, state.now = now.elapsed - state.now.elapsed, now
    state.affect = state.affect.decayed(passed)
    if state.attention.utterances and not state.wary:
        # What counts is when the person began, not how long recognition takes on this machine.
        state.attention.attentive_until += passed
        state.attention.summoned_until += passed
    yield from clock_leaps.watch(state)
    yield from conversation.pass_time(state)
    by_hand.pass_time(state)
    yield from ringing.tick(state)
