"""A short conversation with the real daemon, in which a second voice plays the person."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lyra_voice.adapters.models import ensure_recogniser, ensure_voice, recogniser_of
from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import FRAME, RATE, Samples
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.tools.gap import framed
from lyra_voice.runtime.tools.piped import PipedLyra
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

_PERSON_GAIN = 0.5
_ECHO_GAIN, _ECHO_FRAMES = 0.3, 4
_LONGEST_WAIT = 90.0


@dataclass(frozen=True)
class _Cue:
    until: str
    """The event that the person waits for after a line."""
    pause: float = 0.7
    """And how long they then wait."""


# One for each line of the language's `demo`.
_CUES = (
    _Cue("closure"),
    _Cue("decision"),
    _Cue("say", 2.0),
    _Cue("ring", 3.5),
    _Cue("decision", 1.0),
)


class Demo:
    """Publishes the daemon's events, and a `person` event, with `text` and `end`, for each line."""

    def __init__(self, config: Config, publish: Callable[[dict[str, Any]], None]) -> None:
        self._config = config
        self._publish = publish
        self._published = 0
        self._recording: list[Samples] = []
        self._in_the_air = deque([np.zeros(FRAME, np.float32)] * _ECHO_FRAMES)

    def run(self) -> Samples:
        """Returns what someone in the room would have heard."""
        config = self._config
        ensure_recogniser(recogniser_of(config))  # here, where the progress can be seen
        ensure_voice(config.speaking.voice)
        locale = load_locale(config.locale.language)
        voice = ensure_voice(locale["language"]["second_voice"])
        person = Synthesiser(voice, RATE, locale=locale, steady=True)
        with PipedLyra(like=config) as lyra:
            self._wait(lyra, 0.5)
            for cue, template in zip(_CUES, locale["demo"], strict=True):
                line = template.format(name=config.attention.name.title())
                speech = person.synthesise(Order(line, 1.0))
                self._perform(lyra, cue, line, speech.samples * np.float32(_PERSON_GAIN))
        return np.concatenate(self._recording)

    def _perform(self, lyra: PipedLyra, cue: _Cue, line: str, speech: Samples) -> None:
        start, already = lyra.seconds, self._published
        end = start + np.flatnonzero(np.abs(speech) > 0.01)[-1] / RATE
        self._publish({"t": start, "event": "person", "text": line, "end": float(end)})
        for frame in framed(speech):
            self._pass_frame(lyra, frame)
        while not any(event["event"] == cue.until for event in lyra.events[already:]):
            if lyra.seconds > end + _LONGEST_WAIT:
                raise LyraError(f"Lyra did not take up {line!r}. Try the default model and name.")
            self._wait(lyra, 0.01)
        self._wait(lyra, cue.pause)

    def _wait(self, lyra: PipedLyra, seconds: float) -> None:
        for frame in framed(np.zeros(int(seconds * RATE), np.float32)):
            self._pass_frame(lyra, frame)

    def _pass_frame(self, lyra: PipedLyra, person: Samples) -> None:
        played = lyra.exchange(person + np.float32(_ECHO_GAIN) * self._in_the_air.popleft())
        self._in_the_air.append(played)
        self._recording.append(np.float32(0.7) * (person + played))
        for event in lyra.events[self._published :]:
            self._published += 1
            self._publish(event)
