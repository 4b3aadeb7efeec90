"""Looks in on the daemon's parts at each pass, and spares the household what a fault would do."""

from lyra_voice.core.messaging.notices import Ailing
from lyra_voice.core.reports import Failed
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.daemon.ear import Ear
from lyra_voice.runtime.daemon.health import Health, Part
from lyra_voice.runtime.daemon.voice import Voice
from lyra_voice.runtime.processes.sound_system import SoundSystem

_SLEEP_SECONDS = 5.0
_STALE_SECONDS = 10.0  # for so long a reply waits for a speaker that has failed
_DEAF_SECONDS = 60.0


class Watchdog:
    def __init__(
        self, conductor: Conductor, health: Health, sound: SoundSystem, ear: Ear, voice: Voice
    ) -> None:
        self._conductor, self._health, self._sound = conductor, health, sound
        self._ear, self._voice = ear, voice
        self._told = Ailing()
        self._heard_at = self._spoke_at = 0.0
        sound.on_broken = ear.drop  # half a request may be another request
        for worker in (ear.worker, voice.worker):
            worker.on_trouble = lambda message: conductor.report(Failed(message))

    @property
    def all_well(self) -> bool:
        """Frames flow, and both models are loaded."""
        return self._sound.flowing and self._ear.worker.warm and self._voice.worker.warm

    def make_round(self) -> None:
        health, sound = self._health, self._sound
        gap = health.tick()
        if gap > _SLEEP_SECONDS and sound.flowing and not sound.on_pipes:
            self._end_reply()
            sound.reopen(f"Lyra stood still for {gap:.0f} s, as in a suspend, and starts again.")
        for part in (sound, self._ear.worker, self._voice.worker):
            part.watch()
        if sound.setup.speaker:
            self._voice.suit(sound.setup.speaker.rate)
        health.tell(self._conductor.report)
        self._tell_the_mind()

    def _tell_the_mind(self) -> None:
        health, sound, now = self._health, self._sound, self._health.now
        zeros = health.ails(Part.SIGNAL) and not (sound.has_a_gate or sound.link.muted)
        if sound.flowing and self._ear.worker.warm and not zeros:
            self._heard_at = now
        voiceless = not (sound.can_play and self._voice.worker.warm)
        if sound.can_play or not self._conductor.speaker.playback:
            self._spoke_at = now
        elif now - self._spoke_at > _STALE_SECONDS:
            self._end_reply()
        if not sound.can_play and not self._conductor.speaker.playback:
            sound.link.discard_speech()
        ailing = Ailing(deaf=now - self._heard_at > _DEAF_SECONDS, voiceless=voiceless)
        if ailing != self._told:
            self._told = ailing
            self._conductor.mailbox.post(ailing)

    def _end_reply(self) -> None:
        self._spoke_at = self._health.now
        self._conductor.follow(self._conductor.speaker.end(failed=True))
