"""Who was meant, in a room full of requests?

    python -m bench.judgement.talk [fit]

Each row of `sentences/talk_*.tsv` is a sentence, and what was said to Lyra just before it. All are
model-written. The writer of `talk_held_out.tsv` had not seen the code, and that file is only
ever scored in aggregate. With `fit`, the others are scored, and their mistakes are listed.
"""

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.judgement.data import ENGLISH, rows
from bench.judgement.household import calibration_error
from lab.mind import Mind
from lyra_voice.core.reports import Action, Directive


def hearing(text: str, before: str = "", mode: str = "name") -> Mind:
    mind = Mind(mode)
    if before:
        mind.hear(before)
        mind.wait(2)
    mind.hear(text)
    return mind


def bare(text: str) -> str:
    return re.sub(r"[,.?!]", "", text.lower())


def trials(file: Path, write: Callable[[str], str]) -> Iterator[tuple[str, bool, str, Mind]]:
    """What is tried, whether it should be answered, the words, and the mind that heard them."""
    for row in rows(file):
        kind, before, text = row["kind"], write(row["before"]), write(row["text"])
        wanted, words = kind in ("follow-up", "by-name"), f"{before} | {text}"
        yield kind, wanted, words, hearing(text, before)
        if not wanted:
            yield f"{kind}, open mode", wanted, words, hearing(text, mode="open")


def report(file: Path) -> None:
    for title, write in (("As written", str), ("With no capitals or punctuation", bare)):
        answered: dict[str, list[bool]] = {}
        acted: dict[str, int] = {}
        declined: dict[str, int] = {}
        beliefs: list[tuple[float, bool]] = []
        for kind, wanted, words, mind in trials(file, write):
            decision, episode = mind.decisions[-1], mind.state.judgement.acted
            responds = decision.action is not Action.WAIT
            answered.setdefault(kind, []).append(responds)
            acted[kind] = acted.get(kind, 0) + mind.changed
            apologises = responds and episode and episode.directive is Directive.ABSTAIN
            declined[kind] = declined.get(kind, 0) + bool(apologises)
            beliefs.append((decision.addressed, wanted))
            if "held_out" not in file.name and responds != wanted:
                print(f"{kind}: {words} ({decision.reason} {decision.evidence})")
        print(f"\n{file.name}: {title}")
        for kind, each in sorted(answered.items()):
            share = f"{sum(each)} of {len(each)} answered ({sum(each) / len(each):.1%})"
            print(
                f"  {kind:<20} {share}, {acted[kind]} changed something, {declined[kind]} declined"
            )
        print(f"  calibration error of P: {calibration_error(*zip(*beliefs, strict=True)):.3f}")


if __name__ == "__main__":
    part = "fit" if sys.argv[1:] == ["fit"] else "held_out"
    for each in sorted(ENGLISH.glob(f"talk_{part}*.tsv")):
        report(each)
