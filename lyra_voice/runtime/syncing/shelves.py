"""The records that are synced, as shelves: one for each list, and one for the calendar."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field

from lyra_voice.core.stored.calendar import EVENT, Entry
from lyra_voice.core.stored.edits import ByKind, Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.runtime.syncing.merging import Link, mark, noted
from lyra_voice.text.locale import Locale

LIST, LINK = "list", "caldav link"
KINDS = (LIST, EVENT, LINK)
CALENDAR = ""
"""Its shelf's key. A list's is that of its record."""


@dataclass
class Shelf:
    name: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)


def item_key(_key: str, entry: Entry) -> str:
    """An item has no identity but its words."""
    return str(mark(entry))


def list_named(name: str, locale: Locale) -> tuple[str, str]:
    """The key and the name of the list that a server's "Groceries" or "Camping list" is."""
    words = [w for w in locale.plain_words(name) if w != locale.vocabulary("calendar")["list"]]
    said, names = " ".join(words), locale.vocabulary("lists")["names"]
    name = next((usual for usual, others in names.items() if said in others), said)
    return "".join(map(locale.singular, locale.plain_words(name))), name


def shelves_of(records: ByKind) -> dict[str, Shelf]:
    """With links for what has been added and removed since these were stored."""
    shelves = {CALENDAR: Shelf()}
    for record in records.get(LIST, ()):
        items = {item_key("", Entry(item)): Entry(item) for item in record.fields["items"]}
        shelves[record.key] = Shelf(record.fields["name"], items)
    for record in records.get(EVENT, ()):
        if not record.fields.get("repeats"):
            shelves[CALENDAR].entries[record.key] = Entry(**record.fields)
    for record in records.get(LINK, ()):
        link = Link(record.key, **record.fields["link"])
        shelves.setdefault(record.fields["shelf"], Shelf()).links.append(link)
    for shelf in shelves.values():
        shelf.links = noted(shelf.entries, shelf.links)
    return shelves


def edits_for(
    records: ByKind, shelves: Mapping[str, Shelf], occurrences: list[Entry] | None = None
) -> Edits:
    """What makes the records hold these. Series are the server's alone, and only copied."""
    old = {(record.kind, record.key): record for kind in KINDS for record in records.get(kind, ())}
    new = {(record.kind, record.key): record for record in _records(shelves, old)}
    if occurrences is None:
        new |= {key: record for key, record in old.items() if record.fields.get("repeats")}
    for entry in occurrences or ():
        key = f"series-{mark(entry)}"
        new[EVENT, key] = Record(EVENT, key, {**asdict(entry), "repeats": True})
    return Edits(
        keep=tuple(record for key, record in new.items() if old.get(key) != record),
        drop=tuple(record for key, record in old.items() if key not in new),
    )


def _records(
    shelves: Mapping[str, Shelf], old: Mapping[tuple[str, str], Record]
) -> Iterator[Record]:
    for key, shelf in shelves.items():
        if key == CALENDAR:
            yield from (Record(EVENT, own, asdict(entry)) for own, entry in shelf.entries.items())
        elif (kept := old.get((LIST, key))) or shelf.entries:
            items = [entry.title for entry in shelf.entries.values()]
            yield Record(
                LIST, key, {**(kept.fields if kept else {"name": shelf.name}), "items": items}
            )
        for link in shelf.links:
            state = {name: value for name, value in asdict(link).items() if name != "uid"}
            # Forgetting an event must take its link too, or it would be deleted from the server.
            event = shelf.entries.get(link.key) if key == CALENDAR and not link.removed else None
            about = asdict(event) if event else {}
            yield Record(LINK, link.uid, {"shelf": key, "link": state, **about})
