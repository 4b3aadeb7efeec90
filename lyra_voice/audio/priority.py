"""Makes the calling process fit to run an audio callback."""

import contextlib
import gc
import os
import resource
import signal
import subprocess
import time
from collections.abc import Collection, Mapping
from pathlib import Path

_CALLBACK_PRIORITY = 10  # above every ordinary process, below the sound server
_LONGEST_RUN_US = 300_000
_RTKIT = ("org.freedesktop.RealtimeKit1", "/org/freedesktop/RealtimeKit1")
_RTKIT_LONGEST_RUN_US = 200_000  # it serves only a process that the kernel would kill by then
_RTKIT_SECONDS = 3.0


def stop_collecting_garbage() -> None:
    """The callbacks make no reference cycles, and a collection would stall them."""
    gc.collect()
    gc.disable()


def ask_for_real_time(callback_threads: Collection[int] = ()) -> None:
    """For every thread that exists now, or for none: from the kernel, or else from rtkit.

    PortAudio can spin while it waits for a sound server's client thread, so the other threads go
    above the callbacks: at equal priority, one core would never run them. Should a thread spin
    anyway, the kernel says so, and all of them go back to normal priority.
    """
    if not hasattr(os, "sched_setscheduler"):
        return
    signal.signal(signal.SIGXCPU, lambda *_: _give_up_real_time())
    priorities = {
        thread: _CALLBACK_PRIORITY + (thread not in callback_threads)
        for thread in sorted(_threads(), key=callback_threads.__contains__)
    }
    _limit_runs()
    for thread, priority in priorities.items():
        _schedule(thread, os.SCHED_FIFO, priority)
    if not has_real_time():
        _ask_rtkit(priorities)
    if not has_real_time():
        _give_up_real_time()


def has_real_time() -> bool:
    return hasattr(os, "sched_getscheduler") and not any(map(_is_ordinary, _threads()))


def _ask_rtkit(priorities: Mapping[int, int]) -> None:
    _limit_runs(killed_at_us=_RTKIT_LONGEST_RUN_US)
    deadline = time.monotonic() + _RTKIT_SECONDS
    call = ["busctl", "--allow-interactive-authorization=no", "call", *_RTKIT, _RTKIT[0]]
    call += ["MakeThreadRealtimeWithPID", "ttu", str(os.getpid())]
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        for thread in filter(_is_ordinary, priorities):
            subprocess.run(
                [*call, str(thread), str(priorities[thread])],
                capture_output=True,
                check=True,
                timeout=deadline - time.monotonic(),
            )


def _limit_runs(killed_at_us: int | None = None) -> None:
    """The warning must come before the hard limit, which a sound library may have lowered."""
    hard = resource.getrlimit(resource.RLIMIT_RTTIME)[1]
    if killed_at_us and not 0 <= hard <= killed_at_us:
        hard = killed_at_us
    soft = _LONGEST_RUN_US if hard == resource.RLIM_INFINITY else min(_LONGEST_RUN_US, hard // 2)
    resource.setrlimit(resource.RLIMIT_RTTIME, (soft, hard))


def _give_up_real_time() -> None:
    for thread in _threads():
        _schedule(thread, os.SCHED_OTHER, 0)


def _schedule(thread: int, policy: int, priority: int) -> None:
    with contextlib.suppress(OSError):
        # rtkit sets this flag, and only root may clear it.
        flag = os.sched_getscheduler(thread) & os.SCHED_RESET_ON_FORK
        os.sched_setscheduler(thread, policy | flag, os.sched_param(priority))


def _is_ordinary(thread: int) -> bool:
    try:
        return os.sched_getparam(thread).sched_priority == 0
    except ProcessLookupError:
        return False


def _threads() -> list[int]:
    return [int(task.name) for task in Path("/proc/self/task").iterdir()]
