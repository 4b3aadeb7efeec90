"""The files of `tests/scenarios/`, and what is expected of each."""

import json
import tomllib
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "scenarios"
EXPECTED = tomllib.loads((FOLDER / "expected.toml").read_text())


def lines_of(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text().splitlines()]


def said(events):
    """Without the later rounds of a ring, which follow with no sentence heard between."""
    texts, ringing, rounds = [], False, 0
    for event in events:
        if event["event"] in ("ring", "heard"):
            ringing, rounds = event["event"] == "ring", 0
        elif event["event"] == "say":
            texts += [] if ringing and rounds else [event["text"]]
            rounds += 1
    return texts


def assert_says(texts, parts):
    """Shows the whole of each text that lacks its part."""
    found = [part if part in text else text for text, part in zip(texts, parts, strict=False)]
    assert found + texts[len(parts) :] == parts
