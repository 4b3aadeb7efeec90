"""The real language layer and mind, with no voice, disk or outside service, to take many turns."""

import time
from collections import deque
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

from lyra_voice.adapters.embedder import embedder
from lyra_voice.config import Config
from lyra_voice.config.loading import load_config
from lyra_voice.core import commands, events
from lyra_voice.core.calls import Outcome
from lyra_voice.core.clock import Moment
from lyra_voice.core.meaning import Request
from lyra_voice.core.reports import Action, Decided
from lyra_voice.language.understanding import Understander
from lyra_voice.locale.loading import load_locale
from lyra_voice.mind.state import State
from lyra_voice.mind.step import step
from lyra_voice.skills import BUILT_IN

SECONDS_A_WORD = 0.35
_START = datetime(2027, 3, 1, 7, tzinfo=UTC)


@cache
def _understander() -> Understander:
    return Understander(Config(), load_locale("en"), BUILT_IN, embedder(load_locale("en")).encode)


@cache
def understood(text: str) -> Request:
    return _understander().understand(text)


@cache
def _config(*settings: str):
    return load_config("/dev/null", settings)


class Mind:
    def __init__(self, mode: str = "name", *settings: str) -> None:
        self.state = State(_config(f"attention.mode={mode}", *settings), Moment(0, _START))
        self.decisions: list[Decided] = []
        self.spoken: list[commands.Speech] = []
        self.changed = False
        """Whether the last sentence changed anything that is stored."""
        self.step_seconds: dict[str, list[float]] = {"all": [], "sentences": []}
        self._reply: tuple[commands.Speak, float] | None = None

    def hear(
        self, text: str, clarity: float = 1.0, voice: events.Voiceprint | None = None
    ) -> Decided:
        """Speaking takes its time, and a reply is left playing."""
        request, self.changed = understood(text), False
        request = replace(request, confidence=request.confidence * clarity, clarity=clarity)
        self.on(events.SpeechBegan())
        self.pass_time(SECONDS_A_WORD * len(text.split()))
        if voice:
            self.on(voice)
        self.on(events.Heard(request, final=True))
        return self.decisions[-1]

    def responds(
        self, text: str, clarity: float = 1.0, voice: events.Voiceprint | None = None
    ) -> bool:
        return self.hear(text, clarity, voice).action is not Action.WAIT

    def wait(self, seconds: float) -> None:
        """Until the reply has ended, and then this long."""
        if self._reply:
            speak = self._reply[0]
            self.pass_time(SECONDS_A_WORD * len(speak.speech.text.split()))
            self._reply = None
            self.on(events.ReplyEnded(speak.reply, events.Status.COMPLETED, speak.speech.text))
        if seconds >= 10:  # nobody will be here to stop a ring or to unmute
            self.state.timers, self.state.timekeeping.ring = (), None
            self.state.attention.muted_until = float("-inf")
        self.pass_time(seconds)

    def on(self, event: events.Event) -> None:
        waiting = deque([event])
        while waiting:
            event, began = waiting.popleft(), time.thread_time()
            self.state, asked = step(self.state, event)
            took = time.thread_time() - began
            for kind in ("all", "sentences") if isinstance(event, events.Heard) else ("all",):
                self.step_seconds[kind].append(took)
            waiting.extend(result for command in asked if (result := self._obey(command)))

    def pass_time(self, seconds: float) -> None:
        now = self.state.now.elapsed + seconds
        self.on(events.Tick(Moment(now, _START + timedelta(seconds=now))))

    def _obey(self, command: commands.Command) -> events.Event | None:
        match command:
            case Decided():
                self.decisions.append(command)
            case commands.Store(turn) if turn is not None:
                self.changed = True
                return events.Stored(turn, ok=True)
            case commands.BeginCall(turn):
                return events.Returned(turn, Outcome(failure="unreachable"))
            case commands.Speak(_, speech):
                self.spoken.append(speech)
                self._reply = command, self.state.now.elapsed
            case commands.Cancel(reply) if self._reply:
                (speak, began), self._reply = self._reply, None
                heard = int((self.state.now.elapsed - began) / SECONDS_A_WORD)
                played = " ".join(speak.speech.text.split()[:heard])
                return events.ReplyEnded(reply, events.Status.TRUNCATED, played)
        return None
