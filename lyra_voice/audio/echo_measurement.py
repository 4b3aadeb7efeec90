"""Plays a reply on the real devices, and sees what the reflex makes of its echo."""

import os
import time
from dataclasses import dataclass

import numpy as np
import soxr

from lyra_voice.audio import devices
from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.reflex import Reflex
from lyra_voice.config.voice import Audio
from lyra_voice.core.sound import RATE, Samples

_WAKING_SECONDS = 1.0  # of silence first, for the sound server and for the room's noise
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class EchoMeasurement:
    removed_db: float
    delay_ms: float
    trust: float
    echo_db: float | None = None
    """Its level at the microphone."""
    ducks: int = 0


def measure_echo(reply: Samples, settings: Audio) -> EchoMeasurement:
    microphone = devices.find_device("input", settings.input_device)
    speaker = devices.find_device("output", settings.output_device)
    sound = soxr.resample(np.pad(reply, (int(_WAKING_SECONDS * RATE), 0)), RATE, speaker.rate)
    link, reflex, (_, doorbell) = Link.create(), Reflex(), os.pipe()
    engine = Engine(link, doorbell, reflex, microphone.rate, speaker.rate)
    ducked = []
    with devices.streaming(engine, microphone, speaker):
        while link.speech_read < len(sound):
            link.put_speech(sound[link.speech_written :])
            time.sleep(_POLL_SECONDS)
            ducked += [frame.ducked and frame.echoing for frame in link.take_frames()]
    ducks = int(np.count_nonzero(np.diff(np.array([False, *ducked], int)) > 0))
    return EchoMeasurement(reflex.erle_db, reflex.delay_ms, reflex.trust, reflex.echo_db, ducks)
