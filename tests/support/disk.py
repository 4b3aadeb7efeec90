"""A small disk of a test's own, in a mount namespace that nobody else sees."""

import contextlib
import subprocess
from pathlib import Path

import pytest


class Disk:
    def __init__(self, mount_point, holder):
        self.mount_point = mount_point
        self.enter = ["nsenter", f"--target={holder}", "-U", "-m", "--preserve-credentials"]
        """Goes before a command that is to see it."""
        self.from_outside = Path(f"/proc/{holder}/root{mount_point}")

    def fill(self):
        """Of room for bytes, and for names."""
        with contextlib.suppress(OSError), (self.from_outside / "filler").open("wb", 0) as file:
            while True:
                file.write(bytes(4096))
        with contextlib.suppress(OSError):
            for number in range(1000):
                (self.from_outside / f"filler{number}").touch()

    def protect(self):
        self._remount("ro")

    def mend(self):
        self._remount("rw")
        for path in self.from_outside.glob("filler*"):
            path.unlink()

    def _remount(self, mode):
        command = ["mount", "-o", f"remount,bind,{mode}", self.mount_point]
        subprocess.run([*self.enter, *command], check=True)


@contextlib.contextmanager
def small_disk(mount_point):
    script = 'mount -t tmpfs -o size=8m,nr_inodes=64 tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, mount_point]
    try:
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except FileNotFoundError:
        pytest.skip("it needs unshare")
    with holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not mount a disk of their own")
        yield Disk(mount_point, holder.pid)
