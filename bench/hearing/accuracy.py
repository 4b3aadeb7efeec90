"""Is quick hearing any deafer, or more easily fooled?

    python -m bench.hearing.accuracy DATA_DIR [--split tune] [SCENE ...]

Recordings go through the live listener, recogniser and language layer, without the daemon.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from bench.audio.interruptions import PEOPLE, voice
from bench.hearing.plain_pipeline import PlainPipeline
from bench.hearing.word_errors import error_rate
from lab.room import Split, index, measured_responses, read, scene_arguments, split_of
from lab.session import active_rms, framed
from lyra_voice import load_config
from lyra_voice.adapters.machine import processor
from lyra_voice.core.meaning import Naming
from lyra_voice.core.sound import RATE, Samples, level_db
from lyra_voice.hearing.wake import WakeWord
from lyra_voice.language.understanding import Understander
from lyra_voice.runtime.tools.transcribe import Transcriber
from lyra_voice.speaking.clip import Order

# Model-written. The bar marks a pause before which the request is not whole.
HESITANT = (
    "Lyra, set a timer for | twelve minutes.",
    "Lyra, set a | timer for an hour.",
    "Lyra, set a timer for twenty | five minutes.",
    "Lyra, set a timer for ten | minutes.",
    "Lyra, | what day is it?",
    "Lyra, what time | is it?",
    "Lyra, what's the | date today?",
    "Lyra, what time is it in | Tokyo?",
    "Lyra, could you | cancel the timer?",
    "Lyra, cancel | the pasta timer.",
    "Lyra, how much time | is left on my timer?",
    "Lyra, wake me up at | half past six.",
    "Lyra, set an alarm | for seven in the morning.",
    "Lyra, remind me to | water the plants at noon.",
    "Lyra, remind me to call | the dentist tomorrow morning.",
    "Lyra, add butter and | eggs to the shopping list.",
    "Lyra, put tomatoes on | the shopping list.",
    "Lyra, what's nineteen times | four?",
    "Lyra, how many grams | are in an ounce?",
    "Lyra, remember that the bicycle | is in the shed.",
    "Lyra, turn off the | bedroom light.",
    "Lyra, set a timer and, um, | make it nine minutes.",
)
_PAUSE = 0.6
_HISS = 10 ** (-70 / 20)


class Trials:
    def __init__(self, data: Path, split: Split) -> None:
        self.data, self.split = data, split
        self.random = np.random.default_rng(3)

    def recordings(self, folder: str, *kinds: str) -> list[tuple[dict[str, str], Samples]]:
        rows = [row for row in index(self.data / folder) if split_of(row["file"]) == self.split]
        rows = [row for row in rows if not kinds or row["kind"] in kinds]
        return [(row, read(self.data / folder / row["file"])) for row in rows]

    def turns(self, sound: Samples, *settings: str) -> list[str]:
        sound = np.pad(sound, (RATE // 2, 2 * RATE))
        sound += _HISS * self.random.standard_normal(len(sound), np.float32)
        return [words.text for words in _transcriber(*settings).turns(framed(sound))]


@cache
def _transcriber(*settings: str) -> Transcriber:
    return Transcriber(load_config(None, settings))


def _conditions(trials: Trials) -> dict[str, Callable[[Samples], Samples]]:
    noises = itertools.cycle(sound for _, sound in trials.recordings("noise"))
    rooms = itertools.cycle(measured_responses(trials.data, trials.split).values())

    def in_noise(sound: Samples) -> Samples:
        noise = np.resize(next(noises), len(sound))
        return sound + noise * np.float32(0.316 * active_rms(sound) / active_rms(noise))

    def in_a_room(sound: Samples) -> Samples:
        response, size = next(rooms), len(sound) + RATE // 2
        spectrum = np.fft.rfft(sound, 2 * size) * np.fft.rfft(response, 2 * size)
        heard = np.fft.irfft(spectrum)[:size].astype(np.float32)
        return heard * np.float32(0.02 / active_rms(heard))

    return {"clean": lambda sound: sound, "noise 10 dB down": in_noise, "in rooms": in_a_room}


def _word_errors(trials: Trials, recordings: list, what: str) -> Iterator[str]:
    stock = PlainPipeline()
    for condition, apply in _conditions(trials).items():
        some = recordings if condition == "clean" else recordings[::2]
        truths, sounds = [row["text"] for row, _ in some], [apply(sound) for _, sound in some]
        ours = [" ".join(trials.turns(sound, "attention.mode=open")) for sound in sounds]
        mine, theirs = (
            error_rate(truths, ours),
            error_rate(truths, list(map(stock.transcribe, sounds))),
        )
        yield f"{len(some)} {what}, {condition}: {mine:.1%} word errors, stock {theirs:.1%}"


def _commands(trials: Trials) -> list:
    return trials.recordings("commands", "human", "synthetic")


def commands(trials: Trials) -> Iterator[str]:
    return _word_errors(trials, _commands(trials), "commands")


def reading(trials: Trials) -> Iterator[str]:
    return _word_errors(trials, trials.recordings("speech", "read"), "readings")


def levels(trials: Trials) -> Iterator[str]:
    some = _commands(trials)[::2]
    for decibels in (-50, -25, -3):
        gains = [np.float32(10 ** (decibels / 20) / active_rms(sound)) for _, sound in some]
        sounds = [
            np.clip(gain * sound, -1, 1) for gain, (_, sound) in zip(gains, some, strict=True)
        ]
        heard = [" ".join(trials.turns(sound, "attention.mode=open")) for sound in sounds]
        errors = error_rate([row["text"] for row, _ in some], heard)
        yield f"{len(some)} commands at {decibels} dB: {errors:.1%} word errors"


def pauses(trials: Trials) -> Iterator[str]:
    cut_off = count = 0
    for line, who in itertools.product(HESITANT, PEOPLE[trials.split]):
        before, after = line.split(" | ")
        whole = voice(who).synthesise(Order(f"{before} {after}", 1.0))
        at = whole.word_ends[len(before.split()) - 1]
        apart = (voice(who).synthesise(Order(part, 1.0)).samples for part in (before, after))
        for first, second in ((whole.samples[:at], whole.samples[at:]), apart):
            end = max(n for n, frame in enumerate(framed(first), 1) if level_db(frame) > -40)
            opening = np.pad(framed(first)[:end].ravel(), (0, int(_PAUSE * RATE)))
            turns = trials.turns(0.3 * np.concatenate((opening, second)))
            count, cut_off = count + 1, cut_off + (len(turns) > 1)
            if len(turns) > 1:
                print("    cut off:", turns)
    yield f"a {_PAUSE} s pause in an unfinished request: {cut_off} of {count} cut off"


def names(trials: Trials) -> Iterator[str]:
    calls = trials.recordings("wake")
    for name in sorted({row["label"] for row, _ in calls}):
        own = [sound for row, sound in calls if row["label"] == name]
        caught = 0
        for sound in own:
            turns = trials.turns(sound, f"attention.name={name}")
            caught += _calls(name, turns)
            if not _calls(name, turns):
                print("    missed:", turns)
        yield f'"{name}" as the name: {caught} of {len(own)} caught'
        _transcriber.cache_clear()


def false_wakes(trials: Trials) -> Iterator[str]:
    """The recordings are dealt out among the names, since each name needs a pass of its own."""
    speech, candidates = trials.recordings("speech"), ("lyra", "jarvis", "computer", "alexa")
    woken = 0
    for number, name in enumerate(candidates):
        for _, sound in speech[number :: len(candidates)]:
            if _calls(name, turns := trials.turns(sound, f"attention.name={name}")):
                woken += 1
                print("    woken:", turns)
        _transcriber.cache_clear()
    yield f"{len(speech)} readings and meetings: {woken} false wakes by name"


def wake_words(trials: Trials) -> Iterator[str]:
    def spotted(sound: Samples) -> bool:
        spotter = WakeWord("alexa")
        return any(spotter.heard_in(frame) for frame in framed(np.pad(sound, RATE)))

    own = [spotted(sound) for row, sound in trials.recordings("wake") if row["label"] == "alexa"]
    others = [spotted(sound) for _, sound in trials.recordings("speech")]
    yield f'"alexa" as a wake word: {sum(own)} of {len(own)} caught'
    yield f"{len(others)} readings and meetings: {sum(others)} false wakes by wake word"


def _calls(name: str, turns: list[str]) -> bool:
    return any(_understander(name).understand(text).naming is Naming.CALLED for text in turns)


_understander = cache(Understander)
SCENES = {
    scene.__name__: scene
    for scene in (commands, reading, levels, pauses, names, false_wakes, wake_words)
}


def main() -> None:
    arguments = scene_arguments(__doc__, SCENES)
    print(processor())
    for name in arguments.scenes or SCENES:
        for line in SCENES[name](Trials(arguments.data, arguments.split)):
            print(line, flush=True)


if __name__ == "__main__":
    main()
