"""The cache: a model's folder appears whole, by one rename, or not at all."""

import errno
import fcntl
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lyra_voice.adapters.models import progress, receipt
from lyra_voice.adapters.models.source import Source, sha256_of
from lyra_voice.core.errors import LyraError


def ensure(folder: Path, title: str, find_source: Callable[[], Source], repair: bool) -> None:
    """Leave an intact model in `folder`. Only a fetch calls `find_source`, which may go online."""
    try:
        if _is_usable(folder, title, repair):
            return
        source = find_source()
        with _locked(folder, title):
            # Whoever held the lock may have done the work.
            if not _is_usable(folder, title, repair):
                _fetch(folder, title, source)
    except OSError as error:
        raise _explain(error, folder, title) from error


def _is_usable(folder: Path, title: str, repair: bool) -> bool:
    if not folder.exists():
        return False
    damaged = receipt.damaged_files(folder)
    if damaged and not repair:
        raise LyraError(
            f"{folder / damaged[0]} is damaged or missing; "
            f"run `lyra models fetch` to repair {title}."
        )
    return not damaged


@contextmanager
def _locked(folder: Path, title: str) -> Iterator[None]:
    """The kernel releases this lock however its holder dies, so it is never stale."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress.note(f"Waiting for another process that is fetching {title}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _fetch(folder: Path, title: str, source: Source) -> None:
    staging = folder.with_name(f".{folder.name}.partial")
    downloads = staging / "downloads"
    downloads.mkdir(parents=True, exist_ok=True)
    if not (folder.exists() and _mend(folder, title, source, downloads)):
        model = _build(title, source, downloads)
        if folder.exists():
            shutil.rmtree(staging / "damaged", ignore_errors=True)
            folder.rename(staging / "damaged")
        model.rename(folder)
    shutil.rmtree(staging)
    progress.note(f"Fetched {title}")


def _mend(folder: Path, title: str, source: Source, downloads: Path) -> bool:
    """Replace only the damaged files, where the source still has those very bytes."""
    from lyra_voice.adapters.models.download import download

    recorded = receipt.read(folder)
    damaged = set(receipt.damaged_files(folder))
    files = [file for file in source.files if file.name in damaged]
    if len(files) < len(damaged):
        return False
    download(source, files, downloads, title)
    if any(sha256_of(downloads / name) != recorded[name] for name in damaged):
        return False
    for name in damaged:
        (downloads / name).replace(folder / name)
    return True


def _build(title: str, source: Source, downloads: Path) -> Path:
    """A complete model with its receipt, still in the staging folder."""
    from lyra_voice.adapters.models.download import download

    for leftover in set(downloads.iterdir()) - {downloads / file.name for file in source.files}:
        leftover.unlink()
    download(source, source.files, downloads, title)
    if not source.convert:
        receipt.write(downloads)
        return downloads

    from lyra_voice.adapters.models.convert import CONVERTERS

    progress.note(f"Converting {title} to int8")
    converted = downloads.with_name("converted")
    converted.mkdir(exist_ok=True)
    CONVERTERS[source.convert](downloads, converted)
    receipt.write(converted)
    shutil.rmtree(downloads)  # now, because nothing tidies up beside a model that is in place
    return converted


def _explain(error: OSError, folder: Path, title: str) -> LyraError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return LyraError(
            f"No room for {title} in {folder.parent} ({error.strerror}); "
            "free some space, or set XDG_CACHE_HOME to a larger disk."
        )
    return LyraError(
        f"Cannot keep {title} in {folder.parent} ({error.strerror or error}); "
        "make that folder writable, or set XDG_CACHE_HOME to one that is."
    )
