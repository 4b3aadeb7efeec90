"""Echo removed from real recordings of laptops, by Lyra and by WebRTC's AEC3.

    python -m bench.audio.echo DATA_DIR

Each recording starts cold. Nothing marks where the person talks, so with double talk "removed"
mixes echo that was rightly removed with a voice that was wrongly removed. To tell them apart, words
are also added to the recording of the loudspeaker alone, where the truth is known.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from faster_whisper.vad import get_vad_model
from pywebrtc_audio import EchoCanceller

from bench.audio.detectors import duck_onsets
from bench.audio.scenes import active_level, trimmed
from lab.room import index, read, spoken_words
from lyra_voice.audio.reflex import Reflex
from lyra_voice.core.sound import FRAME, RATE, Samples, level_db

_SETTLED = 4 * RATE


@dataclass(frozen=True)
class Cancelled:
    clean: Samples
    gains: np.ndarray
    voice: np.ndarray
    reflex: Reflex


def by_lyra(mic: Samples, played: Samples) -> Cancelled:
    reflex = Reflex()
    clean, gains, voice = [], [], []
    for frames in zip(mic.reshape(-1, FRAME), played.reshape(-1, FRAME), strict=True):
        gains.append(reflex.react(*frames))
        reflex.adapt()
        clean.append(reflex.clean)
        voice.append(reflex.voice)
    on_time = np.roll(np.concatenate(clean), -FRAME)
    return Cancelled(on_time, np.array(gains), np.array(voice), reflex)


def by_aec3(mic: Samples, played: Samples) -> Samples:
    canceller = EchoCanceller(RATE)
    frames = zip(mic.reshape(-1, FRAME), played.reshape(-1, FRAME), strict=True)
    return np.concatenate([canceller.process(*pair) for pair in frames])


def removed(mic: Samples, clean: Samples) -> str:
    whole, settled = (level_db(mic[at:]) - level_db(clean[at:]) for at in (0, _SETTLED))
    return f"{whole:.1f} / {settled:.1f}"


def speech_seconds(sound: Samples) -> float:
    """How much of it Silero takes for speech."""
    probabilities = get_vad_model()(sound[: len(sound) // 512 * 512].copy())
    return np.count_nonzero(probabilities > 0.5) * 512 / RATE


def report_alone(mic: Samples, played: Samples, words: list[Samples]) -> None:
    lyra = by_lyra(mic, played)
    print(
        f"\nLoudspeaker alone: {len(duck_onsets(lyra.gains))} false ducks, "
        f"{lyra.voice.sum()} frames of voice. Silero hears speech for {speech_seconds(mic):.2f} s "
        f"in the microphone, {speech_seconds(lyra.clean):.2f} s after Lyra and "
        f"{speech_seconds(by_aec3(mic, played)):.2f} s after AEC3."
    )
    level = active_level(mic)
    talking = np.flatnonzero(np.abs(mic[_SETTLED:-RATE]) > level) + _SETTLED
    for level_of_word in (0, -10):
        lost: dict[str, list[float]] = {"Lyra": [], "AEC3": []}
        ducked = 0
        for word, start in zip(words, talking[:: len(talking) // len(words)], strict=False):
            word = word * (level / active_level(word) * 10 ** (level_of_word / 20))
            span = slice(start, start + len(word))
            both = mic.copy()
            both[span] += word
            lyra = by_lyra(both, played)
            onsets = (duck_onsets(lyra.gains) + 1) * FRAME
            ducked += bool(((onsets > span.start) & (onsets <= span.stop)).any())
            for name, clean in (("Lyra", lyra.clean), ("AEC3", by_aec3(both, played))):
                lost[name].append(level_db(word) - level_db(clean[span]))
        medians = ", ".join(f"{name} {np.median(losses):.1f} dB" for name, losses in lost.items())
        print(
            f"A word added at {level_of_word} dB: Lyra ducks for {ducked} of {len(words)}. "
            f"The word loses, at the median: {medians}."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds echo/ and words/, each with an index.tsv")
    data = parser.parse_args().data

    print("dB removed: over the whole recording / after its first 4 s\n")
    print("| recording | Lyra | AEC3 | delay found, ms |\n|---|---|---|---|")
    alone = []
    for pair, label in {row["pair"]: row["label"] for row in index(data / "echo")}.items():
        mic, played = (read(data / "echo" / f"{pair}_{side}.flac") for side in ("mic", "ref"))
        length = min(len(mic), len(played)) // FRAME * FRAME
        mic, played = mic[:length], played[:length]
        lyra = by_lyra(mic, played)
        cells = removed(mic, lyra.clean), removed(mic, by_aec3(mic, played))
        print(f"| {pair} | {' | '.join(cells)} | {lyra.reflex.delay_ms:.0f} |", flush=True)
        if label == "farend_singletalk":
            alone.append((mic, played))
    words = [trimmed(sound) for _, sound in spoken_words(data, "report")[::20]]
    for mic, played in alone:
        report_alone(mic, played, words)


if __name__ == "__main__":
    main()
