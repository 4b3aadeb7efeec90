"""Interrupting over real loudspeakers: Lyra's reflex beside WebRTC's AEC3 with Silero.

    python -m bench.audio.echo DATA_DIR [--split tune] [alone] [words] [recognition]

Every run starts cold. A person is added to the microphone's recording, at a level relative to it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pywebrtc_audio import EchoCanceller

from bench.audio.detectors import caught, delay_ms
from bench.audio.detectors_compared import Silero, holding
from bench.audio.loudspeakers import Recording, loudspeakers_alone
from bench.audio.scenes import active_level, trimmed
from bench.hearing.word_errors import error_rate
from lab.room import Split, index, read, scene_arguments, split_of, spoken_words
from lyra_voice.audio.recording import duck_times, listen
from lyra_voice.audio.reflex import Reflex
from lyra_voice.config import Config
from lyra_voice.core.sayable import Context
from lyra_voice.core.sound import FRAME, RATE, Frame, Samples, level_db
from lyra_voice.hearing.listener import Began, Listener

_WORD_SPACING = 4 * RATE
_RUNS = 6  # of each recording, with words in other places
_SENTENCES = 6  # over each recording


@dataclass(frozen=True)
class Heard:
    ducks: list[float]
    clean: Samples


def by_lyra(mic: Samples, played: Samples) -> Heard:
    outcome = listen(mic.reshape(-1, FRAME), played.reshape(-1, FRAME), Reflex())
    return Heard(outcome.ducks, outcome.clean)


def by_aec3(mic: Samples, played: Samples) -> Heard:
    canceller, gain_for = EchoCanceller(RATE), holding(Silero(0.5))
    frames = zip(mic.reshape(-1, FRAME), played.reshape(-1, FRAME), strict=True)
    clean = [canceller.process(*pair) for pair in frames]
    return Heard(duck_times(np.array([*map(gain_for, clean)])), np.concatenate(clean))


SYSTEMS = {"Lyra": by_lyra, "AEC3 + Silero": by_aec3}


def utterances_begun(recording: Recording) -> int:
    """Each would pause the reply, and could become a stop or a turn."""
    reflex, listener, begun = Reflex(), Listener(lambda _: 1.0), 0
    frames = recording.mic.reshape(-1, FRAME), recording.played.reshape(-1, FRAME)
    for mic, played in zip(*frames, strict=True):
        reflex.react(mic, played)
        frame = Frame(reflex.clean.copy(), played, reflex.echoing, reflex.voice)
        begun += listener.feed(frame).count(Began())
    return begun


def alone(data: Path, split: Split) -> None:
    recordings = loudspeakers_alone(data, split)
    for name, system in SYSTEMS.items():
        runs = [(each, system(each.mic, each.played)) for each in recordings]
        for kind, moving in (("still", False), ("moving", True)):
            ducks = [len(heard.ducks) for each, heard in runs if each.moving == moving]
            minutes = sum(each.minutes for each in recordings if each.moving == moving)
            print(f"{name}, {kind}: {sum(ducks) / minutes:.1f} false ducks a minute", end=" ")
            print(f"({sum(ducks)} in {60 * minutes:.0f} s of {len(ducks)} recordings)")
        removed = [level_db(each.mic) - level_db(heard.clean) for each, heard in runs]
        print(f"{name}: a median {np.median(removed):.1f} dB removed, of", np.round(removed))
    print(f"Lyra began to listen {sum(map(utterances_begun, recordings))} times")


def with_words(
    data: Path, split: Split, level_db: float
) -> Iterator[tuple[Recording, list[tuple[int, int]]]]:
    """And the first and last sample of each word. The first comes 1 to 5 s into the recording."""
    words = [trimmed(sound) for _, sound in spoken_words(data, split)]
    random = np.random.default_rng(0)
    for recording in loudspeakers_alone(data, split) * _RUNS:
        mic, spans = recording.mic.copy(), []
        level = active_level(mic) * 10 ** (level_db / 20)
        for start in range(RATE + random.integers(_WORD_SPACING), len(mic) - RATE, _WORD_SPACING):
            word = words[random.integers(len(words))]
            mic[start : start + len(word)] += word * (level / active_level(word))
            spans.append((start, start + len(word)))
        yield Recording(recording.name, np.clip(mic, -1, 1), recording.played), spans


def words(data: Path, split: Split) -> None:
    for level in (0, -10):
        for name, system in SYSTEMS.items():
            delays = []
            for recording, spans in with_words(data, split, level):
                ducks = system(recording.mic, recording.played).ducks
                delays += [delay_ms(ducks, *span) for span in spans]
            print(f"{name}, {len(delays)} words at {level} dB:", caught(np.array(delays)))


def recognition(data: Path, split: Split) -> None:
    """People who read or give commands over the loudspeaker, as loud as it, from 3 s in."""
    from lyra_voice.runtime.processes.model_workers import RecognitionOptions

    recogniser, _ = RecognitionOptions.of(Config()).load()
    sentences = [
        (row["text"], sound)
        for folder, key in (("speech", "speaker"), ("commands", "file"))
        for row in index(data / folder)
        if row["text"] and "synthetic" not in row["kind"] and split_of(row[key]) == split
        if len(sound := read(data / folder / row["file"])) < 7 * RATE
    ]
    said, texts = [], {name: [] for name in (*SYSTEMS, "No echo")}
    recordings = [each for each in loudspeakers_alone(data, split) if len(each.mic) > 10 * RATE]
    for number, recording in enumerate(recordings * _SENTENCES):
        text, sound = sentences[number % len(sentences)]
        span = slice(3 * RATE, 3 * RATE + len(sound))
        part = recording.part(0, span.stop + RATE // 4)
        person = np.zeros_like(part.mic)
        person[span] = sound * (active_level(recording.mic) / active_level(sound))
        mic = np.clip(part.mic + person, -1, 1)
        cleaned = [system(mic, part.played).clean for system in SYSTEMS.values()]
        said.append(text)
        for heard, clean in zip(texts.values(), (*cleaned, person), strict=True):
            heard.append(recogniser.transcribe(clean[span.start :], Context(), thorough=True).text)
    count = sum(len(text.split()) for text in said)
    for name, heard in texts.items():
        print(f"{name}: {error_rate(said, heard):.1%} word errors, of {count};", end=" ")
        print(f"{sum(map(_begin_alike, said, heard))} of {len(said)} first words right")


def _begin_alike(said: str, heard: str) -> bool:
    return re.findall(r"\w+", said.lower())[:1] == re.findall(r"\w+", heard.lower())[:1]


PARTS: dict[str, Callable[[Path, Split], None]] = {
    part.__name__: part for part in (alone, words, recognition)
}


def main() -> None:
    arguments = scene_arguments(__doc__, PARTS)
    for name in arguments.scenes or PARTS:
        PARTS[name](arguments.data, arguments.split)


if __name__ == "__main__":
    main()
