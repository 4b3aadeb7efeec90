"""What kind of computer this is."""

import ctypes
import os
import platform
import re
from pathlib import Path

# Idle threads would otherwise spin, and BLAS would start one for each core in every process.
QUIET_THREADS = {"OMP_WAIT_POLICY": "PASSIVE", "KMP_BLOCKTIME": "0", "OPENBLAS_NUM_THREADS": "1"}
_MAPPING = re.compile(r"^\S+ \S+ (\S+) \S+ (\d+).*?^Rss: +(\d+).*?^Anonymous: +(\d+)", re.M | re.S)


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def give_back_memory() -> None:
    """glibc keeps what was freed."""
    getattr(ctypes.CDLL(None), "malloc_trim", lambda _: None)(0)


def processor() -> str:
    try:
        info = Path("/proc/cpuinfo").read_text()
    except OSError:
        info = ""
    # A Raspberry Pi names its board as "Model".
    found = re.search(r"^(?:model name|Model)\s*: (.+)$", info, re.MULTILINE)
    return f"{found[1] if found else platform.processor()} ({platform.machine()}, {cores()} cores)"


def family(pid: int) -> list[int]:
    """A process and its children."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    return [pid, *(int(n) for each in threads for n in (each / "children").read_text().split())]


def megabytes(*pids: int) -> float:
    """Resident, with the pages of a file that they share counted once."""
    own, files = 0, dict[tuple[str, str], int]()
    for pid in pids:
        smaps = Path(f"/proc/{pid}/smaps").read_text(errors="replace")
        for offset, inode, resident, anonymous in _MAPPING.findall(smaps):
            own += int(anonymous)
            shared = int(resident) - int(anonymous)
            files[inode, offset] = max(files.get((inode, offset), 0), shared)
    return (own + sum(files.values())) / 1024


def process_stat(folder: Path) -> list[str]:
    """The fields of proc_pid_stat(5) from the state on, or none if the process has ended."""
    try:
        return (folder / "stat").read_text(errors="replace").rpartition(")")[2].split()
    except OSError:
        return []
