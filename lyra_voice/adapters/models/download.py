"""Downloads that are checked, and that resume even after `kill -9`."""

import errno
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from lyra_voice.adapters.models import hub, progress
from lyra_voice.adapters.models.source import RemoteFile, Source
from lyra_voice.core.errors import LyraError

_CONVERTED_SHARE = 0.55  # int8 weights beside their 16-bit source, with a margin


def download(source: Source, files: Sequence[RemoteFile], folder: Path, title: str) -> None:
    """Leave `files` in `folder`, verified, going on from whatever is there already."""

    def present() -> int:
        return sum(_size(folder / file.name) for file in files)

    total = sum(file.size for file in files)
    needed = total - present() + int(total * _CONVERTED_SHARE if source.convert else 0)
    if shutil.disk_usage(folder).free < needed:
        raise OSError(errno.ENOSPC, f"it needs {progress.megabytes(needed)}")
    with progress.meter(title, total) as report, hub.explaining(title):
        for file in files:
            _complete(source, file, folder / file.name, lambda: report(present()))


def _complete(source: Source, file: RemoteFile, target: Path, grew: Callable[[], None]) -> None:
    if target.exists():
        if _size(target) < file.size:
            hub.append(source, file, target, grew)
        if file.matches(target):
            return
        target.unlink()  # the bytes that an earlier run left may be the bad ones
    hub.append(source, file, target, grew)
    if not file.matches(target):
        target.unlink()
        raise LyraError(
            f"{file.name} from {hub.endpoint()} does not match its checksum; "
            "check any proxy or mirror, then run `lyra models fetch`."
        )


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
