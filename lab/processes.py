"""The installed command, and what it leaves running."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

LYRA = str(Path(sys.executable).with_name("lyra"))
PATIENCE = 180  # seconds before a test gives up; no test depends on being faster


def lyra(*arguments, **options):
    options.setdefault("input", "")
    command = [LYRA, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)


def refusal(result):
    """The one line with which a command failed."""
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    return line


def wait_for(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def read_events(path, kind):
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def children(pid):
    return [int(p.name) for p in Path("/proc").glob("[0-9]*") if _stat(p.name)[1:2] == [str(pid)]]


def alive(pid):
    return _stat(pid)[:1] not in ([], ["Z"])


def halted(pid):
    """None of its threads will run again: each has ended or is stopped."""
    threads = (path.name for path in Path(f"/proc/{pid}/task").glob("*"))
    with contextlib.suppress(OSError):
        return all(_stat(f"{pid}/task/{each}")[:1] in ([], ["Z"], ["T"]) for each in threads)
    return True


def _stat(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
