"""Makes the calling process fit to run an audio callback."""

import gc
import os

_FIFO_PRIORITY = 10  # above every ordinary process, below the sound server


def enter_real_time(wanted: bool) -> bool:
    """Returns whether real-time priority was granted. Threads started later inherit it."""
    # The callbacks make no reference cycles, and a collection would stall them for milliseconds.
    gc.collect()
    gc.disable()
    if not wanted or not hasattr(os, "sched_setscheduler"):
        return False
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(_FIFO_PRIORITY))
    except OSError:
        return False
    return True
