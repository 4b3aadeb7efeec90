"""All that the loop has learned, in one file that is only ever replaced whole."""

import contextlib
import fcntl
import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from lyra_voice.core.errors import LyraError
from lyra_voice.files import atomic
from lyra_voice.learning.counts import Counts
from lyra_voice.learning.lexicon import Lexicon, Word
from lyra_voice.learning.loop import Loop
from lyra_voice.learning.model import Model
from lyra_voice.learning.passages import Passage, Replay
from lyra_voice.learning.tokens import BYTES, Tokens
from lyra_voice.text.locale import Locale

FILE = "learned.npz"
_UNFINISHED = "learned.new"
_LOCK = "learned.lock"
_ERASURES = "learned.erasures"  # it grows by a byte with each
_FORMAT = 1
_WEIGHTS = "weights."
_GARBLED = (
    *(ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error),
    RuntimeError,  # a bad bit may say that a part is encrypted, or packed in an unknown way
)


class BusyError(LyraError):
    """Another process is learning."""


class OvertakenError(LyraError):
    """Something was forgotten after the file was read, and saving would bring it back."""


class DamagedError(LyraError):
    """The file cannot be made sense of."""


@dataclass
class Progress:
    turns_from: float = 0.0
    """Turns up to this UTC timestamp are never read again."""
    turns_until: float = 0.0
    """Turns up to this one have been read."""
    unstudied: int = 0
    """How many passages of the replay buffer the model has to read again, after forgetting."""


@dataclass
class Learned:
    lexicon: Lexicon
    loop: Loop = field(default_factory=Loop)
    progress: Progress = field(default_factory=Progress)
    erasures: int = 0
    """How many there had been when it was loaded."""


@contextlib.contextmanager
def locked(folder: Path, *, wait: bool = False) -> Iterator[None]:
    """For learning, which one process does at a time. Forgetting does not wait for it."""
    with contextlib.ExitStack() as stack:
        with _writing(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = stack.enter_context((folder / _LOCK).open("a"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise BusyError(f"Lyra is learning in {folder}. Try again when that ends.") from None
        yield


@contextlib.contextmanager
def changing(folder: Path) -> Iterator[None]:
    """Held only for a moment, by whoever writes the file. Reading it needs no lock."""
    with _writing(folder), (folder / _ERASURES).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (folder / _UNFINISHED).unlink(missing_ok=True)  # left by a crash
        yield


def save(learned: Learned, folder: Path) -> None:
    packed = _packed(learned)
    with changing(folder):
        check_not_overtaken(learned, folder)
        _replace(packed, folder)


def save_what_is_left(learned: Learned | None, folder: Path) -> None:
    """After forgetting, while `changing`. Whoever is learning can no longer save."""
    if learned:
        _replace(_packed(learned), folder)
    else:
        (folder / FILE).unlink(missing_ok=True)
    os.truncate(folder / _ERASURES, _erasures(folder) + 1)


def check_not_overtaken(learned: Learned, folder: Path) -> None:
    if learned.erasures != _erasures(folder):
        raise OvertakenError(
            "Lyra was told to forget something meanwhile, so it stopped learning these files. "
            "Run `lyra learn` again if they do not hold what it was to forget."
        )


def _erasures(folder: Path) -> int:
    try:
        return (folder / _ERASURES).stat().st_size
    except OSError:
        return 0


def _packed(learned: Learned) -> bytes:
    loop, model = learned.loop, learned.loop.model
    parts = {
        "format": _FORMAT,
        "progress": asdict(learned.progress),
        "confident": learned.lexicon.confident(),
        "words": [vars(word) for word in reversed(learned.lexicon.ranked())],
        "model": {
            "tokens": [piece.decode("latin-1") for piece in model.tokens.pieces[BYTES:]],
            "usual_bits": model.usual_bits,
            "steps": loop.steps,
        },
        "loop": {"bandit": loop.bandit.values, "offered": loop.replay.offered},
        "replay": loop.replay.kept,
    }
    arrays: dict[str, Any] = {
        **{name: np.array(json.dumps(part).encode()) for name, part in parts.items()},
        **{_WEIGHTS + name: weights for name, weights in model.weights.items()},
        "counts": model.counts.tokens,
        "pairs": model.counts.pairs,
    }
    np.savez_compressed(packed := io.BytesIO(), **arrays)
    return packed.getvalue()


def _replace(packed: bytes, folder: Path) -> None:
    unfinished = folder / _UNFINISHED
    with atomic.replacing(folder / FILE, unfinished):
        unfinished.write_bytes(packed)


def was_begun(folder: Path) -> bool:
    """Even if the first checkpoint is still to come, or was cut short."""
    return (folder / _LOCK).exists() or (folder / FILE).exists()


def version(folder: Path) -> tuple[int, int] | None:
    """Differs after each change, and is None while nothing has been learned."""
    try:
        status = (folder / FILE).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def load(folder: Path, locale: Locale) -> Learned:
    erasures = _erasures(folder)  # first, so that one in between is noticed
    if not version(folder):
        return Learned(Lexicon(locale), erasures=erasures)
    with _opened(folder) as file:
        about, kept = _part(file, "loop"), [Passage(*each) for each in _part(file, "replay")]
        loop = Loop(seed=about["offered"] + (steps := _part(file, "model")["steps"]))
        loop.model, loop.steps, loop.bandit.values = _model(file), steps, about["bandit"]
        loop.model.counts.pairs, loop.replay = file["pairs"], Replay(kept, about["offered"])
        words = (Word(**fields) for fields in _part(file, "words"))
        return Learned(Lexicon(locale, words), loop, Progress(**_part(file, "progress")), erasures)


def load_model(folder: Path) -> Model | None:
    """Only for scoring text. None until it has been trained."""
    with _opened(folder) as file:
        return _model(file) if _part(file, "model")["steps"] else None


def load_progress(folder: Path) -> Progress:
    if not version(folder):
        return Progress()
    with _opened(folder) as file:
        return Progress(**_part(file, "progress"))


def load_confident(folder: Path) -> list[str]:
    with _opened(folder) as file:
        return list(_part(file, "confident"))


def _model(file: Any) -> Model:
    about, counts = _part(file, "model"), Counts()
    counts.tokens = file["counts"]
    names = [name for name in file.files if name.startswith(_WEIGHTS)]
    weights = {name.removeprefix(_WEIGHTS): file[name] for name in names}
    tokens = Tokens(piece.encode("latin-1") for piece in about["tokens"])
    return Model(tokens, counts, weights, about["usual_bits"])


def _part(file: Any, name: str) -> Any:
    return json.loads(file[name].item())


@contextlib.contextmanager
def _opened(folder: Path) -> Iterator[Any]:
    path = folder / FILE
    try:
        with path.open("rb") as stream, np.load(stream) as file:
            if _part(file, "format") > _FORMAT:
                raise LyraError(f"{path} was written by a newer Lyra. Upgrade Lyra to open it.")
            yield file
    except OSError as error:
        raise LyraError(f"Cannot read {path}: {error.strerror}. Check its disk.") from error
    except _GARBLED as error:
        raise DamagedError(f"{path} is damaged. Delete it, and Lyra will learn anew.") from error


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Check that it is a folder that has room and can be written to."
        raise LyraError(f"Cannot write to {folder}: {error.strerror}. {fix}") from error
