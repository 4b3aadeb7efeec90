"""What the reflex's network learns from: echoes, real and simulated, with people added to them.

Only the tuning side of each split is used. Real loudspeakers are few, so each is played at other
speeds, delays, levels and colours, and from other starting points.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from scipy.ndimage import uniform_filter
from scipy.signal import butter, fftconvolve, istft, sosfilt, stft

from bench.audio.loudspeakers import Recording, loudspeakers_alone, people_alone
from bench.audio.scenes import active_level, trimmed
from lab.device_faults import Faults, knock
from lab.room import Room, generated_response, index, measured_responses, read, split_of
from lyra_voice.core.sound import FRAME, RATE, Samples

Random = np.random.Generator

_VOICELIKE = ("baby_cry", "cough", "dog", "laugh", "music", "sneeze")  # taught neither way
_AFTERMATH = 25  # frames after a voice, in which either answer is right


@dataclass(frozen=True)
class Lesson:
    mic: Samples
    played: Samples
    person: Samples
    voiced: np.ndarray
    """For each frame, 1 where a person is heard, 0 where none is, and -1 where it is moot."""
    urgency: np.ndarray
    """For each voiced frame, how much a miss matters."""


class Material:
    def __init__(self, data: Path, voices: list[list[Samples]]) -> None:
        def tuning(folder: str, key: str) -> list[tuple[dict[str, str], Samples]]:
            rows = (row for row in index(data / folder) if split_of(row[key]) == "tune")
            return [(row, read(data / folder / row["file"])) for row in rows]

        self.real = loudspeakers_alone(data, "tune")
        self.rooms = list(measured_responses(data, "tune").values())
        self.sentences = [sentence for voice in voices for sentence in voice]
        self.words = [sound for _, sound in tuning("words", "speaker")]
        self.phrases = [
            sound
            for folder, key in (("accents", "speaker"), ("wake", "file"), ("commands", "file"))
            for _, sound in tuning(folder, key)
        ]
        readings = [s for row, s in tuning("speech", "speaker") if "meeting" not in row["kind"]]
        self.talk = readings + people_alone(data, "tune")
        noises = tuning("noise", "file")
        self.noises = [sound for row, sound in noises if row["label"] not in _VOICELIKE]
        self.music = [read(data / "noise" / row["file"]) for row in index(data / "noise")
                      if row["label"] == "music" and split_of(row["file"]) == "tune"]  # fmt: skip

    def simulated(self, random: Random) -> Recording:
        """Half of them on faultless devices, where a faint voice has to be noticed."""
        played = self._programme(random, int(random.choice((10, 14, 24))) * RATE)
        faulty = random.random() < 0.6
        response = generated_response(random.integers(1000), random.uniform(0.12, 0.8))
        response[1:] *= random.uniform(0.1, 1)
        response = _pick(random, self.rooms) if random.random() < 0.45 else response
        kind = random.random()
        room = Room(
            _coloured(random, response) if faulty else response,
            delay_ms=random.uniform(10, 150 if random.random() < 0.8 else 310),
            drift_ppm=random.uniform(-120, 120) * (random.random() < 0.5),
            clipping=random.uniform(0, 4 if faulty else 2.5),
            noise_db=None if random.random() < 0.1 else random.uniform(-80, -55),
            echo_gain_db=None if kind < 0.06 else random.uniform(-35 if kind < 0.2 else -14, 6),
            faults=Faults.drawn(random, moving=random.random() < 0.5) if faulty else None,
            seed=random.integers(1 << 30),
        )
        mic, upset = [], random.integers(4 * len(played) // FRAME)
        for at, frame in enumerate(played.reshape(-1, FRAME)):
            if at == upset:
                _upset(random, room)
            mic.append(room.hear(frame))
        return Recording("faulty" if faulty else "faultless", np.concatenate(mic), played)

    def roomless(self, random: Random) -> Recording:
        """Headphones, a device that cancels its own echo, or a loop through a cable."""
        played = self._programme(random, 6 * RATE)
        gain = 10 ** random.uniform(-1.2, 0) * (random.random() < 0.3)
        mic = gain * np.pad(played, (random.integers(RATE // 5), 0))[: len(played)]
        noise = 10 ** random.uniform(-4.5, -2.7) * (random.random() < 0.6)
        mic += noise * random.standard_normal(len(mic))
        return Recording("faultless", mic.astype(np.float32), played)

    def lesson(self, random: Random, recording: Recording) -> Lesson:
        faultless = recording.name == "faultless"
        if recording.name not in ("faulty", "faultless"):
            recording = self._varied(random, recording)
        elif random.random() < 0.4:  # more cold starts
            recording = recording.part(0, 5 * RATE)
        mic, played = recording.mic, recording.played
        level = max(active_level(mic + _hiss(random, len(mic))), 1e-3)
        if level < 0.004:  # next to no echo
            level = 10 ** random.uniform(-2.4, -1.1)
        if not faultless and random.random() < 0.3:
            mic = mic + _buzz(random, mic)
        if not faultless and random.random() < 0.2:
            mic = _tinny(random, mic)
        if random.random() < (0.2 if faultless else 0.7):
            mic = mic + level * self._background(random, len(mic))
        if not faultless and random.random() < 0.2:
            mic = _denoised(random, mic)
        elif not faultless and random.random() < 0.25:
            mic = _half_cancelled(random, mic)
        person, voiced, urgency = self._people(random, len(mic), -24 if faultless else -14)
        gain = min(10 ** random.uniform(-0.7, 0.5), 0.25 / level) if random.random() < 0.7 else 1
        person = np.float32(gain * level) * person
        mic = np.clip(gain * mic + person, -1, 1).astype(np.float32)
        return Lesson(mic, played, person, voiced, urgency)

    def _programme(self, random: Random, length: int) -> Samples:
        """Replies, talk, chimes or music, with pauses, and with the dips of a closed loop."""
        parts, kind = [np.zeros(random.integers(RATE), np.float32)], random.random()
        while sum(map(len, parts)) < length:
            if kind < 0.55:
                sound = _pick(random, self.sentences)
            else:
                sound = _excerpt(random, _pick(random, self.talk + self.music), 8 * RATE)
            sound = _chime(random) if random.random() < 0.08 else _sped(random, sound)
            parts.append(sound * (random.uniform(0.45, 0.7) / (np.abs(sound).max() + 1e-6)))
            parts.append(np.zeros(random.integers(3 * RATE) * (random.random() < 0.45)))
        gains = np.full(length // FRAME, min(10 ** random.uniform(-0.6, 0.4), 1.4))
        for at in random.integers(len(gains), size=random.poisson(1)):
            gains[at : at + random.integers(12, 80)] *= 0.3
        gains = np.interp(np.arange(length) / FRAME, np.arange(len(gains)), gains)
        return (np.concatenate(parts)[:length] * gains).astype(np.float32)

    def _varied(self, random: Random, real: Recording) -> Recording:
        start = int(random.integers(len(real.mic) // 2) * (random.random() < 0.6))
        both = _sped(random, np.stack((real.mic, real.played), axis=1)[start : start + 14 * RATE])
        mic, played = both.T
        mic = _coloured(random, mic) if random.random() < 0.7 else mic
        if random.random() < 0.25:
            mic = fftconvolve(mic, self._reverberation(random))[: len(mic)]
        if random.random() < 0.25:  # someone moves nearby
            course = np.interp(np.arange(len(mic)), np.arange(20) * RATE, random.normal(size=20))
            mic = mic + random.uniform(0.05, 0.5) * course * np.roll(mic, random.integers(3, 60))
        if random.random() < 0.15:  # a buffer is lost or repeated
            at = random.integers(len(mic))
            mic = np.append(mic[:at], np.roll(mic, random.integers(-FRAME, 3 * FRAME))[at:])
        early = int(random.integers(RATE // 8) * (random.random() < 0.5))
        played = np.clip(played[early:] * 10 ** random.uniform(-0.7, 0.4), -1, 1)
        if random.random() < 0.15:  # a wireless speaker
            mic = np.pad(mic, (random.integers(RATE // 6), 0))[: len(mic)]
        sounds = (sound.astype(np.float32) for sound in (mic, played))
        return Recording(real.name, *sounds).part(0, len(played))

    def _reverberation(self, random: Random) -> np.ndarray:
        room = _pick(random, self.rooms)[: RATE // 2]
        response = room / np.linalg.norm(room) * random.uniform(0.2, 1.5)
        response[0] += 1
        return response / np.linalg.norm(response)

    def _background(self, random: Random, length: int) -> np.ndarray:
        """For an echo at a level of 1."""
        sound = _coloured(random, random.standard_normal(length), tilt=random.uniform(0, 1))
        sound *= 10 ** random.uniform(-2.5, -0.7) / sound.std()
        if random.random() < 0.3:
            sound *= 1 + 0.8 * np.sin(np.arange(length) / RATE * random.uniform(0.5, 8))
        for _ in range(random.poisson(random.choice((2, 4, 10)))):
            noise = knock(random)
            if random.random() < 0.4:
                noise = _sped(random, _excerpt(random, _pick(random, self.noises), 2 * RATE))
                noise = noise / (active_level(noise + _hiss(random, len(noise))) * 2)
            at = random.integers(length)
            sound[at : at + len(noise)] += noise[: length - at] * 10 ** random.uniform(-1.2, 0.6)
        return sound

    def _people(self, random: Random, length: int, faintest_db: float) -> tuple[np.ndarray, ...]:
        person = np.zeros(length + 8 * RATE, np.float32)
        voiced, urgency = np.zeros((2, len(person) // FRAME), np.float32)
        at = random.integers(length // FRAME // 3) if random.random() < 0.85 else length
        while at < length // FRAME:
            level_db = random.triangular(faintest_db, 0, 12)
            sound = np.pad(self._utterance(random), (random.integers(FRAME), 0))
            sound = np.pad(sound, (0, -len(sound) % FRAME))
            power = sound.reshape(-1, FRAME).var(axis=1)
            heard = power > power.max() * 10**-2.5
            span, since = slice(at, at + len(power)), np.arange(len(power)) - heard.argmax()
            person[at * FRAME : span.stop * FRAME] = sound * 10 ** (level_db / 20)
            voiced[at : span.stop + _AFTERMATH] = -1
            voiced[span][heard & ((since < 15) | (power > power.max() / 50))] = 1
            haste = np.interp(since, (0, 3, 7, 20, 60), (0.2, 2.5, 3, 0.8, 0.4))
            urgency[span] = haste * np.clip(1 + level_db / -faintest_db / 1.3, 0.2, 1)
            at = span.stop + random.integers(60, 350)
        return person[:length], voiced[: length // FRAME], urgency[: length // FRAME]

    def _utterance(self, random: Random) -> Samples:
        """At a level of 1."""
        sources = _pick(random, [self.words] * 6 + [self.phrases] * 2 + [self.talk, self.sentences])
        sound = _excerpt(random, _pick(random, sources), int(random.uniform(1.2, 4) * RATE))
        sound = _sped(random, sound) + _hiss(random, 1)
        sound = trimmed(_coloured(random, sound) if random.random() < 0.6 else sound)
        if random.random() < 0.4:
            sound = fftconvolve(sound, self._reverberation(random))[: len(sound) + RATE // 5]
        if random.random() < 0.1 and len(sound) > RATE // 4:  # so that no voice is told by that
            sound = _denoised(random, sound)
        return (sound / active_level(sound)).astype(np.float32)


def _upset(random: Random, room: Room) -> None:
    """The volume is turned, headphones are pulled out, or the device is put somewhere else."""
    if room.echo_gain_db is None or random.random() < 0.6:
        room.echo_gain_db = (room.echo_gain_db or -6) + random.uniform(-9, 9)
    else:
        room.move(generated_response(random.integers(1000)))


def _pick(random: Random, choices: list):
    return choices[random.integers(len(choices))]


def _excerpt(random: Random, sound: Samples, length: int) -> Samples:
    """The louder of two, since recordings have long silences."""
    starts = random.integers(max(len(sound) - length, 0) + 1, size=2)
    return max((sound[start : start + length] for start in starts), key=np.std)


def _hiss(random: Random, length: int) -> Samples:
    return 1e-6 * random.standard_normal(length, np.float32)


def _sped(random: Random, sound: Samples) -> Samples:
    if random.random() < 0.25:
        return sound
    return soxr.resample(sound, round(RATE * 1.25 ** random.uniform(-1, 1), -2), RATE, "MQ")


def _coloured(random: Random, sound: np.ndarray, tilt: float = 0) -> Samples:
    """Through a random equaliser, with some bass cut as in any small speaker or microphone."""
    hertz = np.fft.rfftfreq(128, 1 / RATE) + 30
    gains_db = np.interp(np.log(hertz), np.linspace(4.5, 9, 8), random.normal(0, 4, 8))
    gains = 10 ** (gains_db / 20) / (1 + (10 ** random.uniform(1.3, 2.6) / hertz) ** 2)
    cepstrum = np.fft.irfft(np.log(gains * (hertz / 1000) ** -tilt))
    cepstrum[1:64] *= 2  # minimum phase, so that no echo comes before its sound
    cepstrum[65:] = 0
    taps = np.fft.irfft(np.exp(np.fft.rfft(cepstrum)))[:64]
    return np.convolve(sound.astype(np.float32), taps.astype(np.float32))[: len(sound)]


def _tinny(random: Random, echo: Samples) -> Samples:
    """As from a loudspeaker the size of a coin."""
    edges = random.uniform(300, 900), random.uniform(2500, 7500)
    left = sosfilt(butter(random.integers(2, 5), edges, "bandpass", fs=RATE, output="sos"), echo)
    return (left * min(echo.std() / (left.std() + 1e-12), 4)).astype(np.float32)


def _buzz(random: Random, echo: Samples) -> Samples:
    """What no linear filter predicts: overtones, a rattle, or a poor resampler's mirror images."""
    treble = np.diff(echo, 4, prepend=np.zeros(4, np.float32))
    mirrored = treble * np.cos(random.uniform(0.02, 0.6) * np.arange(len(echo)))
    rattle = np.maximum(np.abs(echo) - random.uniform(1, 4) * echo.std(), 0)
    made = _pick(random, [echo * np.abs(echo), echo**3, rattle, mirrored])
    if made is mirrored:
        return mirrored * random.uniform(0.02, 0.12)
    made = _coloured(random, made, tilt=-random.random())
    return made * (10 ** random.uniform(-1.7, -0.6) * echo.std() / (made.std() + 1e-12))


def _denoised(random: Random, sound: Samples) -> Samples:
    """As by a system's own noise suppression, which gives each band a gain that never rests."""
    *_, spectra = stft(sound.astype(np.float32), nperseg=2 * FRAME)
    power = uniform_filter(np.abs(spectra) ** 2, (random.integers(2, 12), random.integers(1, 6)))
    noise = np.percentile(power[:, ::4], random.uniform(20, 70), axis=1, keepdims=True)
    gains = np.maximum(power / (np.abs(power + 2 * noise) + 1e-20), random.uniform(0, 0.3))
    return istft(spectra * gains)[1][: len(sound)]


def _half_cancelled(random: Random, sound: Samples) -> Samples:
    """As by a device's own canceller, which leaves scraps of echo and knocks between silences."""
    *_, spectra = stft(sound.astype(np.float32), nperseg=2 * FRAME)

    def patches(bins: int) -> np.ndarray:
        size = bins, random.integers(4, 30)
        field = uniform_filter(random.standard_normal(spectra.shape, np.float32), size, mode="wrap")
        return field / field.std()

    gains_db = random.uniform(2, 8) * patches(random.integers(4, 30))
    gains_db += random.uniform(0, 8) * patches(len(spectra))
    turns = random.uniform(0, 2) * patches(random.integers(3, 20))
    spectra = spectra * 10 ** (np.minimum(gains_db, 6) / 20) * np.exp(1j * turns)
    power = uniform_filter(np.abs(spectra) ** 2, (random.integers(4, 60), random.integers(1, 5)))
    gate = np.percentile(power[:, ::4], random.uniform(30, 80))
    left = istft(spectra * np.maximum(power / (np.abs(power + gate) + 1e-20), 0.02))[1]
    return left[: len(sound)] * (sound.std() / (left.std() + 1e-12))


def _chime(random: Random) -> Samples:
    seconds = np.arange(int(random.uniform(0.15, 1) * RATE)) / RATE
    partials = random.uniform(400, 1200) * np.array([1, *random.uniform(1.2, 4, 2)])[:, None]
    strike = np.array([1, 0.3, 0.1]) @ np.sin(2 * np.pi * partials * seconds)
    strike *= np.minimum(200 * seconds, 1) * np.exp(-random.uniform(2, 10) * seconds)
    return np.tile(strike, random.integers(1, 4)).astype(np.float32)
