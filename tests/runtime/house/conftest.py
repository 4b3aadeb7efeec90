import pytest

from lab.house import House
from lab.processes import PATIENCE
from lyra_voice.adapters.mqtt import house_line
from lyra_voice.runtime.house import referee, sharing, timers


@pytest.fixture(autouse=True)
def brisk_but_patient(monkeypatch):
    monkeypatch.setattr(house_line, "_LONGEST_RETRY_SECONDS", 1)
    monkeypatch.setattr(sharing, "REPAIR_SECONDS", (0.1, 0.3))
    monkeypatch.setattr(timers, "RECEIPT_SECONDS", PATIENCE)
    for wait in ("BID_SECONDS", "RETURN_SECONDS", "BETTER_ROOM_SECONDS"):
        monkeypatch.setattr(referee, wait, PATIENCE)


@pytest.fixture
def house(tmp_path):
    with House(tmp_path) as house:
        yield house
