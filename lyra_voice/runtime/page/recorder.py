"""Times each turn as it passes through the conductor, and keeps the latest in memory.

It runs on the daemon's loop, so it only reads a clock and swaps immutable values. Other threads
read those as they are.
"""

import contextlib
import itertools
import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any, NamedTuple

from lyra_voice.core import events
from lyra_voice.core.commands import Command, Extend, Prepare, Speak, Store
from lyra_voice.core.errors import LyraError
from lyra_voice.core.messaging.notices import Fate
from lyra_voice.core.reports import Action, Decided
from lyra_voice.core.stages import Stage
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.mind.judgement import reflection
from lyra_voice.mind.notices import ledger
from lyra_voice.mind.state import Purpose, State
from lyra_voice.mind.step import Event, step
from lyra_voice.runtime.conductor import Conductor

_TURNS = 30
_MOODS, _MOOD_SECONDS = 360, 5.0
_DUCKS = 8


class Span(NamedTuple):
    stage: Stage
    began: float
    ended: float


@dataclass(frozen=True)
class Turn:
    id: int
    at: float
    """In UTC. Its other times are `perf_counter`'s."""
    source: str
    """"voice", "typed", "lyra" if it spoke unprompted, or "earlier" than the recorder."""
    heard: str = ""
    said: str = ""
    played: str = ""
    decisions: tuple[Mapping[str, Any], ...] = ()
    """As `lyra why` keeps them. A look in memory leads to a second."""
    spans: tuple[Span, ...] = ()
    """Of the stages that took place and are over."""
    prepared: bool = False
    reply: int | None = None
    under_way: tuple[Stage, float] | None = None
    status: str | None = None
    changed: bool = False
    """It may have stored something."""
    meant: str = ""
    """What was really said, if somebody has corrected it."""

    @property
    def stage(self) -> Stage | None:
        return self.under_way[0] if self.under_way else None

    def moved_on(self, now: float, to: Stage | None) -> "Turn":
        """The stage that was under way is over."""
        over = (Span(*self.under_way, now),) if self.under_way else ()
        return replace(self, spans=(*self.spans, *over), under_way=(to, now) if to else None)


@dataclass
class _Utterance:
    began: float
    guesses: list[Span] = field(default_factory=list)
    prepared: bool = False


class Recorder:
    def __init__(self, conductor: Conductor) -> None:
        self.turns: tuple[Turn, ...] = ()
        self.moods: tuple[tuple[float, Mapping[str, float]], ...] = ()
        self.partial = ("", "")
        """The open turn's words, and the stable ones. They go as soon as it ends."""
        self.turned_away: tuple[Mapping[str, Any], ...] = ()
        """Notices that were too late, or sent twice, and so never reached the mind."""
        self.ducks = 0
        self.lowered_at: float | None = None
        self._conductor = conductor
        self._ids = itertools.count(1)
        self._utterances: deque[_Utterance] = deque()
        self._past_ducks: deque[Span] = deque(maxlen=_DUCKS)
        self._typed_at: float | None = None
        self._mood_due = -math.inf

    @contextlib.contextmanager
    def attached(self) -> Iterator[None]:
        conductor = self._conductor
        for turn in sorted(self._earlier(), key=lambda turn: turn.at):
            self._keep(turn)
        conductor.step = self._step
        conductor.listeners.append(self._on_report)
        conductor.on_forget.append(self._forget)
        try:
            yield
        finally:
            conductor.step = step
            conductor.listeners.remove(self._on_report)
            conductor.on_forget.remove(self._forget)

    @contextlib.contextmanager
    def typing(self) -> Iterator[None]:
        """What is heard meanwhile was typed."""
        self._typed_at = perf_counter()
        try:
            yield
        finally:
            self._typed_at = None

    def note_correction(self, key: int, meant: str) -> None:
        self.turns = tuple(replace(t, meant=meant) if t.id == key else t for t in self.turns)

    def _earlier(self) -> Iterator[Turn]:
        """The history has the words, so that a turn can be corrected after the fact."""
        conductor, logged = self._conductor, []
        conductor.write_log()
        with contextlib.suppress(LyraError):  # the store's trouble is shown already
            logged = conductor.database.history.turns(HOUSEHOLD, _TURNS)
        decisions = list(conductor.state.judgement.decisions)
        undone = {turn.utc for turn in conductor.state.dialogue.exchanges if not turn.done}
        for row in (row for row in logged if row["heard"]):
            at, said = row["at_utc"], row["said"]
            own = tuple(each for each in decisions if each["at"] == round(at, 1))
            decisions = [each for each in decisions if each not in own]
            turn = Turn(next(self._ids), at, "earlier", row["heard"], said, said, own)
            yield replace(turn, changed=at not in undone)
        for decision in decisions:
            yield Turn(next(self._ids), decision["at"], "earlier", decisions=(decision,))

    def _forget(self) -> None:
        """Any turn may hold the forgotten words. As in `lyra why`, the figures stay."""
        self.turns = tuple(replace(t, heard="", said="", played="", meant="") for t in self.turns)
        self.partial, self.turned_away = ("", ""), ()

    def _step(self, before: State, event: Event) -> tuple[State, list[Command]]:
        entered = {Stage.DELIBERATION: (began := perf_counter())}

        def on_entering(stage: Stage) -> None:
            entered[stage] = perf_counter()

        state, commands = step(before, event, on_entering)
        ended = perf_counter()
        decided = any(isinstance(command, Decided) for command in commands)
        match event:
            case events.SpeechBegan() if self._typed_at is None:
                self._utterances.append(_Utterance(began))
            case events.Heard(final=False) if self._utterances:
                self._utterances[0].guesses.append(Span(Stage.SPECULATION, began, ended))
                self._utterances[0].prepared |= any(isinstance(c, Prepare) for c in commands)
            case events.Heard(request, final=True) if decided:
                heard = request.sentence or state.config.attention.name.title()
                self._begin_turn(state, heard, entered, ended)
            case events.Returned() if decided:
                self._decide_again(state)
            case events.ReplyEnded():
                self._close(event, began, ended)
        if any(isinstance(c, Store) and c.turn for c in commands) and (turn := self._waiting()):
            self._keep(replace(turn, changed=True))
        if commands or not isinstance(event, events.Tick):
            self._follow_reply(state, commands, began)
        while len(self._utterances) > state.attention.utterances:
            self._utterances.popleft()
        if (
            state.attention.utterances < before.attention.utterances
            or not state.attention.utterances
        ):
            self.partial = ("", "")
        if decided or isinstance(event, events.ReplyEnded) or state.now.elapsed >= self._mood_due:
            self._note_mood(state)
        return state, commands

    def _begin_turn(
        self, state: State, heard: str, entered: Mapping[Stage, float], ended: float
    ) -> None:
        decision, at = state.judgement.decisions[-1], state.now.wall.timestamp()
        source = "voice" if self._typed_at is None else "typed"
        turn = Turn(next(self._ids), at, source, decisions=(decision,))
        turn = self._perceived(turn, entered[Stage.DELIBERATION])
        for stage, began in entered.items():
            turn = turn.moved_on(began, stage)
        if decision["action"] is Action.WAIT:
            self._keep(turn.moved_on(ended, None))
        else:
            self._give_up_waiting()
            self._keep(replace(turn, heard=heard))

    def _perceived(self, turn: Turn, now: float) -> Turn:
        if self._typed_at is not None:
            return replace(turn, spans=(Span(Stage.PERCEPTION, self._typed_at, now),))
        if not self._utterances:  # it began before the page was on
            return replace(turn, source="earlier")
        utterance = self._utterances[0]
        ducks = [duck for duck in self._past_ducks if duck.ended > utterance.began]
        if self.lowered_at is not None:
            ducks.append(Span(Stage.REFLEX, self.lowered_at, now))
        spans = (Span(Stage.PERCEPTION, utterance.began, now), *utterance.guesses, *ducks)
        return replace(turn, spans=spans, prepared=utterance.prepared)

    def _decide_again(self, state: State) -> None:
        if turn := self._waiting():
            decision = state.judgement.decisions[-1]
            heard = "" if decision["action"] is Action.WAIT else turn.heard
            self._keep(replace(turn, heard=heard, decisions=(*turn.decisions, decision)))

    def _follow_reply(self, state: State, commands: list[Command], began: float) -> None:
        if (reply := state.floor.reply) and any(isinstance(c, Speak | Extend) for c in commands):
            answers = reply.purpose in (Purpose.ANSWER, Purpose.APOLOGY)
            rang_before = (
                reply.purpose is Purpose.RING
                and state.timekeeping.ring
                and state.timekeeping.ring.rounds > 1
            )
            if turn := self._with_reply(reply.id) or (self._waiting() if answers else None):
                self._keep(replace(turn, reply=reply.id, said=reply.text))
            elif reply.text and not rang_before:
                turn = Turn(next(self._ids), state.now.wall.timestamp(), "lyra", said=reply.text)
                self._keep(replace(turn, reply=reply.id, under_way=(Stage.SYNTHESIS, began)))
        if not (state.turn.intention or state.turn.work):
            self._give_up_waiting()

    def _give_up_waiting(self) -> None:
        if turn := self._waiting():
            self._keep(replace(turn, under_way=None))

    def _close(self, event: events.ReplyEnded, began: float, ended: float) -> None:
        self._raise_voice()
        if turn := self._with_reply(event.reply):
            if turn.stage is not Stage.CLOSURE:  # no word sounded
                turn = replace(turn, under_way=(Stage.CLOSURE, began))
            self._keep(
                replace(turn.moved_on(ended, None), status=event.status, played=event.played)
            )

    def _on_report(self, report: Mapping[str, Any]) -> None:
        match report:
            case {"event": "heard", "final": False}:
                self.partial = report["text"], report["stable"]
            case {"event": "notice", "outcome": Fate.EXPIRED | Fate.DUPLICATE as fate}:
                kept = ledger.look_up(self._conductor.state, report["id"]) or {}
                if (kept.get("outcome"), kept.get("reason")) != (fate, report["reason"]):
                    at = self._conductor.state.now.wall.timestamp()
                    notice = {**kept, **report, "arrived": at, "settled": True, "missed": False}
                    self.turned_away = (notice, *self.turned_away[: _TURNS - 1])
            case {"event": "duck"}:
                self.lowered_at, self.ducks = perf_counter(), self.ducks + 1
            case {"event": "resume"}:
                self._raise_voice()
            case {"event": "say"}:
                unheard = (t for t in self.turns if t.reply and t.stage is Stage.SYNTHESIS)
                if turn := next(unheard, None):
                    self._keep(turn.moved_on(perf_counter(), Stage.CLOSURE))

    def _raise_voice(self) -> None:
        if self.lowered_at is not None:
            self._past_ducks.append(Span(Stage.REFLEX, self.lowered_at, perf_counter()))
            self.lowered_at = None

    def _note_mood(self, state: State) -> None:
        self._mood_due = state.now.elapsed + _MOOD_SECONDS
        self.moods = (*self.moods[1 - _MOODS :], (state.now.elapsed, reflection.mood(state)))

    def _waiting(self) -> Turn | None:
        """The turn whose plan is being carried out, and has no reply yet."""
        return next((turn for turn in self.turns if turn.under_way and turn.reply is None), None)

    def _with_reply(self, reply: int) -> Turn | None:
        return next((turn for turn in self.turns if turn.reply == reply), None)

    def _keep(self, turn: Turn) -> None:
        by_id = {kept.id: kept for kept in self.turns} | {turn.id: turn}
        self.turns = tuple(by_id.values())[-_TURNS:]
