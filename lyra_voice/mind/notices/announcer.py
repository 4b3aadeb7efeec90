"""The communication loop's view of every event. It alone decides when to speak unprompted.

arrival.py      a notice is checked for repeats, and stored
remarks.py      Lyra has something of its own to say
inhibitions.py  what holds it back now
review.py       each waiting notice goes to the decision loop (decision.py, pressure.py)
reading.py      it is spoken, and its reception moves the sender's standing
missed.py       one that expired unheard is kept, to be told when someone is there
ledger.py       every outcome is stored and reported
"""

import math
from collections.abc import Iterator

from lyra_voice.core import events
from lyra_voice.core.commands import Command
from lyra_voice.core.meaning import Request
from lyra_voice.core.messaging.dyads import Reception
from lyra_voice.core.messaging.notices import (
    Ailing,
    LastVoice,
    NoticeArrived,
    Played,
    RoomsChanged,
    Told,
)
from lyra_voice.mind.notices import arrival, inhibitions, intercom, ledger, reading, remarks
from lyra_voice.mind.notices.decision import CommunicationDecisionLoop
from lyra_voice.mind.notices.review import review
from lyra_voice.mind.state import Purpose, State
from lyra_voice.skill import Trait

_LISTEN_FIRST_SECONDS = 2.0
_BREATH_SECONDS = 5.0


def observe(state: State, event: events.Event) -> Iterator[Command]:
    if isinstance(event, events.Tick) and not _has_changed(state):
        return
    notices = state.notices = state.notices.copy()
    remarks.watch(state, event)
    if state.floor.reply and state.floor.reply.purpose in (Purpose.ANSWER, Purpose.APOLOGY):
        notices.answer = state.floor.reply.id
    yield from _handle(state, event)
    if state.turn.last_done is not notices.obeyed:
        notices.obeyed = state.turn.last_done
        if state.turn.last_done:
            yield from _obey(state, state.turn.last_done)
    if notices.stop_wanted and not notices.readings:
        notices.stop_wanted = False
        yield from reading.stop(state)
    has_news = notices.waiting or notices.missed_wanted or notices.just_answered
    if has_news or notices.wake_at < math.inf:
        yield from review(state)


def follow_settings(state: State) -> None:
    notices = state.notices = state.notices.copy()
    _tune_loop(state)
    notices.review_at = notices.wake_at = state.now.elapsed
    notices.rooms = notices.rooms if state.config.mqtt.host else None


def next_deadline(state: State) -> float:
    lapses = state.attention.attentive_until if state.dialogue.question else math.inf
    return min(state.notices.wake_at, lapses)


def _has_changed(state: State) -> bool:
    notices = state.notices
    if state.now.elapsed >= notices.wake_at or state.turn.last_done is not notices.obeyed:
        return True
    if notices.question_open != remarks.question_is_open(state) or remarks.should_own_up(state):
        return True
    return bool(notices.waiting) and inhibitions.situation(state) != notices.situation


def _handle(state: State, event: events.Event) -> Iterator[Command]:
    notices, now = state.notices, state.now.elapsed
    match event:
        case events.Restored():
            _start(state)
        case NoticeArrived(message):
            yield from arrival.take(state, message)
        case events.Stored():
            yield from arrival.stored(state, event)
        case events.Heard(request=request, final=True):
            notices.talk_at = now
            if state.skills.has(request.intent, Trait.THANKS):  # which may not be acted on
                yield from reading.react(state, Reception.WELCOMED)
        case events.NothingHeard():
            notices.sound_at = now
        case LastVoice(seconds_ago):
            notices.talk_at = min(notices.talk_at, now - seconds_ago)
            notices.sound_at = min(notices.sound_at, now - seconds_ago)
        case Played(reply, words):
            yield from reading.progress(state, reply, words)
        case events.ReplyEnded():
            # After an answer, the person's follow-up comes first.
            answered = all(read.reply != event.reply for read in notices.readings)
            follow_up = min(
                state.attention.attentive_until, now + state.config.notices.pause_seconds
            )
            notices.breath_until = max(now + _BREATH_SECONDS, follow_up if answered else now)
            completed = event.status is events.Status.COMPLETED
            notices.just_answered = completed and event.reply == notices.answer
            yield from reading.close(state, event)
        case Ailing(deaf=deaf):
            notices.ailing, notices.owned_up = event, deaf and notices.owned_up
            notices.review_at = now
        case RoomsChanged():
            notices.rooms = event
        case Told():
            intercom.confirm(state, event)


def _start(state: State) -> None:
    """Also after something has been forgotten, so nothing that holds words may be kept."""
    notices, settings = state.notices, state.config.notices
    notices.loop, notices.last_reading = CommunicationDecisionLoop(), None
    _tune_loop(state)
    ledger.restore(state)
    if notices.waiting:  # it has yet to hear whether anyone is talking
        notices.sound_at = state.now.elapsed - settings.pause_seconds + _LISTEN_FIRST_SECONDS


def _tune_loop(state: State) -> None:
    loop, settings = state.notices.loop, state.config.notices
    loop.speak_threshold, loop.silence_threshold = settings.speak_above, settings.silence_below
    loop.defer_seconds, loop.language = settings.defer_seconds, state.locale.code


def _obey(state: State, request: Request) -> Iterator[Command]:
    """The part of a request that needs the loop's own state, which skills cannot see."""
    state.notices.review_at = state.now.elapsed
    intent, has = request.intent, state.skills.has
    if has(intent, Trait.READS_NOTICES):
        state.notices.missed_wanted = True
    elif has(intent, Trait.TELLS_ROOM) and request.text:
        yield from intercom.tell(state, request)
    elif intent == "control.stop":
        state.notices.stop_wanted = True
    elif intent == "control.repeat" or has(intent, Trait.THANKS):
        yield from reading.react(state, Reception.WELCOMED)
    elif has(intent, Trait.HUSHES):
        yield from reading.react(state, Reception.DISMISSED)
    else:
        state.notices.last_reading = None  # a "thanks" would now be for this
