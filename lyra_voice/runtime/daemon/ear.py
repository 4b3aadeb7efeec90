"""Joins the listener to the recognition worker on one side, and to the mind on the other."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from lyra_voice.core import events
from lyra_voice.core.errors import DialoguePolicyError
from lyra_voice.core.meaning import Request
from lyra_voice.core.messaging.notices import LastVoice
from lyra_voice.core.sound import Frame
from lyra_voice.hearing.listener import Began, Finding, Listener, Words
from lyra_voice.hearing.own_voice import is_own_echo
from lyra_voice.hearing.recogniser import NOTHING, Transcript
from lyra_voice.hearing.wake import WakeWord
from lyra_voice.mind.endpointing import patience
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.daemon.home_vocabulary import HomeVocabulary
from lyra_voice.runtime.learning.scheduler import LearningScheduler
from lyra_voice.runtime.media.kept_name import with_name_kept
from lyra_voice.runtime.processes.model_workers import RecognitionOptions
from lyra_voice.runtime.processes.supervisor import Worker
from lyra_voice.runtime.recognition.profiles import profiled, schedule_of
from lyra_voice.runtime.recognition.runners_up import most_sensible
from lyra_voice.runtime.recognition.sayable import context

_ONE_WORD_SECONDS = 0.8


class Ear:
    def __init__(self, conductor: Conductor, worker: Worker[RecognitionOptions]) -> None:
        self.worker = worker
        self.lately_said: deque[str] = deque(maxlen=2)
        self.listener = Listener(self._patience)
        self._conductor = conductor
        self._scheduler = LearningScheduler(conductor)
        self._home = HomeVocabulary(conductor)
        worker.on_result = self._take_transcript
        conductor.on_forget.append(self.lately_said.clear)
        self.reconfigure()

    def reconfigure(self) -> None:
        self.settings = profiled(self._conductor.state.config.hearing, self.worker.greeting)
        self.listener.schedule = schedule_of(self.settings)
        wake_model = self._conductor.state.config.attention.wake_model
        self.listener.wake_word = WakeWord(wake_model) if wake_model else None
        self._home.reconfigure(self._conductor.state.config)

    def feed(self, frame: Frame) -> None:
        state = self._conductor.state
        if state.muted:
            self.drop()
            return
        for follow in self._conductor.on_frame:
            follow(frame)
        expecting = state.now.elapsed < max(
            state.attention.attentive_until, state.attention.summoned_until
        )
        self.listener.attentive = expecting or bool(state.floor.reply or state.timekeeping.ring)
        self.listener.speaks = bool(state.floor.reply) and not state.floor.paused
        self._pass_on(self.listener.feed(frame))

    def drop(self) -> None:
        self._pass_on(self.listener.drop_everything())

    def finish(self) -> None:
        self._pass_on(self.listener.finish())

    def keep_worker_busy(self) -> None:
        self._scheduler.advance(hearing=self.listener.busy)  # recognition has first call on the CPU
        state = self._conductor.state
        self._home.advance(state.now.elapsed)
        if job := self.listener.next_job():
            told = replace(context(state), faint=job.utterance.faint, home=self._home.names)
            # One word has no others to explain it. Among others, "start" must not become "stop".
            if told.awaited == "interruption" and job.utterance.seconds < _ONE_WORD_SECONDS:
                plain_stop = state.locale.tables.get("awaited", {}).get(told.awaited, ())[:1]
                told = replace(told, urged=tuple(plain_stop))
            self.worker.start((job.samples, told, job.thorough))

    def _take_transcript(self, transcript: Transcript | None) -> None:
        heard = transcript or NOTHING
        heard = most_sensible(heard, lambda text: self._understand(text, heard.confidence))
        if (said := self.listener.in_hand) and said.transcript and said.frames[0].echoing:
            name = self._conductor.state.config.attention.name
            heard = with_name_kept(heard, said.transcript.text, said.stable, name)
        self._pass_on(self.listener.deliver(heard))

    def _patience(self, heard: Transcript) -> float:
        return patience(self._conductor.state, self._understand(heard.text, heard.confidence))

    def _understand(self, text: str, confidence: float) -> Request:
        try:
            return self._conductor.understand(text, confidence)
        except DialoguePolicyError:  # it is told of when the turn ends
            return Request()

    def _pass_on(self, findings: Iterable[Finding]) -> None:
        for found in findings:
            if isinstance(found, Began):
                self._conductor.mailbox.post(events.SpeechBegan())
            else:
                self._tell(found)
                if found.final:
                    self._conductor.mailbox.post(LastVoice(self.listener.seconds_since_speech))

    def _tell(self, words: Words) -> None:
        conductor = self._conductor
        if is_own_echo(words.text, words.echo_likeness, " ".join(self.lately_said)):
            conductor.mailbox.post(events.EchoHeard(words.final))
            return
        if words.voice:
            conductor.mailbox.post(words.voice)
        if words.samples is not None:
            for take in conductor.on_speech:
                take(words.text, words.samples)
        conductor.hear(
            words.text,
            words.confidence,
            final=words.final,
            called=words.woke,
            stable=words.stable,
            runners_up=words.runners_up,
        )
        if words.woke and words.final and not words.text:
            conductor.mailbox.post(events.Summoned())
