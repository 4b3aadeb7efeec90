"""Are uncommon words heard better after `lyra learn`, and is anything else heard worse?

    python -m bench.learning.names DATA_DIR [--split tune] [SCENE ...]

Sound goes through the live hearing path once. Each transcript is kept as it was before learned
words were put in, which is what a Lyra that has learned nothing hears, and as it was after.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from bench.audio.interruptions import PEOPLE, voice
from bench.hearing.accuracy import Trials
from bench.hearing.word_errors import error_rate
from lab.room import measured_responses
from lab.session import active_rms, framed
from lyra_voice import load_config
from lyra_voice.core.sound import RATE, Samples
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.recognition.respelling import Respelling
from lyra_voice.runtime.tools.transcribe import Transcriber
from lyra_voice.speaking.clip import Order

# Model-written. The limits in `learning/spelling.py` were set on the first lists only.
NAMES = {
    "tune": "Aoife Tadhg Ximena Oluwaseun Przemek Anjali Gwendolyn Thaddeus Kwame Ingeborg "
    "Bartholomew Yevgenia Rhiannon Dagmar Chidi Leocadia Farrukh Marisol Eamon Zsofia",
    "report": "Siobhan Niamh Saoirse Joaquin Okafor Priyanka Wojciech Anneliese Tomasz Cillian "
    "Ngozi Mehmet Isolde Leopoldo Xiomara Bronwyn Dashiell Keziah Torvald Yasmeen",
}
THINGS = {
    "tune": "harissa freekeh pecorino kohlrabi furikake mascarpone tamarind bulgur labneh "
    "radicchio sumac tempeh chorizo galangal manchego dukkah ricotta yuzu pancetta farro",
    "report": "gochujang halloumi zaatar rooibos orecchiette tzatziki asafoetida kombucha edamame "
    "celeriac gnocchi paneer sriracha tahini kefir amaranth guanciale daikon burrata jicama",
}
_ABOUT_A_NAME = (
    "Lyra, remind me to call {} tomorrow.",
    "Lyra, remember that {} has the spare key.",
    "Lyra, when is the dinner with {}?",
)
_ABOUT_A_THING = (
    "Lyra, add {} to the shopping list.",
    "Lyra, remind me to buy {} on Friday.",
    "Lyra, we need more {}.",
)


class Ear:
    def __init__(self, state: Path) -> None:
        self.passes = self.second_passes = 0
        self.seconds = self.respelling_seconds = 0.0
        self._before: dict[str, str] = {}
        respell = Respelling.respelled

        def watched(respelling, text, confidence, ask_again):
            def counted(words):
                self.second_passes += 1
                return ask_again(words)

            began = time.process_time()
            after = respell(respelling, text, confidence, counted)
            self.respelling_seconds += time.process_time() - began
            self.passes += 1
            self._before[after] = text
            return after

        Respelling.respelled = watched
        self.transcriber = Transcriber(load_config(None, ["hearing.threads=1"]), state)

    def hear(self, sound: Samples) -> tuple[str, str]:
        """Before learning, and after."""
        began = time.process_time()
        sound = np.pad(sound, (RATE // 2, 2 * RATE))
        turns = [words.text for words in self.transcriber.turns(framed(sound))]
        self.seconds += time.process_time() - began
        return " ".join(self._before.get(text, text) for text in turns), " ".join(turns)

    def cost(self) -> str:
        line = (
            f"    asked again in {self.second_passes} of {self.passes} passes; learned words took "
            f"{self.respelling_seconds:.1f} of {self.seconds:.1f} s of CPU"
        )
        self.passes = self.second_passes = 0
        self.seconds = self.respelling_seconds = 0.0
        return line


def _in_a_room(sound: Samples, response: Samples) -> Samples:
    size = len(sound) + RATE // 2
    spectrum = np.fft.rfft(sound, 2 * size) * np.fft.rfft(response, 2 * size)
    heard = np.fft.irfft(spectrum)[:size].astype(np.float32)
    return heard * np.float32(0.02 / active_rms(heard))


def uncommon_words(ear: Ear, trials: Trials) -> None:
    rooms = itertools.cycle(measured_responses(trials.data, trials.split).values())
    cases = [(name, _ABOUT_A_NAME) for name in NAMES[trials.split].split()]
    cases += [(thing, _ABOUT_A_THING) for thing in THINGS[trials.split].split()]
    missed, count = np.zeros(2, int), 0
    people = PEOPLE[trials.split]
    for turn in range(len(people)):  # each round says every word once, and the voices take turns
        for number, (word, sentences) in enumerate(cases):
            who = people[(number + turn) % len(people)]
            sentence = sentences[(number // len(people) + turn) % len(sentences)].format(word)
            sound = _in_a_room(voice(who).synthesise(Order(sentence, 1.0)).samples, next(rooms))
            heard = ear.hear(sound)
            wrong = [word.lower() not in load_locale("en").plain_words(text) for text in heard]
            missed, count = missed + wrong, count + 1
            if wrong[1]:
                print(f"    {word}: {heard[1]}")
        print(
            f"{len(cases)} words said {count} times: {missed[0]} missed before, {missed[1]} after"
        )
        print(ear.cost(), flush=True)


def other_speech(ear: Ear, trials: Trials) -> None:
    for what, recordings in (
        ("commands", trials.recordings("commands", "human", "synthetic")),
        ("readings", trials.recordings("speech", "read")[::2]),
    ):
        truths, heard = [row["text"] for row, _ in recordings], [ear.hear(s) for _, s in recordings]
        before, after = (error_rate(truths, list(texts)) for texts in zip(*heard, strict=True))
        for one, other in heard:
            if one != other:
                print(f"    {one} -> {other}")
        print(f"{len(truths)} {what}: {before:.1%} word errors before, {after:.1%} after")
        print(ear.cost(), flush=True)


def noise(ear: Ear, trials: Trials) -> None:
    heard = [ear.hear(sound[: 10 * RATE]) for _, sound in trials.recordings("noise")]
    before, after = ([text for text in texts if text] for texts in zip(*heard, strict=True))
    print(f"{len(heard)} noises: words in {len(before)} before, and in {len(after)} after", *after)


def main() -> None:
    scenes = {scene.__name__: scene for scene in (uncommon_words, other_speech, noise)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scenes", nargs="*", help=", ".join(scenes))
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as state:
        # Both splits' words are learned, so half of what it knows is never said.
        files = {Path(state, "contacts.csv"): NAMES, Path(state, "pantry.md"): THINGS}
        for file, words in files.items():
            file.write_text("\n".join(" ".join(words.values()).split()))
        learn = [sys.executable, "-m", "lyra_voice", "learn", *files, "--state-dir", state]
        subprocess.run(learn, check=True, capture_output=True)
        ear, trials = Ear(Path(state)), Trials(arguments.data, arguments.split)
        for name in arguments.scenes or scenes:
            scenes[name](ear, trials)


if __name__ == "__main__":
    main()
