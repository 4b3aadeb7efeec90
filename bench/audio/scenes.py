"""Seeded conversations: what Lyra says, in which room, and when a person cuts in."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import soxr

from lab.device_faults import Faults
from lab.room import Room, Split, measured_responses, split_of
from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, RATE, Samples

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
SENTENCES = """\
Okay.
Timer set for five minutes.
It's a quarter past seven in the evening.
Today is Thursday the twelfth of March.
Did you say fifteen or fifty?
Your pasta timer has three minutes and twenty seconds left.
I've added eggs, butter and brown sugar to your shopping list.
Sorry, I didn't catch that.
You can say stop at any time, and I will be quiet.
My name is Lyra, and I work without the internet.
The kitchen lights are off, but the hallway is still on.
Tomorrow will be cloudy, with showers in the afternoon and a high of sixteen degrees.
Your alarm will ring at six thirty on weekdays.
A cup holds about two hundred and forty millilitres.
While you were away, the laundry timer rang for five minutes.
Shall I cancel both of them?
First heat the oven, then chop the onions and fry them gently until they are soft.
There are four things on your list: call the dentist, pay the rent, water the plants and pack.
Good morning!
I'm not sure, but I think the answer is sixty four.
The front door has been unlocked since noon.
Which one do you mean?
Light from the sun takes a little over eight minutes to reach us.
I'll remind you to take the bins out at nine tonight.
That's done.
Twelve times thirteen is one hundred and fifty six.
The next train leaves from platform two, and should arrive just before midnight.
Would you like me to go on?
It is twenty one degrees in the bedroom, and slightly cooler downstairs.
No timers are running at the moment.
Whales sing to each other across hundreds of miles of open ocean.
Please choose a shorter name for that switch.
You asked me to mention the parcel when you got home.
Yes, the heating is on.
Fold the flour through the mixture, pour it into a tin, and bake for half an hour.
I couldn't reach the music player, so nothing has changed.
The meeting was moved from Tuesday morning to Friday at three.
Sleep well, and see you tomorrow.
Six ounces is roughly a hundred and seventy grams.
Remember that the shops close early on Sunday.
""".splitlines()

_SPEAKING_SECONDS = 60
_WORD_SPACING = 3 * FRAMES_PER_SECOND

Detector = Callable[[Samples, Samples], float]
"""(microphone frame, played frame) to the gain for the next frame."""


@dataclass(frozen=True)
class Scene:
    """One run from a cold start, so that each holds a first reply."""

    voice: Samples  # frames of what Lyra would play at full volume
    replying: np.ndarray  # for each frame
    response: Samples
    acoustics: dict[str, float]
    faults: Faults | None = None
    person: Samples | None = None
    words: list[tuple[int, int]] = field(default_factory=list)  # first and last sample

    def room(self) -> Room:
        return Room(self.response, faults=self.faults, **self.acoustics)

    def play(self, detector: Detector) -> np.ndarray:
        """The gain decided in each frame. It ramps in over the next, and so changes the echo."""
        room = self.room()
        ramp = np.arange(1, FRAME + 1, dtype=np.float32) / FRAME
        gains = np.ones(len(self.voice))
        before = gain = 1.0
        for at, frame in enumerate(self.voice):
            played = frame * (before + (gain - before) * ramp)
            mic = room.hear(played, None if self.person is None else self.person[at])
            before, gain = gain, detector(mic, played)
            gains[at] = gain
        return gains


def synthesise(split: Split) -> list[list[Samples]]:
    """For each voice, the sentences on one side of the split."""
    import onnxruntime
    from piper import PiperVoice

    from lyra_voice.adapters.models import ensure_voice

    onnxruntime.set_seed(0)
    voices = []
    for name in VOICES:
        piper = PiperVoice.load(ensure_voice(name))
        sentences = []
        for text in SENTENCES:
            if split_of(text) == split:
                sound = np.concatenate([part.audio_float_array for part in piper.synthesize(text)])
                sentences.append(0.6 * soxr.resample(sound, piper.config.sample_rate, RATE))
        voices.append(sentences)
    return voices


def own_voice_scenes(
    data: Path, split: Split, voices: list[list[Samples]], count: int
) -> list[Scene]:
    """Each has a minute of replies, of one to three sentences, with silences between them."""
    responses = list(measured_responses(data, split).values())
    scenes = []
    for seed in range(count):
        random = np.random.default_rng([seed, split == "report"])
        sentences = voices[seed % 3 == 2]
        parts, replying = [np.zeros(RATE, np.float32)], [False] * FRAMES_PER_SECOND
        while sum(replying) < _SPEAKING_SECONDS * FRAMES_PER_SECOND:
            chosen = random.choice(len(sentences), random.integers(1, 4), replace=False)
            reply = np.concatenate([sentences[choice] for choice in chosen])
            frames, pause = len(reply) // FRAME, int(random.integers(80, 250))
            parts += [reply[: frames * FRAME], np.zeros(pause * FRAME, np.float32)]
            replying += [True] * frames + [False] * pause
        acoustics = {
            "delay_ms": random.uniform(20, 150),
            "drift_ppm": random.uniform(-100, 100),
            "clipping": random.uniform(0.5, 2),
            "noise_db": random.uniform(-70, -60),
            "echo_gain_db": random.uniform(-12, 0),
            "seed": seed,
        }
        voice = np.concatenate(parts).reshape(-1, FRAME)
        response = responses[5 * seed % len(responses)]  # neighbours in the index are alike
        scenes.append(Scene(voice, np.array(replying), response, acoustics))
    return scenes


def on_a_real_device(scene: Scene, *, moving: bool) -> Scene:
    random = np.random.default_rng([int(scene.acoustics["seed"]), moving])
    acoustics = scene.acoustics | {"noise_db": random.uniform(-70, -50)}
    return replace(scene, acoustics=acoustics, faults=Faults.drawn(random, moving=moving))


def interrupted(scene: Scene, words: list[Samples], level_db: float) -> Scene:
    """The scene with a word every few seconds of reply, at `level_db` relative to the echo."""
    room = scene.room()
    echo = np.concatenate([room.hear(frame) for frame in scene.voice[: 20 * FRAMES_PER_SECOND]])
    level = active_level(echo) * 10 ** (level_db / 20)
    random = np.random.default_rng(int(scene.acoustics["seed"]))
    person = np.zeros(scene.voice.size, np.float32)
    spans = []
    at = FRAMES_PER_SECOND + int(random.integers(50, _WORD_SPACING))
    while at < len(scene.voice) - FRAMES_PER_SECOND:
        if not scene.replying[at - 20 : at + 50].all():
            at += 10
            continue
        word = trimmed(words[random.integers(len(words))])
        start = at * FRAME + int(random.integers(FRAME))
        person[start : start + len(word)] = word * (level / active_level(word))
        spans.append((start, start + len(word)))
        at += _WORD_SPACING + int(random.integers(FRAMES_PER_SECOND))
    return replace(scene, person=person.reshape(-1, FRAME), words=spans)


def active_level(sound: Samples) -> float:
    """RMS over the frames within 25 dB of the loudest."""
    power = _frame_power(sound)
    return float(np.sqrt(power[power > power.max() * 10**-2.5].mean()))


def trimmed(word: Samples) -> Samples:
    """From the onset, the first frame within 25 dB of the loudest and clear of the recording's
    own noise, to the last such frame. Nothing before the onset is left to give the word away."""
    power = _frame_power(word)
    noise = min(4 * np.percentile(power, 20), power.max() / 10)
    loud = np.flatnonzero(power > max(power.max() * 10**-2.5, noise))
    cut = word[loud[0] * FRAME : (loud[-1] + 1) * FRAME]
    from_edge = np.minimum(np.arange(len(cut)), np.arange(len(cut))[::-1])
    return (cut * np.minimum(from_edge / 80, 1)).astype(np.float32)  # a click would be a cue


def _frame_power(sound: Samples) -> np.ndarray:
    return sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME).var(axis=1)
