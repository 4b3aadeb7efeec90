import json
from datetime import datetime

import pytest

from lyra_voice import load_config, replay
from tests.support.notices import Day


@pytest.fixture
def day(tmp_path):
    """Replays the lines in order of time. A second call in one test is a restart."""

    def run(*lines, until=0, start="2027-03-01T09:00:00", settings=()):
        rows = sorted([*lines, {"at": until}], key=lambda row: row["at"])
        scenario = tmp_path / "scenario.jsonl"
        scenario.write_text("\n".join(map(json.dumps, rows)))
        config, moment = load_config(None, settings), datetime.fromisoformat(start)
        return Day(replay(scenario, config=config, state_dir=tmp_path, start=moment))

    return run
