"""Makes the calling process fit to run an audio callback."""

import contextlib
import gc
import os
import resource
import signal
from collections.abc import Collection
from pathlib import Path

_CALLBACK_PRIORITY = 10  # above every ordinary process, below the sound server
_LONGEST_RUN_US = 300_000


def stop_collecting_garbage() -> None:
    """The callbacks make no reference cycles, and a collection would stall them."""
    gc.collect()
    gc.disable()


def ask_for_real_time(callback_threads: Collection[int] = ()) -> None:
    """For every thread that exists now, if the system allows it.

    PortAudio can spin while it waits for a sound server's client thread, so the other threads go
    above the callbacks: at equal priority, one core would never run them. Should a thread spin
    anyway, the kernel says so, and all of them go back to normal priority.
    """
    if not hasattr(os, "sched_setscheduler"):
        return
    signal.signal(signal.SIGXCPU, lambda *_: _schedule(os.SCHED_OTHER, 0))
    with contextlib.suppress(ValueError):  # the hard limit is lower already
        hard = resource.getrlimit(resource.RLIMIT_RTTIME)[1]
        resource.setrlimit(resource.RLIMIT_RTTIME, (_LONGEST_RUN_US, hard))
    _schedule(os.SCHED_FIFO, _CALLBACK_PRIORITY + 1, below=callback_threads)


def has_real_time() -> bool:
    return hasattr(os, "sched_getscheduler") and os.sched_getscheduler(0) == os.SCHED_FIFO


def _schedule(policy: int, priority: int, below: Collection[int] = ()) -> None:
    threads = [int(task.name) for task in Path("/proc/self/task").iterdir()]
    for thread in sorted(threads, key=below.__contains__):
        with contextlib.suppress(OSError):
            os.sched_setscheduler(thread, policy, os.sched_param(priority - (thread in below)))
