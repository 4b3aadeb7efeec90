"""Looks for the microphone and the speaker, until both are there."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from lyra_voice.audio import devices
from lyra_voice.audio.devices import Device, Kind
from lyra_voice.audio.link import Link
from lyra_voice.config.voice import Audio
from lyra_voice.core.errors import NoDeviceError

_LOOK_SECONDS = 1.0
_GLANCE_SECONDS = 0.05
_RESTART_SECONDS = 20.0
SOUND_SERVERS = ("default", "pulse", "pipewire")


@dataclass(frozen=True)
class Setup:
    microphone: Device | None = None
    speaker: Device | None = None
    trouble: str | None = None
    """Why one of them is missing."""


class Search:
    def __init__(self, settings: Audio, before: Setup | None) -> None:
        self._settings = settings
        self._before = before or Setup()
        self._began = time.monotonic()

    def look(self) -> Setup:
        microphone = self._find("input", self._settings.input_device, self._before.microphone)
        speaker = self._find("output", self._settings.output_device, self._before.speaker)
        return Setup(
            microphone if isinstance(microphone, Device) else None,
            speaker if isinstance(speaker, Device) else None,
            next((found for found in (microphone, speaker) if isinstance(found, str)), None),
        )

    def until_found(self, setup: Setup, link: Link, tell: Callable[[Setup], None]) -> Setup:
        """Meanwhile, a speaker is opened for whatever is said, so that alarms still ring."""
        while setup.trouble:
            deadline = time.monotonic() + _LOOK_SECONDS
            while time.monotonic() < deadline:
                if setup.speaker and link.has_speech:
                    _play_out(setup, link, tell)
                time.sleep(_GLANCE_SECONDS)
            devices.refresh()
            tell(setup := self.look())
        return setup

    def _find(self, kind: Kind, wanted: str, before: Device | None) -> Device | str:
        # A card that was taken while its sound server restarts would be kept from the server.
        awaited = before and before.name in SOUND_SERVERS and not wanted
        try:
            found = devices.find_device(kind, wanted)
        except NoDeviceError as error:
            return str(error)
        restarting = time.monotonic() < self._began + _RESTART_SECONDS
        if awaited and restarting and found.name not in SOUND_SERVERS:
            return "The sound server has gone. Lyra is waiting for it to come back."
        return found


def _play_out(setup: Setup, link: Link, tell: Callable[[Setup], None]) -> None:
    assert setup.speaker
    with devices.playing(link, setup.speaker):
        played = -1
        while played != link.speech_read:
            played = link.speech_read
            time.sleep(_LOOK_SECONDS)
            tell(setup)
