"""What one browser is told. It is made in that browser's thread, from values that never change."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from lyra_voice.core.reports import Action
from lyra_voice.learning import checkpoint
from lyra_voice.mind.notices import inhibitions
from lyra_voice.mind.notices.pressure import CommunicationInhibitionSystem
from lyra_voice.mind.state import State
from lyra_voice.runtime.daemon.loop import Daemon
from lyra_voice.runtime.page import music, things, words
from lyra_voice.runtime.page.recorder import Recorder, Turn
from lyra_voice.runtime.page.wording import language_of

Parts = dict[str, tuple[object, Callable[[], Any]]]

FROZEN_SECONDS = 4.0
_MOST_HELD = 10  # beats in which the rest waits, so that an answer on its way has the processor


def follow(
    daemon: Daemon, recorder: Recorder, most: int, *, overhears: bool
) -> Iterator[dict[str, Any]]:
    """Each has `live`, and whichever other parts have changed since the last.

    Without `overhears`, it has no words until they are known to be for Lyra.
    """
    sent: dict[str, object] = {}
    held, last_pass, seen_at = _MOST_HELD, None, 0.0
    while True:
        if last_pass != daemon.parts.health.now:
            last_pass, seen_at = daemon.parts.health.now, time.monotonic()
        live = _live(daemon, recorder, overhears=overhears)
        news: dict[str, Any] = {
            "live": live | {"frozen": time.monotonic() - seen_at > FROZEN_SECONDS}
        }
        playback = daemon.speaker.playback
        if playback and not playback.audible and held < _MOST_HELD:
            held += 1
        else:
            held = 0
            for name, (source, view) in _parts(daemon, recorder, most, overhears).items():
                if name not in sent or sent[name] != source:
                    sent[name], news[name] = source, view()
        yield news


def _parts(daemon: Daemon, recorder: Recorder, most: int, overhears: bool) -> Parts:
    """For each, something cheap that differs when it has changed, and how to make it."""
    state, folder = daemon.conductor.state, daemon.conductor.database.folder
    turns, moods, problems = recorder.turns, recorder.moods, daemon.problems
    urges = state.notices.waiting, inhibitions.situation(state), moods  # moods mark time
    today, turned_away = state.now.local.date(), recorder.turned_away
    timers = state.timers, state.timekeeping.ring, state.house.timers
    return {
        "language": (state.config.locale, partial(language_of, state)),
        "problems": (problems, lambda: problems),
        "turns": (turns, lambda: [shown(turn, overhears=overhears) for turn in turns]),
        "moods": (moods, lambda: moods),
        "pressure": (urges, partial(_pressure, state)),
        "timers": (timers, partial(things.timers, state)),
        "music": (state.media, partial(music.shown, state)),
        "turned_away": (turned_away, lambda: turned_away),
        "word": (checkpoint.version(folder), partial(words.listed, folder, state.locale, most)),
        **{
            kind: ((state.records.get(kind), today), partial(things.records, kind, state, most))
            for kind in things.KINDS
        },
    }


def _live(daemon: Daemon, recorder: Recorder, *, overhears: bool) -> dict[str, Any]:
    state = daemon.conductor.state
    so_far, stable = recorder.partial if overhears else ("", "")
    return {
        "name": state.config.attention.name.title(),
        "now": round(state.now.elapsed, 2),
        "today": state.now.local.date().isoformat(),
        "doing": _doing(state, daemon.problems),
        "muted": state.muted,
        "level_db": round(daemon.level_db),
        "partial": so_far,
        "stable": stable,
        "reply": state.floor.reply.text if state.floor.reply else "",
        "lowered": recorder.lowered_at is not None,
        "ducks": recorder.ducks,
        "undo": things.last_change(state),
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


def shown(turn: Turn, *, overhears: bool) -> dict[str, Any]:
    if not overhears and turn.decisions and turn.decisions[-1]["action"] == Action.RETRIEVE:
        turn = replace(turn, heard="")  # what memory holds may yet show that it was for another
    origin = min((span.began for span in turn.spans), default=0.0)
    spans = [
        (stage, round(began - origin, 6), round(ended - began, 6))
        for stage, began, ended in turn.spans
    ]
    return vars(turn) | {"spans": spans, "under_way": turn.stage}


def _pressure(state: State) -> dict[str, Any]:
    notices = state.notices
    state = replace(state, notices=replace(notices, situation=inhibitions.situation(state)))
    first = min(notices.waiting, key=lambda each: (bool(each.shelved), each.priority), default=None)
    held = list(inhibitions.against(state, first)) if first else state.notices.situation
    return {
        "drive": first.urge.weight if first else 0,
        "inhibition": 0 if first and first.critical else CommunicationInhibitionSystem(held).total,
        "threshold": notices.loop.threshold(state.now.elapsed),
        "reasons": [inhibition.reason for inhibition in held],
    }
