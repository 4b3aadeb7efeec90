"""One Lyra to a state folder."""

import errno
import fcntl
import os
from pathlib import Path

from lyra_voice.core.errors import LyraError

_DISK_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


class FolderInUseError(LyraError):
    """Another Lyra holds the state folder's lock."""


class FolderLock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._descriptor: int | None = None

    def take(self) -> bool:
        """False if the folder has no lock file yet, and its disk cannot take one."""
        if self._descriptor is not None:
            return True
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._descriptor = _opened(self._folder / "lock")
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            self.release()
            if isinstance(error, BlockingIOError):
                raise FolderInUseError(
                    f"Another Lyra is using {self._folder}. Stop it, or choose another --state-dir."
                ) from None
            if error.errno in _DISK_TROUBLE:
                return False
            raise LyraError(
                f"Cannot keep state in {self._folder}: {error.strerror}. "
                "Choose another --state-dir."
            ) from None
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor = None


def _opened(path: Path) -> int:
    try:
        return os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)  # as a lock on NFS needs
    except OSError:
        if not os.path.lexists(path):
            raise
        return os.open(path, os.O_RDONLY)
