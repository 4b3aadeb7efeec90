from datetime import datetime

import pytest

from lyra_voice import load_config, replay
from tests.support.notices import Day, write_scenario


@pytest.fixture
def day(tmp_path):
    """Replays the lines in order of time. A second call in one test is a restart."""

    def run(*lines, until=0, start="2027-03-01T09:00:00", settings=()):
        scenario = write_scenario(tmp_path, lines, until)
        config, moment = load_config(None, settings), datetime.fromisoformat(start)
        return Day(replay(scenario, config=config, state_dir=tmp_path, start=moment))

    return run
