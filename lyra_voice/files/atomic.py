"""Replaces a file so that a crash leaves the old one or the new one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path, draft: Path) -> Iterator[None]:
    """The caller fills `draft`, which only its user can read, and which then becomes `path`."""
    try:
        draft.touch(mode=0o600)
        yield
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    flush(path.parent)


def flush(path: Path) -> None:
    """A file, or a folder's names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
