"""Real processes on a real disk that is full or read-only, and what an idle Lyra writes."""

import resource
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from lab.processes import LYRA, children, read_events, wait_for
from lab.typist import Typist
from lyra_voice.adapters import control
from tests.support.daemon import SteppedSession
from tests.support.disk import Disk, small_disk
from tests.support.household import household

REFUSED = "I couldn't save that, so nothing has changed."
FAULTS = pytest.mark.parametrize(
    ("fault", "cause"), [(Disk.fill, "full"), (Disk.protect, "read-only")]
)


@pytest.fixture
def disk(tmp_path):
    (tmp_path / "disk").mkdir()
    with small_disk(tmp_path / "disk") as disk:
        yield disk


def typist_on(disk):
    return Typist(disk.mount_point / "state", disk.enter)


@cache
def things_left(folder, killed):
    """A Lyra that was killed has them only in its write-ahead log."""
    with Typist(folder) as lyra:
        lyra.ask("add milk to the list")
        lyra.ask("set a rice timer for an hour")
        if not killed:
            lyra.process.communicate()
    return folder


@pytest.fixture
def leave_things(disk, tmp_path_factory):
    def leave(*, killed):
        folder = things_left(tmp_path_factory.getbasetemp() / f"left-{killed}", killed)
        shutil.copytree(folder, disk.from_outside / "state")

    return leave


def assert_it_gets_by(lyra, cause):
    assert lyra.ask("what time is it").startswith("It's")
    assert lyra.ask("add eggs to the list") == REFUSED
    assert "milk" in lyra.ask("what's on the list")
    assert "rice" in lyra.ask("how long is left")
    assert cause in lyra.of("error", "message")[0]


@FAULTS
@pytest.mark.parametrize("killed", [True, False], ids=["killed", "closed"])
def test_a_bad_disk_at_the_start(disk, leave_things, fault, cause, killed):
    leave_things(killed=killed)
    (disk.from_outside / "state/lyra.db-shm").unlink(missing_ok=True)
    fault(disk)
    with typist_on(disk) as lyra:
        assert_it_gets_by(lyra, cause)
        disk.mend()
        lyra.ask("add jam to the list")
        assert "milk and jam" in lyra.ask("what's on the list")
    assert b'["milk", "jam"]' in (disk.from_outside / "state/lyra.db-wal").read_bytes()


def test_a_disk_that_fills_and_is_freed_and_a_timer_that_rings_meanwhile(disk):
    with typist_on(disk) as lyra:
        lyra.ask("add milk to the list")
        lyra.ask("set a rice timer for an hour")
        lyra.ask("set a tea timer for 2 seconds")
        lyra.process.send_signal(signal.SIGSTOP)  # so that it cannot ring before the disk is full
        disk.fill()
        lyra.process.send_signal(signal.SIGCONT)
        lyra.next("ring")
        lyra.next("say")
        assert_it_gets_by(lyra, "full")
        disk.mend()
        assert "jam" in lyra.ask("add jam to the list")
        lyra.ask("what time is it")
    with typist_on(disk) as lyra:
        assert "milk and jam" in lyra.ask("what's on the list")
        assert lyra.of("ring", "label") == []


def test_a_disk_that_stops_taking_writes(tmp_path):
    """Linux does not remount a disk that is in use, so a limit on the process stands in."""
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    with household(tmp_path) as home:
        home.ask("set a timer for a minute")
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, hard))
        try:
            assert home.ask("add eggs to the list") == REFUSED
            assert home.ask("what time is it") == "It's 9:00 AM."
            home.jump(60)
            assert home.of("ring", "kind") and "Cannot write" in home.database.trouble
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
        home.jump(3)
        assert home.database.trouble is None
    with household(tmp_path, start="2027-03-01T09:01:10") as home:
        assert not home.of("ring", "kind")


@FAULTS
def test_a_first_start_on_a_bad_disk(disk, fault, cause):
    fault(disk)
    with typist_on(disk) as lyra:
        assert lyra.ask("what time is it").startswith("It's")
        assert lyra.ask("add eggs to the list") == REFUSED
        assert cause in lyra.of("error", "message")[0]
        disk.mend()
        assert "jam" in lyra.ask("add jam to the list")


@FAULTS
def test_damage_on_a_bad_disk(disk, leave_things, fault, cause):
    leave_things(killed=False)
    (disk.from_outside / "state/lyra.db").write_bytes(b"rubbish")
    fault(disk)
    with typist_on(disk) as lyra:
        assert "backup from" in lyra.next("say")["text"]
        assert_it_gets_by(lyra, cause="")
        assert cause in lyra.of("error", "message")[-1]
        disk.mend()
        assert "jam" in lyra.ask("add jam to the list")
        assert sum("damaged" in text for text in lyra.of("say", "text")) == 1
    assert [p.read_bytes() for p in disk.from_outside.glob("state/*damaged*")] == [b"rubbish"]


@FAULTS
def test_the_daemon_starts_on_a_bad_disk_and_can_be_reached(disk, tmp_path, fault, cause):
    folder, events = disk.mount_point / "state", tmp_path / "events"
    fault(disk)

    def command(*words):
        return [*disk.enter, LYRA, *words, "--state-dir", folder]

    run = command("run", "--audio", "stdio", "--events", events)
    with subprocess.Popen(run, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as daemon:
        assert cause in wait_for(lambda: read_events(events, "error"))[0]["message"]
        assert control.ask(folder, {"command": "status"})
        notify = command("notify", "The washing is done.")
        assert "could not be stored" in subprocess.run(notify, capture_output=True).stderr.decode()
        disk.mend()
        assert subprocess.run(notify, capture_output=True).returncode == 0
    assert daemon.returncode == 0


def test_an_idle_daemon_writes_nothing():
    with SteppedSession() as lyra:
        lyra.say("Hello.")
        lyra.wait_until("closure")
        lyra.wait(15)
        wait_for((lyra.folder / "lyra.db.backup").exists)

        def written():
            ids = [lyra.process.pid, *children(lyra.process.pid)]
            counts = [Path(f"/proc/{pid}/io").read_text().split("write_bytes:")[1] for pid in ids]
            files = [(path, path.stat().st_mtime_ns) for path in lyra.folder.iterdir()]
            return [count.split()[0] for count in counts], sorted(files)

        before = written()
        lyra.wait(130)  # on pipes its clock goes by the frames
        assert written() == before


def test_a_few_kills_at_random_moments():
    root, bench = Path(__file__).parents[3], [sys.executable, "-m", "bench.endurance.kills", "4"]
    result = subprocess.run(bench, cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "additions confirmed" in result.stdout
