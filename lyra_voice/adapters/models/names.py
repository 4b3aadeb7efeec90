"""Telling a path from a model's name, and answering a misspelt name."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lyra_voice.core.errors import LyraError


def is_written_as_path(name: str) -> bool:
    return name.startswith(("/", "~", "."))


def expand(name: str) -> Path:
    try:
        return Path(name).expanduser().absolute()
    except RuntimeError:
        raise LyraError(f"There is no home folder for {name!r}; write the full path.") from None


@contextmanager
def reading_path_of(setting: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LyraError(
            f"Cannot read {error.filename} ({error.strerror}); put that right, or change {setting}."
        ) from error


def suggestion(name: str, known: Iterable[str]) -> str:
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0)
    return f"did you mean {by_lower_case[nearest[0]]!r}?"
