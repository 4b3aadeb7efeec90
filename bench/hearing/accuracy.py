"""Is quick hearing any deafer, or more easily fooled?

    python -m bench.hearing.accuracy DATA_DIR [--split tune] [SCENE ...]

Recordings go through the live listener, recogniser and language layer, without the daemon.
"""

import itertools
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from bench.audio.interruptions import PEOPLE, voice
from bench.hearing.recordings import SETS, commands
from bench.hearing.stock_transcripts import stock, stock_transcript
from bench.hearing.word_errors import NUMBER_WORDS, error_rate, plain
from lab.room import Split, index, read, scene_arguments, split_of
from lab.session import active, active_rms, framed
from lyra_voice import load_config
from lyra_voice.adapters.machine import processor
from lyra_voice.config import Config
from lyra_voice.core.meaning import Naming
from lyra_voice.core.sound import FRAME, RATE, Samples, level_db
from lyra_voice.hearing.listener import Words
from lyra_voice.hearing.recogniser import Transcript
from lyra_voice.hearing.wake import WakeWord
from lyra_voice.language.understanding import Understander
from lyra_voice.learning.loop import Loop
from lyra_voice.learning.passages import Context, passages
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.recognition.rescoring import rescored
from lyra_voice.runtime.recognition.sayable import sayable
from lyra_voice.runtime.tools.transcribe import Transcriber
from lyra_voice.skills import BUILT_IN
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
_ONE_THREAD = "hearing.threads=1"
_DEVICES = (
    "hearing.words=bed light, standing light, basement light, kitchen lights, sliding door, "
    "front door, garage door, office curtains, outdoor humidity, EcoBee, party time"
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
        return [words.text for words in self.words(sound, *settings)]

    def words(self, sound: Samples, *settings: str) -> list[Words]:
        sound = np.pad(sound, (RATE // 2, 2 * RATE))
        sound += _HISS * self.random.standard_normal(len(sound), np.float32)
        return list(_transcriber(*settings).turns(framed(sound)))


@cache
def _transcriber(*settings: str) -> Transcriber:
    return Transcriber(load_config(None, settings))


@cache
def _heard(name: str, data: Path, split: Split) -> list[list[Words]]:
    trials = Trials(data, split)
    return [trials.words(sound, _ONE_THREAD) for _, sound in SETS[name](data, split)]


def _text(turns: Sequence[Words | Transcript]) -> str:
    return " ".join(turn.text for turn in turns)


def rightness(truth: str, text: str) -> float:
    """Wholly with no error, and not at all from 40% on."""
    return max(1 - 2.5 * error_rate([truth], [text]), 0)


def _word_errors(name: str) -> Callable[[Trials], Iterator[str]]:
    def scene(trials: Trials) -> Iterator[str]:
        truths, sounds = zip(*SETS[name](trials.data, trials.split), strict=True)
        mine = error_rate(truths, list(map(_text, _heard(name, trials.data, trials.split))))
        theirs = error_rate(truths, list(map(stock_transcript, sounds)))
        yield f"{name} ({len(sounds)}): {mine:.1%} word errors, stock {theirs:.1%}"

    return scene


def cost(trials: Trials) -> Iterator[str]:
    sounds = [sound for _, sound in commands(trials.data, trials.split)[::8]]

    def seconds(hear: Callable[[Samples], object]) -> float:
        hear(sounds[0])  # loading is not timed
        began = time.process_time()
        for sound in sounds:
            hear(sound)
        return (time.process_time() - began) / len(sounds)

    ours, theirs = seconds(lambda s: trials.turns(s, _ONE_THREAD)), seconds(stock().transcribe)
    yield f"{len(sounds)} commands: {ours:.2f} s of processor time each, stock {theirs:.2f} s"


def confidence(trials: Trials) -> Iterator[str]:
    cases = [
        (turns[0].confidence, rightness(truth, turns[0].text))
        for name, load in SETS.items()
        for (truth, _), turns in zip(
            load(trials.data, trials.split), _heard(name, trials.data, trials.split), strict=True
        )
        if len(turns) == 1
    ]
    chance, right = np.transpose(cases)
    brier = np.mean((chance - right) ** 2)
    yield f"{len(cases)} transcripts: Brier score {brier:.3f}, a constant's {right.var():.3f}"


def habits(trials: Trials) -> Iterator[str]:
    """The language model has read a household's 1,000 turns, and rescores the same guesses."""
    tune, report = ([text for text, _ in commands(trials.data, s)] for s in ("tune", "report"))
    others, told = report if trials.split == "tune" else tune, sayable(Config())
    for history, lines in (("other commands", others), ("these and others", tune + report)):
        loop = Loop()
        for passage in passages(random.Random(0).choices(lines, k=1000), Context.TURN):
            loop.read(passage)
        for name in ("commands", "far", "readings", "accents"):
            truths = [text for text, _ in SETS[name](trials.data, trials.split)]
            heard = _heard(name, trials.data, trials.split)
            guesses = ([Transcript(w.text, 1, w.runners_up) for w in turns] for turns in heard)
            after = [_text([rescored(g, loop.model, told) for g in turns]) for turns in guesses]
            rates = error_rate(truths, list(map(_text, heard))), error_rate(truths, after)
            yield "{}, after {}: from {:.1%} to {:.1%}".format(name, history, *rates)


def listed(trials: Trials) -> Iterator[str]:
    """The household has put the names of its devices in `hearing.words`."""
    for name in ("commands", "far"):
        truths, sounds = zip(*SETS[name](trials.data, trials.split), strict=True)
        heard = [" ".join(trials.turns(sound, _ONE_THREAD, _DEVICES)) for sound in sounds]
        yield f"{name}, with the devices listed: {error_rate(truths, heard):.1%} word errors"


def whisper(trials: Trials) -> Iterator[str]:
    truths, sounds = zip(*commands(trials.data, trials.split), strict=True)
    heard = [" ".join(trials.turns(s, _ONE_THREAD, "hearing.model=base")) for s in sounds]
    yield f"{len(sounds)} commands with Whisper base: {error_rate(truths, heard):.1%} word errors"


def noises(trials: Trials) -> Iterator[str]:
    heard = [trials.turns(sound, _ONE_THREAD) for _, sound in trials.recordings("noise")]
    imagined = [turns for turns in heard if turns]
    yield f"{len(heard)} noises: words in {len(imagined)} {imagined}"


def halves(trials: Trials) -> Iterator[str]:
    """Each command that holds a number is cut off at three places."""
    understander, count, invented = _understander("lyra"), 0, 0
    for text, sound in commands(trials.data, trials.split):
        first, last = active(sound)[[0, -1]]
        for share in (0.45, 0.6, 0.75) if re.search(r"\d", text) else ():
            count += 1
            half = sound[: round(first + share * (last - first)) * FRAME]
            for turn in trials.turns(half, _ONE_THREAD):
                meant = understander.understand(turn)
                numbers = set(plain(turn).split()) & NUMBER_WORDS
                if meant.intent and not meant.unfinished and numbers - set(plain(text).split()):
                    invented += 1
                    print(f"    {text}: {turn}")
    yield f"{count} commands cut off: {invented} read as a request with a number that was not said"


def levels(trials: Trials) -> Iterator[str]:
    some = commands(trials.data, trials.split)[::2]
    for decibels in (-50, -25, -3):
        gains = [np.float32(10 ** (decibels / 20) / active_rms(sound)) for _, sound in some]
        sounds = [
            np.clip(gain * sound, -1, 1) for gain, (_, sound) in zip(gains, some, strict=True)
        ]
        heard = [" ".join(trials.turns(sound, _ONE_THREAD)) for sound in sounds]
        errors = error_rate([text for text, _ in some], heard)
        yield f"{len(some)} commands at {decibels} dB: {errors:.1%} word errors"


def pauses(trials: Trials) -> Iterator[str]:
    cut_off = count = 0
    for line, who in zip(HESITANT, itertools.cycle(PEOPLE[trials.split])):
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


@cache
def _understander(name):
    return Understander(Config(attention={"name": name}), load_locale("en"), BUILT_IN)


SCENES = {name: _word_errors(name) for name in SETS} | {
    scene.__name__: scene
    for scene in (
        *(confidence, habits, cost, noises, halves, pauses, names, false_wakes),
        *(levels, wake_words, listed, whisper),
    )
}


def main() -> None:
    arguments = scene_arguments(__doc__, SCENES)
    print(processor())
    for name in arguments.scenes or SCENES:
        for line in SCENES[name](Trials(arguments.data, arguments.split)):
            print(line, flush=True)


if __name__ == "__main__":
    main()
