"""What one browser is told. It is made in that browser's thread, from values that never change."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from lyra_voice.learning import checkpoint
from lyra_voice.mind.notices import inhibitions
from lyra_voice.mind.notices.pressure import CommunicationInhibitionSystem
from lyra_voice.mind.notices.state import Notice
from lyra_voice.mind.state import State
from lyra_voice.runtime.daemon.loop import Daemon
from lyra_voice.runtime.page import things
from lyra_voice.runtime.page.recorder import Recorder, Turn

_MOST_NOTICES, _LONGEST_NOTICE = 20, 300
_MOST_HELD = 10  # beats in which the rest waits, so that an answer on its way has the processor


def follow(daemon: Daemon, recorder: Recorder) -> Iterator[dict[str, Any]]:
    """Each has `live`, and whichever other parts have changed since the last."""
    sent: dict[str, object] = {}
    held = _MOST_HELD
    while True:
        news: dict[str, Any] = {"live": _live(daemon, recorder)}
        playback = daemon.speaker.playback
        if playback and not playback.audible and held < _MOST_HELD:
            held += 1
        else:
            held = 0
            for name, (source, view) in _parts(daemon, recorder).items():
                if name not in sent or sent[name] != source:
                    sent[name], news[name] = source, view()
        yield news


def _parts(daemon: Daemon, recorder: Recorder) -> dict[str, tuple[object, Callable[[], Any]]]:
    """For each, something cheap that differs when it has changed, and how to make it."""
    state, folder = daemon.conductor.state, daemon.conductor.database.folder
    turns, moods, problems = recorder.turns, recorder.moods, daemon.problems
    kept = state.timers, *map(state.records.get, things.RECORD_KINDS)
    urges = state.notices.waiting, inhibitions.situation(state), moods  # moods mark time
    return {
        "problems": (problems, lambda: problems),
        "turns": (turns, lambda: list(map(_turn, turns))),
        "moods": (moods, lambda: moods),
        "pressure": (urges, lambda: _pressure(state)),
        "kept": (kept, lambda: things.kept(state)),
        "words": (checkpoint.version(folder), lambda: things.words(folder, state.locale)),
    }


def _live(daemon: Daemon, recorder: Recorder) -> dict[str, Any]:
    state, (partial, stable) = daemon.conductor.state, recorder.partial
    return {
        "name": state.config.attention.name.title(),
        "now": round(state.now.elapsed, 2),
        "doing": _doing(state, daemon.problems),
        "muted": state.muted,
        "level_db": round(daemon.level_db),
        "partial": partial,
        "stable": stable,
        "reply": state.floor.reply.text if state.floor.reply else "",
        "lowered": recorder.lowered_at is not None,
        "ducks": recorder.ducks,
    }


def _doing(state: State, problems: list[str]) -> str:
    signs = {
        "hearing": state.attention.utterances,
        "ringing": state.timekeeping.ring,
        "speaking": state.floor.reply,
        "working": state.turn.work,
        "muted": state.muted,
        "impaired": problems,
    }
    return next((name for name, sign in signs.items() if sign), "listening")


def _turn(turn: Turn) -> dict[str, Any]:
    origin = min((span.began for span in turn.spans), default=0.0)
    spans = [
        (stage, round(began - origin, 6), round(ended - began, 6))
        for stage, began, ended in turn.spans
    ]
    return vars(turn) | {"spans": spans, "under_way": turn.stage}


def _pressure(state: State) -> dict[str, Any]:
    notices = state.notices
    state = replace(state, notices=replace(notices, situation=inhibitions.situation(state)))
    first = sorted(notices.waiting, key=lambda notice: (bool(notice.shelved), notice.priority))
    held = list(inhibitions.against(state, first[0])) if first else state.notices.situation
    critical = bool(first) and first[0].critical
    return {
        "drive": first[0].urge.weight if first else 0,
        "inhibition": 0 if critical else CommunicationInhibitionSystem(held).total,
        "threshold": notices.loop.threshold(state.now.elapsed),
        "reasons": [inhibition.reason for inhibition in held],
        "waiting": list(map(_notice, first[:_MOST_NOTICES])),
        "unshown": len(first[_MOST_NOTICES:]),
    }


def _notice(notice: Notice) -> dict[str, str]:
    return {
        "text": notice.text[:_LONGEST_NOTICE] + "…" * (len(notice.text) > _LONGEST_NOTICE),
        "sender": notice.sender,
        "priority": notice.priority.word,
        "reason": notice.reason,
    }
