"""Seeded sounds, and a closed loop to play them in."""

from dataclasses import dataclass

import numpy as np

from lab.room import Room, generated_response
from lab.voices import frames, spoken
from lyra_voice.audio.recording import duck_times
from lyra_voice.audio.reflex import Reflex
from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, RATE


def silence(seconds):
    return np.zeros((round(seconds * FRAMES_PER_SECOND), FRAME), np.float32)


def vowel(random, samples, pitch):
    """Harmonics of a gliding, unsteady pitch under three formants, with a little breath."""
    glide = pitch * np.linspace(*random.uniform(0.8, 1.25, 2), samples)
    phase = np.cumsum(glide * (1 + 0.05 * random.standard_normal(samples))) / RATE
    source = np.diff(np.floor(phase), prepend=0) + 0.02 * random.standard_normal(samples)
    hertz = np.fft.rfftfreq(samples, 1 / RATE)
    formants = random.uniform((300, 1000, 2400), (800, 2200, 3400))
    shape = sum(1 / (1 + 1j * (hertz - at) / 120) / (n + 1) for n, at in enumerate(formants))
    sound = np.fft.irfft(np.fft.rfft(source) * shape * (hertz > 60), samples)
    return sound * np.hanning(samples) ** 0.4 / np.abs(sound).max()


def speech(seconds, seed=0, pitch=200, peak=0.6):
    """Syllables, hisses and short gaps, in frames."""
    random = np.random.default_rng(seed)
    parts = []
    while sum(map(len, parts)) < seconds * RATE:
        parts.append(vowel(random, 2 * random.integers(800, 2000), pitch) * random.uniform(0.5, 1))
        hiss = np.diff(random.standard_normal(random.integers(400, 1200)))
        parts.append(hiss * np.hanning(len(hiss)) * random.choice((0, 0.05)))
    sound = np.concatenate(parts)[: silence(seconds).size]
    return (peak * sound).astype(np.float32).reshape(-1, FRAME)


def word(at, seconds, peak=0.2):
    """A "no" that starts at `at`, in `seconds` of silence."""
    sound = spoken("No.")
    sound = sound[np.argmax(np.abs(sound) > np.abs(sound).max() / 10) :]
    sound = frames(silence(at).ravel(), peak * sound / np.abs(sound).max())
    return np.concatenate((sound, silence(seconds)))[: len(silence(seconds))]


def talk(seconds, peak):
    sound = np.resize(spoken("The markets closed lower again today"), silence(seconds).shape)
    return peak * sound / np.abs(sound).max()


def chimes(strikes):
    time = np.arange(RATE) / RATE
    partials = ((0.35, 880, 4), (0.15, 1320, 6), (0.08, 2217, 9))
    strike = sum(a * np.sin(2 * np.pi * f * time) * np.exp(-d * time) for a, f, d in partials)
    return np.tile(strike * np.minimum(200 * time, 1), strikes).astype("f4").reshape(-1, FRAME)


def noise(seconds, level_db):
    samples = np.random.default_rng(7).standard_normal(silence(seconds).shape, np.float32)
    return samples * 10 ** (level_db / 20)


def room(seed=1, **acoustics):
    return Room(generated_response(seed), **acoustics)


@dataclass
class Recording:
    """One row for each frame."""

    gain: np.ndarray
    mic: np.ndarray
    played: np.ndarray
    clean: np.ndarray
    voice: np.ndarray
    startled: np.ndarray
    odds: np.ndarray
    cancelled_db: np.ndarray  # by the linear filter alone, in the second before

    @property
    def ducks(self):
        """When each began, in seconds."""
        return duck_times(self.gain)

    def removed_db(self, after=0.0):
        start = round(after * FRAMES_PER_SECOND)
        left = np.sum(self.clean[start:] ** 2) + 1e-12
        return float(10 * np.log10(np.sum(self.mic[start:] ** 2) / left))


class Loop:
    """A reflex in a room that it has listened to for a moment."""

    def __init__(self, room, memory=None, **options):
        self.room = room
        self.reflex = Reflex(memory, **options)
        self._gain = 1.0
        self.play(silence(0.3))

    def play(self, voice, person=None):
        reflex, rows = self.reflex, []
        for at, frame in enumerate(voice):
            played = frame * np.float32(self._gain)
            mic = self.room.hear(played, None if person is None else person[at])
            self._gain = reflex.react(mic, played)
            notes = reflex.voice, reflex.ports["startled"], reflex.ports["odds"], reflex.erle_db
            rows.append((self._gain, mic, played, reflex.clean.copy(), *notes))
        return Recording(*map(np.array, zip(*rows, strict=True)))


def settled(seed=1, **acoustics):
    loop = Loop(room(seed, **acoustics))
    loop.play(speech(5, seed=10))
    return loop
