"""A three-way merge of Lyra's entries with a server's. It reads and writes nothing.

A link ties an entry here to a UID there, and says what the two last agreed on. It is stored before
the entry is first sent, so whatever is cut short can be done again without making a twin or
bringing back what was removed. An edit on one side beats a removal on the other.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

from lyra_voice.core.stored.calendar import Entry

_OURS = "lyra-"

Entries = Mapping[str, Entry]
"""By key here, and by UID there."""


@dataclass(frozen=True)
class Link:
    uid: str
    key: str
    agreed: int | None = None
    """The entry's `mark`, once the server has been seen to hold it."""
    home: str = ""
    """The URL of the collection where it was seen."""
    removed: bool = False

    @property
    def is_ours(self) -> bool:
        return self.uid.startswith(_OURS)

    def yields_to(self, there: Entry) -> bool:
        return self.agreed not in (None, mark(there))


def mark(entry: Entry) -> int:
    """It stands for the words, which must not outlive their being forgotten."""
    return zlib.crc32(
        f"{entry.title.casefold()} {entry.start} {entry.end}".encode(errors="replace")
    )


def noted(here: Entries, links: Sequence[Link]) -> list[Link]:
    """With what has been added and removed here since."""
    links = [link if link.key in here else replace(link, removed=True) for link in links]
    linked = {link.key for link in links if not link.removed}
    return links + [Link(f"{_OURS}{uuid4().hex}", key) for key in here if key not in linked]


def _unlinked(links: Sequence[Link], there: Entries) -> set[int]:
    """The marks of what others have added. What was added here too is the same thing."""
    linked = {link.uid for link in links}
    return {mark(entry) for uid, entry in there.items() if uid not in linked}


def to_send(
    here: Entries, links: Sequence[Link], there: Entries
) -> Iterator[tuple[Link, Entry | None]]:
    """What the server should hold for each link that is news to it."""
    twins = _unlinked(links, there)
    for link in links:
        held = there.get(link.uid)
        if link.removed:
            if held and not link.yields_to(held):
                yield link, None
        elif link.agreed is None and not held:
            if mark(here[link.key]) not in twins:
                yield link, here[link.key]
        elif held != (entry := here[link.key]) and entry.start and mark(entry) != link.agreed:
            yield link, entry


def merged(
    here: Entries,
    links: Sequence[Link],
    sent: Entries,
    there: Entries,
    key_of: Callable[[str, Entry], str],
) -> tuple[dict[str, Entry], list[Link]]:
    """`sent` has, by UID, the entries whose changes had all reached the server when it was read."""
    order = {key: place for place, key in enumerate(here)}
    entries: dict[str, Entry] = {}
    kept: list[Link] = []
    twins = _unlinked(links, there)

    def adopt(link: Link, entry: Entry) -> None:
        kept.append(replace(link, key=key_of(link.key, entry), agreed=mark(entry)))
        entries.setdefault(kept[-1].key, entry)

    for link in sorted(links, key=lambda link: order.get(link.key, 0)):
        held = there.get(link.uid)
        if link.removed:
            if held and (held == sent.get(link.uid) or not link.yields_to(held)):
                kept.append(replace(link, agreed=mark(held)))
        elif link.agreed is None and not held and mark(here[link.key]) in twins:
            continue  # the server's takes its place below, even if this came during the round
        elif sent.get(link.uid) != here[link.key]:
            kept.append(link)
            entries[link.key] = here[link.key]
        elif held:
            adopt(link, held)
    linked = {link.uid for link in kept}
    for uid in sorted(there.keys() - linked, key=lambda uid: there[uid].title):
        adopt(Link(uid, uid), there[uid])
    return entries, kept
