"""The mind's one function. It reads no clock, file or model, so a day replays in a moment.

    perception    SpeechBegan, Heard, NothingHeard   turn.py, attention.py
    speculation   a partial Heard                    turn.speculate
    reflex        SpeechBegan, Startled              floor.py (the duck itself is in audio/)
    appraisal     a final Heard, Startled            affect.py
    deliberation  a final Heard                      dialogue.py proposes, deliberation.py chooses
    synthesis     the choice, once it is Stored      floor.phrase
    closure       ReplyEnded                         closure.py

The functions in those modules change the private copy of the state that `step` hands them, and
yield commands.
"""

import copy
import math
from collections.abc import Iterator
from typing import assert_never

from lyra_voice.core import events
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Command
from lyra_voice.core.notices import NoticeEvent
from lyra_voice.mind import acting, closure, floor, listening, reflection, ringing, turn
from lyra_voice.mind.communication import announcer
from lyra_voice.mind.state import Purpose, State
from lyra_voice.skills.plan import Plan, saying


def step(state: State, event: events.Event) -> tuple[State, list[Command]]:
    state = copy.copy(state)
    parts = (_handle, listening.observe, reflection.observe, announcer.observe)
    return state, [command for part in parts for command in part(state, event)]


def next_deadline(state: State) -> float:
    """Until then, time alone makes the mind do nothing."""
    if state.reply or state.ring:
        return state.now.elapsed
    due = min((timer.due for timer in state.running_timers), default=math.inf)
    return min(due, *(part.next_deadline(state) for part in (listening, reflection, announcer)))


def _handle(state: State, event: events.Event) -> Iterator[Command]:
    match event:
        case events.Tick(now):
            yield from _pass_time(state, now)
        case events.Restored():
            acting.restore(state, event)
        case events.SpeechBegan():
            yield from turn.speech_began(state)
        case events.Heard(request, final=False):
            yield from turn.speculate(state, request)
        case events.Heard(request):
            state.heard = request
            yield from turn.decide(state, request)
            state.heard = None
        case events.NothingHeard():
            yield from turn.nothing_heard(state)
        case events.EchoHeard(final):
            yield from turn.echo_heard(state, final)
        case events.Startled() | events.Summoned() | events.MuteSwitched() | NoticeEvent():
            pass  # for the observers
        case events.SayRequested(text):
            speech = floor.phrase(state, saying("verbatim", text=text).say)
            yield from floor.speak(state, speech, Purpose.ANNOUNCEMENT)
        case events.Stored():
            yield from acting.stored(state, event)
        case events.Streamed():
            yield from acting.streamed(state, event)
        case events.Returned():
            yield from _returned(state, event)
        case events.ReplyEnded():
            yield from closure.close(state, event)
            yield from acting.reply_ended(state, event)
        case _:
            assert_never(event)


def _returned(state: State, result: events.Returned) -> Iterator[Command]:
    if (work := state.work) is None or work.turn != result.turn:
        return
    state.work = None
    plan = work.plan.then(result.outcome, state.world()) if work.plan.then else Plan()
    if work.plan.looks_up and (deliberate_again := getattr(turn, "looked_up", None)):
        yield from deliberate_again(state, work.request, plan)
    else:
        yield from acting.go_on(state, work, plan)


def _pass_time(state: State, now: Moment) -> Iterator[Command]:
    passed, state.now = now.elapsed - state.now.elapsed, now
    state.affect = state.affect.decayed(passed)
    if state.utterances and not state.wary:
        # What counts is when the person began, not how long recognition takes on this machine.
        state.attentive_until += passed
        state.summoned_until += passed
    if not state.reply and now.elapsed >= state.attentive_until:
        state.question = None
    yield from ringing.tick(state)
