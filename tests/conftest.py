import json
import os
import time
from datetime import datetime

import pytest

from lyra_voice import load_config, replay

pytest.register_assert_rewrite("tests.runtime.page.in_chromium")


@pytest.fixture(autouse=True, scope="session")
def away_from_the_users_own_lyra(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("DBUS_SYSTEM_BUS_ADDRESS", "disabled:")
        patch.setenv("TZ", "Europe/London")
        time.tzset()
        yield


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since a test on a sound server mostly waits."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(items):
    """Files that start daemons take longest and go first, so that the workers end together."""
    slow = ("sound_server", "SteppedSession")
    items.sort(key=lambda item: [not hasattr(item.module, name) for name in slow])


class Events(list):
    def of(self, kind):
        return [event for event in self if event["event"] == kind]

    @property
    def said(self):
        return [event["text"] for event in self.of("say")]

    @property
    def actions(self):
        return [event["action"] for event in self.of("decision")]


@pytest.fixture
def talk(tmp_path):
    """Replays (at, text[, confidence]) lines. A second call in one test is a restart."""

    def run(*lines, until=0, start="2027-03-01T09:00:00", settings=()):
        rows = [dict(zip(("at", "hear", "confidence"), line, strict=False)) for line in lines]
        rows.append({"at": max([until, *(row["at"] for row in rows)])})
        scenario = tmp_path / "scenario.jsonl"
        scenario.write_text("\n".join(map(json.dumps, rows)))
        config, moment = load_config(None, settings), datetime.fromisoformat(start)
        return Events(replay(scenario, config=config, state_dir=tmp_path, start=moment))

    return run
