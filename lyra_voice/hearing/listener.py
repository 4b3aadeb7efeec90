"""Cuts the stream of frames into utterances, has them recognised, and ends each turn.

It does no I/O. The caller feeds it frames, runs the jobs that it hands out, one at a time, and
delivers their results, so files and the live microphone take the same path.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lyra_voice.core.sound import FRAME_SECONDS, Frame, Samples, level_db
from lyra_voice.hearing.activity import VoiceActivity
from lyra_voice.hearing.recogniser import NOTHING, Transcript
from lyra_voice.hearing.utterance import Utterance

_SPEECH_BEGINS = 0.5
_SPEECH_GOES_ON = 0.35
_ONSET_FRAMES = 7  # more than two of Silero's verdicts
_PRE_ROLL_FRAMES = 50
_UNEXPLAINED_FRAMES = 4  # of the last 30, while Lyra's own sound is in the room
_FINAL_AFTER = 0.1  # seconds of silence; the pass is wasted if the person goes on
_FIRST_PARTIAL = 0.6  # seconds of speech
_PARTIAL_EVERY = 0.8
_WHOLE_REQUEST = 0.3  # patience; only a whole request is given so little
_LONGEST_SILENCE = 1.3
_LONGEST_UTTERANCE = 20.0
_LONGEST_OVER_A_REPLY = 4.0  # so that "stop" is not buried in a television's monologue
_CUT_SEARCH_FRAMES = 150
_LATEST_ECHO_FRAMES = 100
_BACKLOG = 3  # utterances; a machine that cannot keep up loses the oldest


@dataclass(frozen=True)
class Began:
    """Followed in the end by one final `Words`, whose text may be empty."""


@dataclass(frozen=True)
class Words:
    text: str
    confidence: float
    final: bool
    echo_likeness: float = 0.0


@dataclass(frozen=True)
class Job:
    utterance: Utterance
    end: int
    samples: Samples
    thorough: bool


Finding = Began | Words


class Listener:
    def __init__(self, patience: Callable[[Transcript], float], *, partials: bool = True) -> None:
        """`patience` gives the seconds of silence that end a turn after these words: 0 for
        words that end it although the sound goes on."""
        self._patience = patience
        self._partials = partials
        self._activity = VoiceActivity()
        self._recent: deque[Frame] = deque(maxlen=_CUT_SEARCH_FRAMES + _LATEST_ECHO_FRAMES)
        self._unexplained: deque[bool] = deque(maxlen=30)
        self._speech_run = 0
        self._utterances: deque[Utterance] = deque()
        self._job: Job | None = None

    @property
    def busy(self) -> bool:
        return bool(self._utterances) or self._job is not None

    @property
    def _open(self) -> Utterance | None:
        if self._utterances and not self._utterances[-1].closed:
            return self._utterances[-1]
        return None

    def feed(self, frame: Frame) -> list[Finding]:
        current = self._open
        self._recent.append(frame)
        speech = self._is_speech(frame, _SPEECH_GOES_ON if current else _SPEECH_BEGINS)
        self._speech_run = self._speech_run + 1 if speech else 0
        if current is None:
            if self._speech_run < _ONSET_FRAMES:
                return []
            frames = list(self._recent)[-_PRE_ROLL_FRAMES - _ONSET_FRAMES :]
            return self._begin(frames, start=max(len(frames) - _ONSET_FRAMES, 0))

        current.frames.append(frame)
        findings: list[Finding] = []
        if speech:
            current.end = len(current.frames)
            if current.seconds >= (_LONGEST_OVER_A_REPLY if frame.echoing else _LONGEST_UTTERANCE):
                findings = self._begin(_cut_at_a_lull(current), start=0)
        elif current.silence >= _LONGEST_SILENCE:
            current.closed = True
        return findings + self._ended_turns()

    def finish(self) -> list[Finding]:
        """The input has ended."""
        if current := self._open:
            current.closed = True
        return self._ended_turns()

    def next_job(self) -> Job | None:
        """The pass that is worth running now, unless one is running already."""
        if self._job:
            return None
        for utterance in self._utterances:
            paused = utterance.closed or utterance.silence >= _FINAL_AFTER
            if not utterance.fully_transcribed if paused else self._partial_is_due(utterance):
                self._job = Job(utterance, utterance.end, utterance.samples(), thorough=paused)
                break
        return self._job

    def deliver(self, transcript: Transcript) -> list[Finding]:
        job, self._job = self._job, None
        assert job
        utterance = job.utterance
        if utterance not in self._utterances or job.end > utterance.end:
            return []  # it was dropped or cut meanwhile
        is_news = transcript.text not in ("", (utterance.transcript or NOTHING).text)
        utterance.transcript, utterance.transcribed_to = transcript, job.end
        utterance.settled = job.thorough or bool(transcript.text)
        utterance.patience = self._patience(transcript)
        # Sound that goes on after a whole request and adds no word to it is background.
        stood_still = transcript.text and not is_news and utterance.patience <= _WHOLE_REQUEST
        if not job.thorough and (stood_still or not utterance.patience):
            utterance.end, utterance.settled, utterance.closed = job.end, True, True
        findings = self._ended_turns()
        if is_news and self._partials and utterance in self._utterances:
            findings.append(_words(utterance, final=False))
        return findings

    def _is_speech(self, frame: Frame, threshold: float) -> bool:
        # What is left of Lyra's echo is speech to Silero too, so the reflex has to agree.
        self._unexplained.append(frame.voice)
        if self._activity.probability(frame.samples) < threshold:
            return False
        return not frame.echoing or sum(self._unexplained) >= _UNEXPLAINED_FRAMES

    def _partial_is_due(self, utterance: Utterance) -> bool:
        if not self._partials or utterance.silence:  # a final pass may be about to start
            return False
        if utterance.transcript is None:
            return utterance.seconds >= _FIRST_PARTIAL
        return (utterance.end - utterance.transcribed_to) * FRAME_SECONDS >= _PARTIAL_EVERY

    def _begin(self, frames: list[Frame], start: int) -> list[Finding]:
        findings: list[Finding] = [Began()]
        before = list(self._recent)[: -len(frames)][-_LATEST_ECHO_FRAMES:]
        played_before = [frame.played for frame in before]
        self._utterances.append(Utterance(frames, start, len(frames), played_before))
        if len(self._utterances) > _BACKLOG:
            self._utterances.popleft()
            findings.append(Words("", 0.0, final=True))
        return findings

    def _ended_turns(self) -> list[Finding]:
        findings: list[Finding] = []
        while self._utterances:
            oldest = self._utterances[0]
            if not oldest.fully_transcribed:
                break
            if not oldest.closed and oldest.silence < oldest.patience:
                break
            findings.append(_words(self._utterances.popleft(), final=True))
        return findings


def _words(utterance: Utterance, *, final: bool) -> Words:
    transcript = utterance.transcript or NOTHING
    return Words(transcript.text, transcript.confidence, final, utterance.echo_likeness())


def _cut_at_a_lull(utterance: Utterance) -> list[Frame]:
    """Closes the utterance at its quietest recent moment, and returns what came after."""
    recent = utterance.frames[-_CUT_SEARCH_FRAMES:]
    levels = np.convolve([level_db(frame.samples) for frame in recent], np.ones(9), "valid")
    cut = len(utterance.frames) - len(recent) + int(levels.argmin()) + 4
    rest = utterance.frames[cut:]
    del utterance.frames[cut:]
    utterance.end, utterance.closed = cut, True
    return rest
