"""Each file here runs as `lyra replay` would run it."""

from datetime import datetime

import pytest

from lyra_voice import load_config, replay
from tests.support.scenarios import EXPECTED, FOLDER, assert_says


@pytest.mark.parametrize("name", sorted({*EXPECTED, *(f.stem for f in FOLDER.glob("*.jsonl"))}))
def test_scenario(name):
    expected = EXPECTED[name]
    config = load_config(None, expected.get("settings", ()))
    start = datetime.fromisoformat(expected.get("start", "2027-03-01T09:00:00"))
    events = list(replay(FOLDER / f"{name}.jsonl", config=config, start=start))
    assert [event for event in events if event["event"] == "error"] == []
    assert_says(events, expected["says"])
    rings = [[round(e["t"]), e["kind"], e["label"]] for e in events if e["event"] == "ring"]
    assert rings == expected.get("rings", [])
