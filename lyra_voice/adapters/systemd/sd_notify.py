"""Telling systemd how the service is doing, by the protocol of sd_notify(3)."""

import os
import socket
import time
from collections.abc import Callable

_PINGS_PER_PERIOD = 4  # systemd advises two; four leave room for a late pass of the loop
_START_SECONDS = 120.0


class Notifier:
    """No method raises or blocks, and without systemd none does anything.

    It takes the socket out of the environment, so make it before any child process: systemd's own
    tools, such as busctl, would report their failures there, and be warned about in the journal.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._clock = clock
        self._ping_interval = _watchdog_period() / _PINGS_PER_PERIOD if address else 0.0
        self._next_ping = float("-inf")
        self._ready_is_owed = False
        self._was_well = False
        self._status = ""
        self._next_extension = float("-inf")

    def follow(self, *, well: bool, status: str) -> None:
        """Call on every pass of the loop. Readiness and the watchdog's pings wait for `well`."""
        if well and not self._was_well:
            self._was_well = True
            self.ready()
        if well:
            self.alive()
        elif not self._was_well and self._clock() >= self._next_extension:
            # Starting again would not bring a microphone, and would cut off an alarm.
            self._next_extension = self._clock() + _START_SECONDS / _PINGS_PER_PERIOD
            self.extend_start(_START_SECONDS)
        if status != self._status:
            self._status = status
            self.status(status)

    def ready(self) -> None:
        # If the socket is full, `alive` tries again: a lost READY would fail the start.
        self._ready_is_owed = bool(self._address) and not self._send("READY=1")

    def status(self, text: str) -> None:
        """Set the line that `systemctl status` shows."""
        self._send("STATUS=" + " ".join(text.split()))

    def stopping(self) -> None:
        self._ready_is_owed = False
        self._send("STOPPING=1")

    def extend_start(self, seconds: float) -> None:
        """Ask for at least this long from now to become ready."""
        self._send(f"EXTEND_TIMEOUT_USEC={seconds * 1e6:.0f}")

    def alive(self) -> None:
        """Call on every healthy pass of the loop; it pings the watchdog only when that is due."""
        if self._ready_is_owed:
            self.ready()
        if not self._ping_interval:
            return
        now = self._clock()
        if now >= self._next_ping and self._send("WATCHDOG=1"):
            self._next_ping = now + self._ping_interval

    def _send(self, message: str) -> bool:
        if not self._address:
            return False
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.setblocking(False)
                channel.sendto(message.encode(errors="replace"), self._address)
        except OSError:
            return False
        return True


def _watchdog_period() -> float:
    """In seconds; 0 if there is no watchdog, or if it watches another process."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    own_pid = str(os.getpid())
    if not microseconds.isdecimal() or os.environ.get("WATCHDOG_PID", own_pid) != own_pid:
        return 0.0
    return int(microseconds) / 1e6
