"""Joins the jukebox to the mixer: the music's samples, its gain, and the news of its dips."""

from collections.abc import Callable

from lyra_voice.core import media, reports
from lyra_voice.core.clock import Moment
from lyra_voice.media.outlets import MixerOutlet
from lyra_voice.mind import media as mind
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.media.jukebox import Jukebox
from lyra_voice.runtime.processes.sound_system import SoundSystem


class Music:
    def __init__(
        self, conductor: Conductor, sound: SoundSystem, clock: Callable[[], Moment]
    ) -> None:
        self._conductor, self._sound = conductor, sound
        self.outlet = MixerOutlet(sound.link, conductor.speaker.rate, lambda: sound.flowing)
        self.jukebox = Jukebox(conductor, self.outlet, clock)
        self._dipped = False

    def before_thinking(self) -> None:
        if (rate := self._conductor.speaker.rate) != self.outlet.rate:  # another loudspeaker
            self.outlet.rate = rate
            self.jukebox.player.reload()
        self.jukebox.advance()

    def after_thinking(self) -> None:
        state = self._conductor.state
        gain = mind.gain(state) * self.jukebox.player.fade(state.now.elapsed)
        self._sound.link.music_gain = round(gain * 1e6)
        dipped = mind.is_dipped(state) and state.media.deck.state is media.Playing.PLAYING
        if dipped != self._dipped:
            self._dipped = dipped
            self._conductor.report((reports.Ducked if dipped else reports.Resumed)("music"))
