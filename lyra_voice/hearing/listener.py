"""Cuts the stream of frames into utterances, has them recognised, and ends each turn.

It does no I/O. The caller feeds it frames, runs the jobs that it hands out, one at a time, and
delivers their results, so files and the live microphone take the same path.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from lyra_voice.core.events import Voiceprint
from lyra_voice.core.sound import FRAME_SECONDS, WHOLE_REQUEST, Frame, Samples
from lyra_voice.core.tally import Tally
from lyra_voice.hearing.activity import VoiceActivity
from lyra_voice.hearing.nearer_voice import ONSET_FRAMES, NearerVoice
from lyra_voice.hearing.recogniser import NOTHING, RunnerUp, Transcript
from lyra_voice.hearing.schedule import Look, Schedule
from lyra_voice.hearing.utterance import Utterance
from lyra_voice.hearing.voiceprint import voiceprint
from lyra_voice.hearing.wake import WakeWord

_SPEECH_BEGINS = 0.5
_SPEECH_GOES_ON = 0.35
_SURELY_SPEECH = 0.9
_ONSET_FRAMES = 7  # more than two of Silero's verdicts
_ONSET_WHEN_DUCKED = 3  # one will do: the echo may leave no more of a "stop" than its vowel
_PRE_ROLL_FRAMES = 50
_UNEXPLAINED_FRAMES = 4  # of the last 30, while Lyra's own sound is in the room
_QUICK_PATIENCE = 0.35  # only words that are complete are given so little
_LAST_CONSONANT_FRAMES = 20
_CONVINCING = 0.72  # confidence
_BEYOND_DOUBT = 0.8  # for words that go back on stable ones
_LONGEST_SILENCE = 1.4
_LONGEST_UTTERANCE = 20.0
_LONGEST_OVER_A_REPLY = 4.0  # so that "stop" is not buried in a television's monologue
_RECENT_FRAMES = 250
_LATEST_ECHO_FRAMES = 100
_WAKE_WORD_FRAMES = 150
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
    stable: str = ""
    woke: bool = False
    """They came with the wake word."""
    runners_up: tuple[RunnerUp, ...] = ()
    voice: Voiceprint | None = None
    samples: Samples | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Job:
    utterance: Utterance
    look: Look
    samples: Samples
    frames: int
    began: int
    thorough: bool


Finding = Began | Words
_NO_WORDS = Words("", 0.0, final=True)


class Listener:
    def __init__(
        self,
        patience: Callable[[Transcript], float],
        schedule: Schedule | None = None,
        wake_word: WakeWord | None = None,
    ) -> None:
        """`patience` gives the seconds of silence that end a turn after these words: 0 for
        words that end it although the sound goes on."""
        self.attentive = False
        """Speech that begins now needs no wake word."""
        self.speaks = True
        """Any echo is of Lyra's voice or a ring, over which words are few and urgent."""
        self.early_passes = Tally()
        self._patience = patience
        self.schedule = schedule or Schedule()
        self.wake_word = wake_word
        self._activity = VoiceActivity()
        self._nearer = NearerVoice()
        self._recent: deque[Frame] = deque(maxlen=_RECENT_FRAMES)
        self._unexplained: deque[bool] = deque(maxlen=30)
        self._frames_fed = 0
        self._last_speech = 0
        self._last_words = 0
        """The frame after the last turn's words."""
        self._speech_run = 0
        self._utterances: deque[Utterance] = deque()
        self._job: Job | None = None
        self._last_early: Job | None = None

    @property
    def busy(self) -> bool:
        return bool(self._utterances) or self._job is not None

    @property
    def seconds_since_speech(self) -> float:
        return (self._frames_fed - self._last_speech) * FRAME_SECONDS

    @property
    def in_hand(self) -> Utterance | None:
        """The one that is being recognised."""
        return self._job.utterance if self._job else None

    @property
    def _open(self) -> Utterance | None:
        if self._utterances and not self._utterances[-1].closed:
            return self._utterances[-1]
        return None

    def feed(self, frame: Frame) -> list[Finding]:
        current = self._open
        self._frames_fed += 1
        self._recent.append(frame)
        self._unexplained.append(frame.voice)
        # Silero hears speech in what is left of an echo, so the reflex has to agree.
        voices = sum(self._unexplained) if frame.echoing else _UNEXPLAINED_FRAMES
        chance = self._activity.probability(frame.samples, wakes=voices > 0)
        is_likely = chance >= (_SPEECH_GOES_ON if current else _SPEECH_BEGINS)
        speech = is_likely and voices >= _UNEXPLAINED_FRAMES
        over_a_reply = frame.echoing and self.speaks
        is_ducked = over_a_reply and frame.ducked
        self._speech_run = self._speech_run + 1 if speech else 0
        self._last_speech = self._frames_fed if speech else self._last_speech
        woke = self.wake_word is not None and self.wake_word.heard_in(frame.samples)
        drowned = self._nearer.rises_over(frame, voiced=speech, over_a_reply=over_a_reply)
        findings: list[Finding] = []
        if current:
            current.add(frame, voiced=speech)
            current.faint &= chance < _SURELY_SPEECH
            longest = _LONGEST_OVER_A_REPLY if over_a_reply else _LONGEST_UTTERANCE
            if drowned is not None:
                if (cut := len(current.frames) - ONSET_FRAMES) > current.start:
                    findings = self._begin(current.cut_at(cut), start=0)
                self._utterances[-1].disregard(drowned)
            elif current.seconds >= longest:
                findings = self._begin(current.cut_at_a_lull(), start=0)
            elif current.silence >= _LONGEST_SILENCE:
                current.closed = True
        elif woke:
            findings = self._begin(self._pre_roll(_WAKE_WORD_FRAMES), start=0)
        elif self._speech_run >= (_ONSET_WHEN_DUCKED if is_ducked else _ONSET_FRAMES):
            frames = self._pre_roll(_PRE_ROLL_FRAMES + _ONSET_FRAMES)
            findings = self._begin(frames, start=max(len(frames) - _ONSET_FRAMES, 0))
        if woke:
            self._admit(self._utterances[-1])
        return findings + self._ended_turns()

    def finish(self) -> list[Finding]:
        """The input has ended."""
        if current := self._open:
            current.closed = True
        return self._ended_turns()

    def drop_everything(self) -> list[Finding]:
        findings: list[Finding] = [_NO_WORDS for _ in self._utterances]
        self._utterances.clear()
        self._recent.clear()
        self._speech_run, self._last_early = 0, None
        return findings

    def next_job(self) -> Job | None:
        """The pass that is worth running now, unless one is running already."""
        if self._job:
            return None
        for utterance in self._utterances:
            if look := self.schedule.look_due(utterance):
                doubted = not (utterance.covered and utterance.convincing)
                is_urgent = self.speaks and utterance.frames[-1].echoing
                has_time = self.schedule.thorough and not is_urgent
                thorough = look is Look.LAST and doubted and has_time
                self._job = Job(utterance, look, *utterance.samples(), self._frames_fed, thorough)
                break
        return self._job

    def deliver(self, transcript: Transcript) -> list[Finding]:
        job, self._job = self._job, None
        assert job
        utterance, frames = job.utterance, job.frames
        if job.look is not Look.LAST:
            self.schedule.took((self._frames_fed - job.began) * FRAME_SECONDS)
        self.early_passes.misses += self._last_early is not None
        self._last_early = job if job.look is Look.EARLY else None
        if utterance not in self._utterances or frames > len(utterance.frames):
            return []  # it was dropped or cut meanwhile

        is_news = transcript.text not in ("", (utterance.transcript or NOTHING).text)
        has_the_same_words = utterance.has_the_words_of(transcript)
        consistent = utterance.note(transcript, frames)
        utterance.patience = self._patience(transcript)
        complete = bool(transcript.text) and utterance.patience <= _QUICK_PATIENCE
        convincing = transcript.confidence >= (_CONVINCING if consistent else _BEYOND_DOUBT)
        urgent = complete and utterance.patience < WHOLE_REQUEST
        heard_out = frames - utterance.end >= _LAST_CONSONANT_FRAMES
        is_enough = urgent or (convincing and (complete or heard_out))
        utterance.convincing, utterance.settled = convincing, is_enough or job.look is Look.LAST
        # Sound that goes on after a whole request and adds no word to it is background.
        stood_still = complete and has_the_same_words and job.look is Look.PARTIAL
        if stood_still or (complete and not utterance.patience):
            utterance.end = min(utterance.end, frames)
            utterance.settled = utterance.closed = True
        findings = self._ended_turns()
        if is_news and self.schedule.has_partials and utterance in self._utterances:
            findings.append(_words(utterance, final=False))
        return findings

    def _pre_roll(self, most: int) -> list[Frame]:
        """It stops short of the last turn, whose "stop" would be heard a second time."""
        return list(self._recent)[-min(most, self._frames_fed - self._last_words) :]

    def _begin(self, frames: list[Frame], start: int) -> list[Finding]:
        findings: list[Finding] = [Began()]
        before = list(self._recent)[: -len(frames)][-_LATEST_ECHO_FRAMES:]
        utterance = Utterance(frames, start, [frame.played for frame in before])
        utterance.admitted = self.wake_word is None or self.attentive
        self._utterances.append(utterance)
        if len(self._utterances) > _BACKLOG:
            self._utterances.popleft()
            findings.append(_NO_WORDS)
        return findings

    def _admit(self, utterance: Utterance) -> None:
        if not utterance.admitted:
            utterance.keep_only_last(_WAKE_WORD_FRAMES)  # the rest was a television's
        utterance.admitted = utterance.woke = True

    def _ended_turns(self) -> list[Finding]:
        findings: list[Finding] = []
        while self._utterances and _is_over(self._utterances[0]):
            utterance = self._utterances.popleft()
            if utterance.transcript and utterance.transcript.text and not self._utterances:
                self._last_words = self._frames_fed - (len(utterance.frames) - utterance.end)
            if self._last_early and self._last_early.utterance is utterance:
                self.early_passes.hits += 1
                self._last_early = None
            findings.append(_words(utterance, final=True))
        return findings


def _is_over(utterance: Utterance) -> bool:
    if not utterance.admitted:
        return utterance.closed
    fell_silent = not utterance.voiced and round(utterance.silence, 3) >= utterance.patience
    return utterance.covered and utterance.settled and (utterance.closed or fell_silent)


def _words(utterance: Utterance, *, final: bool) -> Words:
    transcript = utterance.transcript or NOTHING
    text, stable = transcript.text, transcript.text if final else utterance.stable
    likeness = utterance.echo_likeness() if text else 0.0
    voice = (
        voiceprint(utterance.frames[utterance.start : utterance.end]) if final and text else None
    )
    return Words(
        text,
        transcript.confidence,
        final,
        likeness,
        stable,
        utterance.woke,
        transcript.runners_up,
        voice,
        utterance.samples()[0] if final and text else None,
    )
