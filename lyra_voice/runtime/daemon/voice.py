"""Joins the speaker to the synthesis worker, and has the likeliest replies made beforehand."""

from dataclasses import replace

from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.daemon.reply_cache import LikelyReplies
from lyra_voice.runtime.processes.model_workers import SynthesisOptions
from lyra_voice.runtime.processes.supervisor import Worker


class Voice:
    def __init__(self, conductor: Conductor, worker: Worker[SynthesisOptions]) -> None:
        self.worker = worker
        self._conductor, self._speaker = conductor, conductor.speaker
        self._hearing = False
        worker.on_result = lambda clip: conductor.follow(self._speaker.deliver(clip))
        conductor.on_forget.append(self._speaker.forget)
        self.start_afresh()

    def start_afresh(self) -> None:
        """For a new voice, rate or wording, which outdate what was synthesised."""
        conductor = self._conductor
        self._speaker.forget()
        self._likely = None
        if conductor.state.config.hearing.speculate:
            self._likely = LikelyReplies(conductor.understander)
            self._speaker.rehearse(self._likely.in_state(conductor.state))

    def suit(self, rate: int) -> None:
        """Another loudspeaker may have been plugged in."""
        if rate != self._speaker.rate or rate != self.worker.options.rate:
            self._conductor.follow(self._speaker.end(failed=True))
            self._speaker.rate = rate
            self.worker.restart(replace(self.worker.options, rate=rate))
            self.start_afresh()

    def keep_worker_busy(self, *, hearing: bool) -> None:
        state, speech_began = self._conductor.state, hearing and not self._hearing
        self._hearing = hearing
        if speech_began and self._likely and not state.wary:
            self._speaker.rehearse(self._likely.in_state(state))  # the time has changed
        # Once the first syllable is over, the processor belongs to recognition.
        if order := self._speaker.next_order(at_leisure=speech_began or not hearing):
            self.worker.start(order)
