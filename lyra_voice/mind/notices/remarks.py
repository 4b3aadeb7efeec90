"""What Lyra may say of its own accord. Each remark faces the same decision as a notice."""

from collections.abc import Sequence

from lyra_voice.core.events import Event, Heard, Restored, Stored, Tick
from lyra_voice.core.meaning import Act
from lyra_voice.core.priority import Priority
from lyra_voice.core.stored.timers import Kind
from lyra_voice.language.wording import word
from lyra_voice.mind.notices import inhibitions
from lyra_voice.mind.notices.pressure import DriveType
from lyra_voice.mind.notices.state import Notice
from lyra_voice.mind.state import Purpose, State
from lyra_voice.skill import Wanted

_LIFETIME = 30.0  # a remark belongs to its moment
_COLLISION_SECONDS = 60.0
_FAILURES = 3
_APOLOGY_SECONDS = 3600.0
_PRIORITY = {
    DriveType.ACKNOWLEDGEMENT: Priority.HIGH,
    DriveType.INSIGHT: Priority.MEDIUM,
    DriveType.QUESTION: Priority.MEDIUM,
    DriveType.EMOTIONAL: Priority.MEDIUM,
    DriveType.SOCIAL: Priority.LOW,
}


def make(state: State, drive: DriveType, acts: Sequence[Act]) -> None:
    now = state.now.elapsed
    name = f"{drive}-{state.now.wall.timestamp():.0f}-{state.new_id()}"
    text = word(acts, state.locale, state.skills)
    remark = Notice(name, "", text, state.locale, _PRIORITY[drive], now, now + _LIFETIME, drive)
    state.notices.waiting += (remark,)


def question_is_open(state: State) -> bool:
    """Silence is a fair answer to "are you sure?"."""
    question = state.dialogue.question
    return question is not None and question.wanted is not Wanted.CONSENT


def should_own_up(state: State) -> bool:
    """To being deaf: once, when nothing is against it, since it cannot hear who is about."""
    notices = state.notices
    if not notices.ailing.deaf or notices.owned_up or state.muted:
        return False
    return not inhibitions.situation(state)


def watch(state: State, event: Event) -> None:
    notices = state.notices
    was_open, notices.question_open = notices.question_open, question_is_open(state)
    if isinstance(event, Heard) and event.final:
        _greet(state)
    if should_own_up(state):
        notices.owned_up = True
        make(state, DriveType.INSIGHT, [Act("remark.deaf")])
    if not state.config.notices.remarks:
        return
    if isinstance(event, Tick) and was_open and state.dialogue.question is None:
        make(state, DriveType.QUESTION, [Act("remark.unanswered")])
    elif isinstance(event, Restored | Stored):
        _compare_reminders(state, are_new=isinstance(event, Stored))
    _apologise(state)


def _greet(state: State) -> None:
    hours = state.config.notices.greet_after_hours
    if hours and state.now.elapsed - max(state.notices.talk_at, 0) >= hours * 3600:
        make(state, DriveType.SOCIAL, [Act("remark.greeting")])


def _compare_reminders(state: State, *, are_new: bool) -> None:
    due = {timer.id: timer.due for timer in state.pending if timer.kind is Kind.REMINDER}
    known, state.notices.reminders = state.notices.reminders, frozenset(due)
    gaps = (abs(due[new] - due[old]) for new in due.keys() - known for old in due.keys() & known)
    if are_new and any(gap < _COLLISION_SECONDS for gap in gaps):
        make(state, DriveType.INSIGHT, [Act("remark.collision")])


def _apologise(state: State) -> None:
    notices, now, reply = state.notices, state.now.elapsed, state.floor.reply
    if reply is None or reply.id == notices.counted_reply:
        return
    notices.counted_reply = reply.id
    if reply.purpose is Purpose.ANSWER:
        notices.failures = 0
        notices.waiting = tuple(n for n in notices.waiting if n.drive is not DriveType.EMOTIONAL)
    elif reply.purpose is Purpose.APOLOGY:
        notices.failures += 1
    if notices.failures >= _FAILURES and now - notices.apologised_at >= _APOLOGY_SECONDS:
        notices.failures, notices.apologised_at = 0, now
        make(state, DriveType.EMOTIONAL, [Act("remark.apology")])
