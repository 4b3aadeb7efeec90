"""Reads notices out, and follows how much was heard and how it was taken."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lyra_voice.core.clock import local_time
from lyra_voice.core.commands import Command, Tone
from lyra_voice.core.events import ReplyEnded, Status
from lyra_voice.core.meaning import Act
from lyra_voice.core.messaging import dyads
from lyra_voice.core.messaging.dyads import Reception
from lyra_voice.core.messaging.notices import Fate
from lyra_voice.language.wording import word
from lyra_voice.mind import floor
from lyra_voice.mind.dialogue.emergency import may_call_for_help
from lyra_voice.mind.notices import arrival, inhibitions, ledger, missed
from lyra_voice.mind.notices.pressure import DriveType
from lyra_voice.mind.notices.state import Notice, Reading
from lyra_voice.mind.state import Medium, Purpose, State
from lyra_voice.mind.timekeeping import ringing
from lyra_voice.skill import Question, Wanted

_DIGEST, _DIGEST_WORDS = 5, 60
_BACKLOG, _BACKLOG_WORDS = 40, 400
_CATCH_UP, _CATCH_UP_WORDS = 10, 150
_OLD_SECONDS = 600.0
_REACTION_SECONDS = 15.0
_ATTEMPTS = 3
_CRITICAL_VOLUME = 0.7
_REMEMBERED = 100


def announce(state: State, ready: Sequence[Notice], reason: str) -> Iterator[Command]:
    """The critical ones, else a remark of Lyra's own, else a digest."""
    critical = [notice for notice in ready if notice.critical]
    remarks = [notice for notice in ready if notice.is_remark]
    if critical:
        # One at a time, and senders in turn, so that no sender's flood holds up another.
        spoken = {notice.sender: at for at, notice in state.notices.lately_spoken}
        chosen = [min(critical, key=lambda notice: spoken.get(notice.sender, float("-inf")))]
    else:
        # In fives, a night's notices would break into the morning again and again.
        is_backlog = any(_came_by_night(state, notice) for notice in ready)
        most = (_BACKLOG, _BACKLOG_WORDS) if is_backlog else (_DIGEST, _DIGEST_WORDS)
        questions = [notice for notice in ready if notice.asks]
        chosen = remarks[:1] or questions[:1] or _first(state, ready, *most)
    first = chosen[0]
    if not first.critical and first.drive is not DriveType.ACKNOWLEDGEMENT:
        now = state.now.elapsed
        lately = (at for at in state.notices.spoke_up_at if now - at < inhibitions.OFTEN_SECONDS)
        state.notices.spoke_up_at = (*lately, now)
    opening = [Act("notice.digest", {"count": len(chosen)})] if len(chosen) > 1 else []
    tone = None if first.is_remark else Tone.CHIME
    yield from _read(state, chosen, reason, opening, tone=tone)
    if first.asks:
        state.dialogue.question = Question(Wanted.TEXT, first.asks, words=first.text)


def _came_by_night(state: State, notice: Notice) -> bool:
    return state.config.quiet.covers(local_time(state.now.origin + notice.arrived).time())


def catch_up(state: State) -> Iterator[Command]:
    """Answers "what did I miss?", whatever has held them back."""
    held = [notice for notice in state.notices.unread if not notice.is_remark]
    untold = [*held, *missed.wanted(state)]
    opening = list(ringing.news_of(state, state.missed_timers))
    if not untold:
        yield from _tell_of_rings(state, opening or [Act("notice.none")], Purpose.ANSWER)
        return
    chosen = _first(state, untold, _CATCH_UP, _CATCH_UP_WORDS)
    more = len(untold) - len(chosen)
    opening += [Act("notice.digest", {"count": len(untold)})] if len(untold) > 1 else []
    closing = [Act("notice.more", {"count": more})] if more else []
    reason = state.locale["verdicts"]["asked_for"]
    yield from _read(state, chosen, reason, opening, closing, tells_of_rings=True)


def mention_missed(state: State) -> Iterator[Command]:
    """After an answer. Notices get a reply of their own, to stay out of the history."""
    acted = state.judgement.acted
    is_preoccupied = acted and (acted.misheard or may_call_for_help(state, acted.request))
    if is_preoccupied or state.medium is Medium.CALLS or inhibitions.is_mid_turn(state):
        return
    rings = list(ringing.news_of(state, state.missed_timers))
    untold = [] if inhibitions.silence(state) else missed.worth_mentioning(state)
    if untold:
        chosen = _first(state, untold, _DIGEST, _DIGEST_WORDS)
        rest = [notice for notice in untold if notice not in chosen]
        yield from missed.shelve(state, rest, "offered")
        phrase = "notice.missed_several" if len(untold) > 1 else "notice.missed_one"
        opening = [Act("by_the_way"), *rings, Act(phrase, {"count": len(untold)})]
        closing = [Act("notice.ask_for_more", {"count": len(rest)})] if rest else []
        reason = state.locale["verdicts"]["missed"]
        yield from _read(state, chosen, reason, opening, closing, tells_of_rings=True)
    elif rings:
        yield from _tell_of_rings(state, [Act("by_the_way"), *rings], Purpose.ANNOUNCEMENT)


def _tell_of_rings(state: State, acts: Sequence[Act], purpose: Purpose) -> Iterator[Command]:
    rings = tuple(timer.id for timer in state.missed_timers)
    return floor.speak(state, floor.phrase(state, acts), purpose, tells_of=rings)


def progress(state: State, reply: int, words: int) -> Iterator[Command]:
    """Each notice is settled as soon as its own words are out, so a crash repeats only one."""
    notices = state.notices
    before = next((reading for reading in notices.readings if reading.reply == reply), None)
    if before is None or words <= before.played:
        return
    after = replace(before, played=words)
    notices.readings = tuple(after if other is before else other for other in notices.readings)
    ids = {notice.id for notice in before.unplayed} - {notice.id for notice in after.unplayed}
    heard = [notice for notice in notices.waiting if notice.id in ids]
    now, wall = state.now.elapsed, state.now.wall.timestamp()
    recent = [item for item in notices.lately_spoken if now - item[0] < arrival.RECENT_SECONDS]
    notices.lately_spoken = (*recent, *((now, notice) for notice in heard))[-_REMEMBERED:]
    senders = [ledger.dyad_with(state, name) for name in _senders(heard)]
    pleased = (dyad.received(Reception.HEARD_OUT, wall) for dyad in senders)
    heard.sort(key=lambda notice: [read.id for read in after.notices].index(notice.id))
    yield from ledger.settle(state, heard, Fate.SPOKEN, after.reason, *pleased)
    yield from missed.clear(state, [notice for notice in notices.missed if notice.id in ids])


def close(state: State, ended: ReplyEnded) -> Iterator[Command]:
    """What was not played goes on waiting."""
    notices = state.notices
    yield from progress(state, ended.reply, len(ended.played.split()))
    reading = next((reading for reading in notices.readings if reading.reply == ended.reply), None)
    if reading is None:
        return
    notices.readings = tuple(other for other in notices.readings if other is not reading)
    notices.review_at = state.now.elapsed
    if notices.last_reading and notices.last_reading.reply == reading.reply:
        notices.last_reading = replace(reading, ended=state.now.elapsed)
    for notice in _still_waiting(state, reading.unplayed[:1]):
        tried = replace(notice, attempts=notice.attempts + 1)
        gives_up = ended.status is Status.FAILED or not notice.critical
        allowed = 1 if notice.drive is DriveType.EMOTIONAL else _ATTEMPTS  # one apology is enough
        if gives_up and tried.attempts >= allowed and not notice.shelved:
            tried = inhibitions.shelve(state, tried, "cut_off")
        yield from ledger.hold(state, [tried])


def stop(state: State) -> Iterator[Command]:
    """A "stop" that cut a reading off. A critical notice takes two, in case one was misheard."""
    reading = state.notices.last_reading
    if reading is None or not reading.unplayed or state.now.elapsed - reading.ended > 1:
        return
    unread = _still_waiting(state, reading.unplayed)
    began_again = reading.notices[0].attempts > 0
    stopped = [notice for notice in unread if began_again or not notice.critical]
    yield from ledger.hold(state, [inhibitions.shelve(state, n, "stopped") for n in stopped])
    yield from missed.shelve(state, reading.unplayed, "stopped")
    yield from react(state, Reception.DISMISSED)


def react(state: State, reception: Reception) -> Iterator[Command]:
    notices, now, wall = state.notices, state.now.elapsed, state.now.wall.timestamp()
    reading, notices.last_reading = notices.last_reading, None
    if reading is None or now - reading.ended > _REACTION_SECONDS:
        return
    current = next((r for r in notices.readings if r.reply == reading.reply), reading)
    welcome = reception is Reception.WELCOMED
    # Stopping an alarm that has been heard says nothing against its sender.
    if current.notices[0].drive is DriveType.ACKNOWLEDGEMENT or (
        current.notices[0].critical and not welcome
    ):
        return
    notices.loop.note_reception(now, welcome=welcome)
    meant = current.notices if welcome else current.unplayed[:1] or current.notices[-1:]
    senders = (ledger.dyad_with(state, name).received(reception, wall) for name in _senders(meant))
    if records := [dyads.as_record(dyad) for dyad in senders]:
        yield ledger.store(state, records)


def _first(state: State, notices: Sequence[Notice], most: int, most_words: int) -> list[Notice]:
    wall = state.now.wall.timestamp()
    standing = {name: ledger.dyad_with(state, name).standing(wall) for name in _senders(notices)}
    ordered = sorted(notices, key=lambda notice: (notice.priority, -standing[notice.sender]))
    chosen, words = ordered[:1], len(ordered[0].text.split())
    for notice in ordered[1:most]:
        words += len(notice.text.split())
        if words > most_words:
            break
        chosen.append(notice)
    return _latest_last(chosen)


def _latest_last(notices: Sequence[Notice]) -> list[Notice]:
    """Whatever their priorities, "open" and "closed" are told in the order that they came."""
    left, ordered = list(notices), []
    while left:
        first = left[0]
        while earlier := next(filter(first.overtakes, left), None):
            first = earlier
        left.remove(first)
        ordered.append(first)
    return ordered


def _read(
    state: State,
    chosen: Sequence[Notice],
    reason: str,
    opening: Sequence[Act],
    closing: Sequence[Act] = (),
    *,
    tone: Tone | None = None,
    tells_of_rings: bool = False,
) -> Iterator[Command]:
    words, ends, first = word(opening, state.locale, state.skills).split(), [], chosen[0]
    dated: list[Act] = []
    passages = []
    for notice in chosen:
        before, dated = dated, _dating(state, notice, alone=len(chosen) == 1, after=dated)
        words += word(dated, state.locale, state.skills).split() if dated != before else []
        needs_stop = opening and not notice.text.endswith((".", "?", "!"))
        passages.append((notice.id, len(words), len(words) + len(notice.text.split())))
        words += (notice.text + "." if needs_stop else notice.text).split()
        ends.append(len(words))
    text = " ".join([*words, *word(closing, state.locale, state.skills).split()])
    # The words are counted, so they must be spoken just as they are.
    speech = replace(floor.phrase(state, (), tone), text=text, passages=tuple(passages))
    if first.critical:
        volume = max(speech.volume, _CRITICAL_VOLUME, state.config.ring.min_volume)
        speech = replace(speech, volume=volume)
    expected = first.drive in (DriveType.GOAL, DriveType.ACKNOWLEDGEMENT)
    rings = tuple(timer.id for timer in state.missed_timers if tells_of_rings)
    yield from floor.speak(
        state, speech, Purpose.NOTICE, invites_follow_up=expected, tells_of=rings
    )
    assert state.floor.reply
    reading = Reading(state.floor.reply.id, tuple(chosen), tuple(ends), reason)
    state.notices.readings += (reading,)
    state.notices.last_reading = reading
    for notice in chosen:
        state.notices.loop.withdraw(notice.urge)


def _dating(state: State, notice: Notice, *, alone: bool, after: Sequence[Act]) -> list[Act]:
    """Old news must not pass for the state of things now, nor what follows it for old."""
    age = state.now.elapsed - notice.arrived
    if notice.missed or after or (alone and age >= _OLD_SECONDS):
        step = 3600 if age >= 2 * 3600 else 300 if age >= _OLD_SECONDS else 60
        return [Act("notice.old", {"ago": max(round(age / step), 1) * step})]
    is_overtaken = any(told.overtakes(notice) for _, told in state.notices.lately_spoken)
    return [Act("notice.overtaken")] if is_overtaken and not notice.is_remark else []


def _still_waiting(state: State, notices: Sequence[Notice]) -> list[Notice]:
    ids = {notice.id for notice in notices}
    return [notice for notice in state.notices.waiting if notice.id in ids]


def _senders(notices: Sequence[Notice]) -> list[str]:
    return sorted({notice.sender for notice in notices if not notice.is_remark})
