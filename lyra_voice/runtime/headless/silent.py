"""Lyra with no sound: the real language layer, mind, skills and store, and a virtual voice."""

import time
from collections.abc import Callable
from typing import Any

from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core import events, reports
from lyra_voice.core.clock import Moment, VirtualClock
from lyra_voice.locale.loading import load_locale
from lyra_voice.media.outlets import SilentOutlet
from lyra_voice.mind.step import next_deadline
from lyra_voice.runtime.conductor import Conductor, Publish
from lyra_voice.runtime.media.jukebox import Jukebox
from lyra_voice.speaking import virtual
from lyra_voice.speaking.speaker import Speaker

STEP = 0.05
_AT_ONCE = 3600.0
_POLL_SECONDS = 0.01


class SilentLyra:
    def __init__(
        self,
        config: Config,
        database: Database,
        clock: Callable[[], Moment],
        publish: Publish,
        **options: Any,
    ) -> None:
        """`options` are the conductor's."""
        self._clock, self._outlet = clock, virtual.VirtualOutlet()
        self._speaker = Speaker(self._outlet, virtual.RATE, load_locale(config.locale.language))
        options.setdefault("waits_for_calls", isinstance(clock, VirtualClock))
        self.conductor = Conductor(config, database, self._speaker, clock, publish, **options)
        self.conductor.on_forget.append(self._speaker.forget)
        self.jukebox = Jukebox(self.conductor, SilentOutlet(lambda: clock().elapsed), clock)
        self.conductor.report(reports.Ready())
        if isinstance(clock, VirtualClock):
            self.jukebox.wait_for_the_folder()
        self.play(0)

    @property
    def speaking(self) -> bool:
        return self._speaker.playback is not None

    def pass_until(
        self, moment: float, step: float = STEP, unless: Callable[[], object] = lambda: False
    ) -> None:
        """Moves a virtual clock on, by `step` while something goes on and else in leaps."""
        clock = self._clock
        assert isinstance(clock, VirtualClock)
        while clock.elapsed < moment:
            until = min(clock.elapsed + max(self._seconds_at_rest(), step), moment)
            passed, clock.elapsed = until - clock.elapsed, until
            self.play(passed)
            if unless():
                return

    def _seconds_at_rest(self) -> float:
        """For so long nothing will happen, unless somebody speaks."""
        state, outlet = self.conductor.state, self._outlet
        now = state.now.elapsed
        until_due = min(next_deadline(state) - now, self.jukebox.player.seconds_to_go(now))
        if not self.speaking:
            return until_due
        to_play = (outlet.speech_written - outlet.speech_read) / virtual.RATE
        return min(until_due, to_play) if self._speaker.announced else 0

    def hear(self, text: str, confidence: float = 1.0, *, called: bool = False) -> None:
        if self.conductor.state.muted and not called:
            return  # only typing gets past a muted microphone
        self.jukebox.prepare_for(text)
        self.conductor.mailbox.post(events.SpeechBegan())
        self.conductor.hear(text, confidence, final=True, called=called)
        self.play(0)

    def finish(self) -> None:
        """Lets the whole reply be heard at once, waiting only for a call that it needs."""
        self.play(_AT_ONCE)
        while self.speaking or self.conductor.state.turn.busy:
            time.sleep(_POLL_SECONDS if self.conductor.state.turn.busy else 0)
            self.play(_AT_ONCE)

    def play(self, seconds: float) -> None:
        """Lets this much of the reply be heard, and the mind catch up with the clock."""
        self._outlet.play(seconds)
        self.jukebox.advance()
        self.conductor.think()
        while order := self._speaker.next_order():
            self.conductor.follow(self._speaker.deliver(virtual.synthesise(order)))
