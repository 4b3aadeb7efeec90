"""Do household phrasings work after two rewordings, and do unrelated requests teach nothing?

    python -m bench.learning.phrases DATA_DIR

The phrasings are model-written. The unrelated pairs are drawn from CLINC150's test split.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Sequence
from pathlib import Path

from lyra_voice import replay
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.learning.learned import listed

PHRASINGS = {
    "tea time": "set a timer for four minutes",
    "eggs are on": "set a timer for seven minutes",
    "pizza's in": "set a pizza timer for twelve minutes",
    "power nap": "set a timer for twenty minutes",
    "school night": "set an alarm for six thirty am",
    "the usual": "add milk and bread to the shopping list",
    "cow juice": "add milk to the shopping list",
    "what's the damage": "read my shopping list",
    "clock me": "what time is it",
    "where are we in the week": "what day is it",
    "bin night": "remind me to take the bins out at eight pm",
    "indoor voice": "turn your volume down",
    "grandma mode": "speak more slowly",
    "how's Tokyo doing": "what time is it in Tokyo",
    "toothbrush": "set a timer for two minutes",
    "the dough is resting": "set a dough timer for one hour",
    "feed the beast": "remind me to feed the cat in ten minutes",
    "what's cooking": "what timers are running",
    "brain dump": "read my notes",
    "laundry o'clock": "set a laundry timer for fifty minutes",
}
_EVERYDAY = (
    "what time is it",
    "what's the date",
    "set a timer for ten minutes",
    "add apples to the shopping list",
    "what's on my shopping list",
    "what is six times seven",
)
_GAP, _LATER = 7, 600


def _outcomes(episodes: Sequence[Sequence[str]], state: str) -> list[tuple[str | None, str]]:
    """The intent and the reply for the last sentence of each episode."""
    rows = [
        {"at": _LATER * number + _GAP * place, "hear": f"Lyra, {sentence}"}
        for number, episode in enumerate(episodes)
        for place, sentence in enumerate(episode)
    ]
    (scenario := Path(state, "scenario.jsonl")).write_text("\n".join(map(json.dumps, rows)))
    outcomes: list[tuple[str | None, str]] = [(None, "")] * len(episodes)
    for event in replay(scenario, state_dir=state):
        number = int(event["t"] // _LATER)
        if event["event"] == "decision":
            outcomes[number] = event["intent"], ""
        elif event["event"] == "say" and not outcomes[number][1]:
            outcomes[number] = outcomes[number][0], event["text"]
    return outcomes


def phrasings() -> None:
    working = asked = 0
    for phrase, rewording in PHRASINGS.items():
        with tempfile.TemporaryDirectory() as state:
            episodes = [
                [phrase],
                [phrase, rewording],
                [phrase, rewording],
                [phrase, "yes"],
                [phrase],
            ]
            first, reworded, *_, last = _outcomes(episodes, state)
            phrases = listed(Path(state), load_locale("en"))["phrases"]
        learned = [p["meaning"] for p in phrases if p["in_use"]]
        asked += any(p["evidence"] == "confirmed" for p in phrases)
        if learned == [rewording] and last[0] == reworded[0]:
            working += 1
        else:
            print(f"    {phrase}: at first {first}, at last {last}")
    print(f"{working} of {len(PHRASINGS)} phrasings work after two rewordings, {asked} with a yes")


def unrelated(data: Path, count: int = 40) -> None:
    rows = (data / "text" / "clinc150.tsv").read_text(encoding="utf-8").splitlines()
    strange = [text for text, intent, _ in (row.split("\t") for row in rows) if intent == "oos"]
    dice = random.Random(0)
    strange = dice.sample([text for text in strange if len(text.split()) <= 10], count)
    episodes = [[text, then] for text in strange for then in dice.sample(_EVERYDAY, 2)]
    with tempfile.TemporaryDirectory() as state:
        _outcomes(episodes, state)
        phrases = listed(Path(state), load_locale("en"))["phrases"]
    print(
        f"{count} requests that Lyra has no skill for, each followed by two different ones in "
        f"turn: {sum(p['in_use'] for p in phrases)} phrases learned, {len(phrases)} guesses held"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    phrasings()
    unrelated(data)


if __name__ == "__main__":
    main()
