"""How often another package's skill is reached by wordings that it was never shown.

    python -m bench.language.added_skills DATA_DIR

Each skill of added_skills.toml is installed alone. It should take none of its `not_its_own`, and
none of the requests in DATA_DIR/text that Lyra's own skills get right without it.
"""

import argparse
import tomllib
from functools import cache
from pathlib import Path

from bench.language.understanding import judge, read_rows, understander
from lyra_voice.adapters.embedder import embedder
from lyra_voice.locale.loading import load_locale
from lyra_voice.skill import Skill, saying
from lyra_voice.skills import BUILT_IN


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list those of the tuning skills")
    options = parser.parse_args()
    encode = cache(embedder(load_locale("en")).encode)
    alone = understander(encode)
    files = (options.data / "text" / f"{n}.tsv" for n in ("clinc150", "slurp", "home_assistant"))
    served = [
        row["text"]
        for file in files
        for row in read_rows(file)
        if judge(row, alone.understand(row["text"]), False).get("in scope: right")
    ]
    print("skill\ttuned on\treached\ttaken on its subject\ttaken of public requests")
    for name, given in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        intents = dict.fromkeys(given["wordings"], lambda *_: saying("okay"))
        skill = Skill(intents, given.get("sentences", {}), examples=given.get("examples", {}))
        understand = understander(encode, BUILT_IN.adding(skill)).understand
        wanted = {text: intent for intent, texts in given["wordings"].items() for text in texts}
        missed = [text for text, intent in wanted.items() if understand(text).intent != intent]
        near, public = (
            [text for text in texts if understand(text).intent in intents]
            for texts in (given["not_its_own"], served)
        )
        print(
            name,
            given.get("tuning", False),
            f"{len(wanted) - len(missed)}/{len(wanted)}",
            f"{len(near)}/{len(given['not_its_own'])}",
            f"{len(public)}/{len(served)}",
            sep="\t",
        )
        if options.errors and given.get("tuning"):
            print(
                *(f"  {text}: {understand(text).intent}" for text in missed + near + public),
                sep="\n",
            )


if __name__ == "__main__":
    main()
