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


def assert_says(events, parts):
    texts = said(events)
    talk = [e["text"] for e in events if e["event"] in ("heard", "say") and e.get("final", True)]
    assert len(texts) == len(parts), talk
    for text, part in zip(texts, parts, strict=True):
        assert part.lower() in text.lower(), (part, talk)
