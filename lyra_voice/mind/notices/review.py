"""Puts each waiting notice to the decision loop, whenever the answer may have changed."""

import math
from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core.commands import Command
from lyra_voice.core.messaging.notices import Fate
from lyra_voice.core.priority import Priority
from lyra_voice.mind.notices import inhibitions, ledger, missed, reading
from lyra_voice.mind.notices.decision import CommunicationDecision, DecisionResult
from lyra_voice.mind.notices.pressure import (
    CommunicationDriveSystem,
    CommunicationInhibitionSystem,
    InhibitionType,
)
from lyra_voice.mind.notices.state import Notice
from lyra_voice.mind.state import State

_REVIEW_SECONDS = 30.0  # for what changes by degrees: hormones, standing, the bar
_ADRENALINE_LOWERS, _CORTISOL_RAISES = 0.15, 0.15


def review(state: State) -> Iterator[Command]:
    notices, now = state.notices, state.now.elapsed
    before, notices.situation = notices.situation, inhibitions.situation(state)
    eased = any(inhibition not in notices.situation for inhibition in before)
    notices.loop.inhibitions = CommunicationInhibitionSystem(notices.situation)
    released = notices.loop.check_deferred_queue(now)
    everyone = bool(eased or released) or now >= notices.review_at
    if everyone or notices.review_at == math.inf:
        notices.review_at = now + _REVIEW_SECONDS

    yield from missed.expire(state)
    yield from _drop_unwanted(state, _due(state, everyone))
    if notices.missed_wanted and not notices.readings and not state.floor.reply:
        notices.missed_wanted = False
        yield from reading.catch_up(state)
    else:
        yield from _decide(state, _due(state, everyone))
    if notices.just_answered:
        notices.just_answered = False
        yield from reading.mention_missed(state)
    yield from _note_lapsed_deferrals(state)
    _set_alarm(state)


def _due(state: State, everyone: bool) -> list[Notice]:
    return [notice for notice in state.notices.unread if everyone or notice.fate is None]


def _drop_unwanted(state: State, due: list[Notice]) -> Iterator[Command]:
    for sender in sorted({notice.sender for notice in due if not notice.is_remark}):
        if (dyad := ledger.dyad_with(state, sender)).dissolved:
            unwanted = [
                n for n in due if n.sender == sender and not dyad.hears(critical=n.critical)
            ]
            reason = state.locale["verdicts"]["silenced"].format(sender=dyad.name)
            yield from ledger.settle(state, unwanted, Fate.SILENCED, reason)


def _decide(state: State, due: list[Notice]) -> Iterator[Command]:
    notices = state.notices
    verdicts: dict[object, DecisionResult] = {}
    judged: list[tuple[Notice, DecisionResult]] = []
    for notice in due:
        if notice.shelved and notice.fate:
            continue
        alike = (notice.sender, notice.priority, notice.drive, notice.shelved)
        if alike not in verdicts:
            verdicts[alike] = _evaluate(state, notice)
        judged.append((notice, verdicts[alike]))

    ready = [
        (n, verdict) for n, verdict in judged if verdict.decision is CommunicationDecision.SPEAK
    ]
    if ready and not (notices.urgent or notices.ailing.voiceless):
        _, strongest = min(ready, key=lambda item: item[0].priority)
        yield from reading.announce(state, [notice for notice, _ in ready], strongest.reason)

    unread, held = {notice.id for notice in notices.unread}, []
    for notice, verdict in judged:
        if notice.fate is None and notice.id in unread:
            held.append(_hold_back(state, notice, verdict))
    yield from ledger.hold(state, held)


def _hold_back(state: State, notice: Notice, verdict: DecisionResult) -> Notice:
    speaks = verdict.decision is CommunicationDecision.SPEAK
    obstacle = state.locale["verdicts"]["behind_another"]
    if state.notices.ailing.voiceless:
        obstacle = inhibitions.known(state, "voiceless").reason
    reason, fate = obstacle if speaks else verdict.reason, Fate.SILENCED
    if verdict.decision is not CommunicationDecision.SILENCE and not notice.shelved:
        left_out = state.notices.loop.defer_communication(
            notice.urge, reason, state.now.elapsed, expires_at=notice.expires
        )
        if left_out is None or left_out.urge != notice.urge:
            fate = Fate.DEFERRED
    return replace(notice, fate=fate, reason=reason)


def _evaluate(state: State, notice: Notice) -> DecisionResult:
    """On its own, so that ten trivial notices cannot add up to an interruption."""
    loop, judgement = state.notices.loop, state.judgement
    loop.drives = CommunicationDriveSystem((notice.urge,))
    loop.inhibitions = CommunicationInhibitionSystem(tuple(inhibitions.against(state, notice)))
    # Half a minute's deferral is no use against a quiet that lasts for hours.
    hushed = any(held.kind is InhibitionType.RESPECT_SILENCE for held in state.notices.situation)
    loop.silence_threshold = 0.0 if hushed else state.config.notices.silence_below
    if notice.priority is Priority.HIGH:
        shift = -_ADRENALINE_LOWERS * judgement.adrenaline
    else:
        shift = _CORTISOL_RAISES * judgement.cortisol
    return loop.evaluate(state.now.elapsed, shift=shift)


def _note_lapsed_deferrals(state: State) -> Iterator[Command]:
    """One that has left the deferred queue waits on, for the inhibition to end."""
    queued = {item.urge.id for item in state.notices.loop.deferred}
    waits_on = state.locale["verdicts"]["lapsed"]
    lapsed = [
        replace(notice, fate=Fate.SILENCED, reason=waits_on.format(reason=notice.reason))
        for notice in state.notices.unread
        if notice.fate is Fate.DEFERRED and notice.id not in queued and not notice.attempts
    ]
    yield from ledger.hold(state, lapsed)


def _set_alarm(state: State) -> None:
    notices, now = state.notices, state.now.elapsed
    if not notices.waiting:
        notices.wake_at = notices.review_at = math.inf
        return
    moments = (
        notices.review_at,
        *inhibitions.ends(state),
        *(notice.expires for notice in notices.waiting),
        *(item.defer_until for item in notices.loop.deferred),
    )
    notices.wake_at = min(moment for moment in moments if moment > now)
