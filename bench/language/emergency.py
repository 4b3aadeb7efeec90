"""How often a call for help gets the emergency advice, and how often anything else does.

    python -m bench.language.emergency DATA_DIR [--tuning]

Each sentence is said by name to a Lyra at rest. The model and its thresholds were tuned on
`bench/language/emergencies/tuning.tsv` and half of the ordinary text, and never on `unseen.tsv`.
"""

import sys
from collections import Counter
from pathlib import Path

from bench.judgement.data import conversations, requests, rows
from bench.language.emergency_fit import SENTENCES
from lyra_voice.adapters.embedder import embedder
from lyra_voice.config import Config
from lyra_voice.core.clock import RealClock
from lyra_voice.core.reports import Action
from lyra_voice.language.understanding import Understander
from lyra_voice.locale.loading import load_locale
from lyra_voice.mind.judgement.deliberation import deliberate
from lyra_voice.mind.state import State

_ANSWERS = {"emergency.cannot_call": "advised", "emergency.in_case": "in case"}


def sets(data: Path, *, held_out: bool) -> dict[str, list[str]]:
    written = rows(SENTENCES / ("unseen.tsv" if held_out else "tuning.tsv"))
    talk = conversations(data, held_out=held_out)
    return {
        "calls for help": [row["text"] for row in written if row["emergency"] == "1"],
        "look-alikes": [row["text"] for row in written if row["emergency"] == "0"],
        **requests(data, held_out=held_out),
        **{name: [text for chat in chats for text in chat] for name, chats in talk.items()},
    }


def main(data: Path, *, tuning: bool) -> None:
    state = State(Config(), RealClock()())
    understander = Understander(
        state.config, state.locale, state.skills, embedder(load_locale("en")).encode
    )
    for name, texts in sets(data, held_out=not tuning).items():
        counts: Counter[str] = Counter()
        for text in texts:
            choice = deliberate(state, understander.understand(f"Lyra, {text}"))
            say = () if choice.action is Action.WAIT else choice.response.plan.say
            answer = _ANSWERS.get(say[0].phrase if say else "", "other")
            counts[answer] += 1
            if tuning and (answer == "other") == (name == "calls for help"):
                print(f"    {answer}: {text}")
        print(f"{name}: of {len(texts)}, {counts['advised']} advised, {counts['in case']} in case")


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuning="--tuning" in sys.argv)
