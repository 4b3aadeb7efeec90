"""Whether phones may reach the page, and which. It is one file, so no daemon need be running."""

import contextlib
import fcntl
import hashlib
import hmac
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lyra_voice.core.clock import Moment, RealClock
from lyra_voice.core.errors import LyraError
from lyra_voice.core.limits import printable
from lyra_voice.files import atomic

FILE = "phones.json"
CODE_SECONDS, GUESSES = 300, 5
_DIGITS, _LONGEST_NAME = 8, 40


class Phone(BaseModel):
    number: int
    name: str
    paired_at: float
    digest: str
    """Of its key, which only the phone has."""


class Access(BaseModel):
    place: tuple[str, int] | None = None
    """The address and port on which phones are served. None is off."""
    phones: list[Phone] = []
    ever_paired: int = 0


def read(folder: Path) -> Access:
    path = folder / FILE
    try:
        return Access.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Access()
    except OSError as error:
        raise LyraError(f"Cannot read {path}: {error.strerror}. Check its disk.") from None
    except ValidationError:
        raise LyraError(f"{path} is damaged. Delete it, and pair the phones again.") from None


@contextlib.contextmanager
def changing(folder: Path) -> Iterator[Access]:
    draft = folder / f"{FILE}.new"
    try:
        with os.fdopen(os.open(folder / "phones.lock", os.O_CREAT, 0o600)) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield (access := read(folder))
            with atomic.replacing(folder / FILE, draft):
                draft.write_text(access.model_dump_json(indent=2), encoding="utf-8")
    except OSError as error:
        raise LyraError(f"Cannot write to {folder}: {error.strerror}. Check its disk.") from None


def turn_off(folder: Path) -> None:
    """The pairings are kept."""
    if read(folder).place:
        with changing(folder) as access:
            access.place = None


def unpair(folder: Path, which: str) -> list[Phone]:
    """By number or name, or "all". Returns those that went."""
    phones = read(folder).phones
    gone = [p for p in phones if which == str(p.number)] or [
        p for p in phones if which.casefold() in ("all", p.name.casefold())
    ]
    if not gone:
        raise LyraError(f"No phone is paired as {which[:60]!r}. `lyra ui --phones` lists them.")
    with changing(folder) as access:
        access.phones = [phone for phone in access.phones if phone not in gone]
    return gone


class Pairing:
    """Trades a code for a key, and knows the keys. For any thread."""

    def __init__(self, folder: Path, clock: Callable[[], Moment] | None = None) -> None:
        self._folder, self._clock, self._lock = folder, clock or RealClock(), threading.Lock()
        self._code, self._until, self._guesses_left = "", 0.0, 0

    def invite(self) -> str:
        """Any earlier code is void."""
        with self._lock:
            self._code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
            self._until, self._guesses_left = self._clock().elapsed + CODE_SECONDS, GUESSES
            return self._code

    def pair(self, code: str, name: str) -> str | None:
        """Returns the phone's key."""
        with self._lock:
            self._guesses_left -= 1
            is_open = self._guesses_left >= 0 and self._clock().elapsed < self._until
            digits = "".join(filter(str.isdecimal, code))
            if not (is_open and hmac.compare_digest(digits.encode(), self._code.encode())):
                return None
            key, name = secrets.token_urlsafe(24), printable(name).strip()[:_LONGEST_NAME]
            with changing(self._folder) as access:
                access.ever_paired = number = access.ever_paired + 1
                phone = Phone(number=number, name=name, paired_at=time.time(), digest=_digest(key))
                access.phones.append(phone)
            self._guesses_left = 0
            return key

    def knows(self, key: str) -> bool:
        """It reads the file each time, so that unpairing takes effect at once."""
        access = read(self._folder)
        return bool(access.place) and _digest(key) in (phone.digest for phone in access.phones)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
