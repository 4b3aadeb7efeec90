"""`lyra forget`: through the daemon if one is running, and otherwise in the file."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from lyra_voice.adapters import control
from lyra_voice.adapters.store import damage
from lyra_voice.adapters.store.database import FILE, Database, exists_in
from lyra_voice.core.clock import Moment, RealClock
from lyra_voice.core.errors import LyraError
from lyra_voice.core.limits import LONGEST_TEXT
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.learning import unlearning
from lyra_voice.runtime.storage.store_access import in_file_or_daemon
from lyra_voice.text.eraser import Eraser
from lyra_voice.text.locale import Locale
from lyra_voice.text.losses import Loss


@dataclass(frozen=True)
class Wish:
    locale: Locale
    words: str = ""
    last: bool = False
    everything: bool = False
    user: str | None = None

    def __post_init__(self) -> None:
        if len(self.words) > LONGEST_TEXT:
            raise LyraError(f"The words are over the limit of {LONGEST_TEXT:,} characters.")
        if bool(self.locale.plain_words(self.words)) + self.last + self.everything != 1:
            raise LyraError("Say what to forget: some words, or --last, or --all.")

    @classmethod
    def of(cls, message: control.Message, locale: Locale) -> "Wish":
        user = message.get("user")
        flags = message.get("last") is True, message.get("everything") is True
        return cls(
            locale, str(message.get("words") or ""), *flags, None if user is None else str(user)
        )

    @property
    def eraser(self) -> Eraser:
        """All but `last`, which takes the store to find."""
        return Eraser(Erasure(self.everything, self.words, user=self.user), self.locale)


def preview(wish: Wish, folder: Path) -> list[Loss]:
    """What `forget` would take. It changes nothing, and a daemon may be running."""
    lost = []
    if exists_in(folder):
        with contextlib.closing(Database(folder, only_reading=True)) as database:
            lost = database.would_erase(
                Eraser(erasure_for(wish, database), wish.locale), RealClock()()
            )
    words = unlearning.covered(wish.eraser, folder)
    aside = (Loss("damaged file", str(path)) for path in damage.set_aside_in(folder))
    return [*lost, *(Loss("word", word) for word in words), *aside]


def forget(wish: Wish, folder: Path) -> dict[str, int]:
    """Returns how many of each kind of thing went."""
    if not any(folder.glob(f"{FILE}*")):  # a backup may have outlived it
        return unlearning.erase(wish.eraser, folder)

    def in_file(database: Database) -> control.Message:
        eraser, now = Eraser(erasure_for(wish, database), wish.locale), RealClock()()
        words = unlearn(eraser, database, now)
        return {"forgotten": database.erase(eraser, now) | words}

    request = {"command": "forget", **vars(wish)}
    del request["locale"]  # the daemon has its own
    return dict(in_file_or_daemon(folder, in_file, request)["forgotten"])


def unlearn(eraser: Eraser, database: Database, now: Moment) -> dict[str, int]:
    """Before the store is erased, while it still tells which words are going."""

    def erased() -> list[str]:
        return [loss.text for loss in database.would_erase(eraser, now)]

    return unlearning.erase(eraser, database.folder, erased)


def caveats(folder: Path) -> list[str]:
    """About copies that somebody has left in the folder."""
    own = {folder / f"{FILE}{end}" for end in ("-wal", "-shm", ".backup", ".backup.new")}
    foreign = sorted({*folder.glob(f"{FILE}?*")} - own)
    return [f"{path} is not Lyra's own, and may hold a copy. Delete it too." for path in foreign]


def erasure_for(wish: Wish, database: Database) -> Erasure:
    if not wish.last:
        return wish.eraser.erasure
    user, conversation = database.history.latest(wish.user) or (wish.user, None)
    return Erasure(conversation=conversation, user=user)
