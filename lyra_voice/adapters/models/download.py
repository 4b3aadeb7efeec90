"""Downloads that resume, even after `kill -9`.

huggingface_hub is not used here: it writes each attempt to a new temporary file, so a download
that is cut off starts again from nothing in the next process.
"""

import errno
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from lyra_voice.adapters.models import hub, progress, web
from lyra_voice.adapters.models.source import RemoteFile, Source
from lyra_voice.core.errors import LyraError

_RETRIES_WITHOUT_PROGRESS = 3
_CONVERTED_SHARE = 0.55  # int8 weights beside their 16-bit source, with a margin


def download(source: Source, files: Sequence[RemoteFile], folder: Path, title: str) -> None:
    """Leave `files` in `folder`, verified, going on from whatever is there already."""
    total = sum(file.size for file in files)
    needed = total - sum(_size(folder / file.name) for file in files)
    _require_room(folder, needed + int(total * _CONVERTED_SHARE if source.convert else 0))
    finished = 0
    with progress.meter(title, total) as report:
        for file in files:
            try:
                for size in _verified(source, file, folder / file.name):
                    report(finished + size)
            except web.TransferError as error:
                raise hub.unreachable(title, error) from error
            finished += file.size


def _require_room(folder: Path, needed: int) -> None:
    if shutil.disk_usage(folder).free < needed:
        raise OSError(errno.ENOSPC, f"it needs {progress.megabytes(needed)}")


def _verified(source: Source, file: RemoteFile, target: Path) -> Iterator[int]:
    """Download one file, yielding its size as it grows."""
    # Bytes left by an earlier run may be the bad ones, so a mismatch earns one fresh start.
    for _ in range(2 if target.exists() else 1):
        try:
            yield from _resuming(hub.url(source.repo, source.revision, file.path), file, target)
        except web.AbsentError:
            # A mirror may keep only the main branch; the checksum still pins the content.
            yield from _resuming(hub.url(source.repo, "main", file.path), file, target)
        if file.matches(target):
            return
        target.unlink(missing_ok=True)
    raise LyraError(
        f"{file.name} from {hub.endpoint()} does not match its checksum; "
        "check any proxy or mirror, then run `lyra models fetch`."
    )


def _resuming(url: str, file: RemoteFile, target: Path) -> Iterator[int]:
    furthest = _size(target)
    retries_left = 0  # until bytes arrive, so that being offline is reported at once
    while _size(target) < file.size:
        try:
            yield from _append(url, file, target)
        except web.TransferError:
            if _size(target) > furthest:
                furthest, retries_left = _size(target), _RETRIES_WITHOUT_PROGRESS
            if not retries_left:
                raise
            retries_left -= 1


def _append(url: str, file: RemoteFile, target: Path) -> Iterator[int]:
    with target.open("ab") as output:
        for offset, chunk in web.chunks(url, output.tell()):
            if offset < output.tell():  # the server ignored the range
                output.truncate(offset)
            output.write(chunk)
            output.flush()
            if output.tell() > file.size:
                return
            yield output.tell()
    if _size(target) < file.size:
        raise web.TransferError("the connection closed early")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
