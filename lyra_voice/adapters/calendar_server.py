"""A CalDAV server's events and to-dos. Importing it is costly, so that waits until one is set."""

import contextlib
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from itertools import islice, takewhile
from typing import Any

import niquests
import recurring_ical_events
from caldav.davclient import DAVClient
from caldav.elements.dav import GetEtag, SyncToken
from caldav.lib.error import AuthorizationError, ConsistencyError

from lyra_voice.config import Config
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.errors import ConfigError
from lyra_voice.core.stored.calendar import Entry

TODOS, EVENTS = "VTODO", "VEVENT"
_BEHIND, _SERIES_AHEAD, _AHEAD = timedelta(7), timedelta(370), timedelta(36_500)
_MOST_OF_A_SERIES = 400
_LONGEST = 200  # characters of a title

logging.getLogger("caldav").setLevel(logging.CRITICAL + 1)  # its warnings quote the entries


@dataclass
class Collection:
    """A calendar or a task list."""

    url: str
    name: str
    takes: list[str]
    version: tuple[str | None, date]
    todos: dict[str, Entry] = field(default_factory=dict)
    """The open ones, by UID."""
    events: dict[str, Entry] = field(default_factory=dict)
    """Those that happen once, by UID."""
    occurrences: list[Entry] = field(default_factory=list)
    """Of those that repeat."""
    objects: dict[str, Any] = field(default_factory=dict)
    """As they were read, so that a change is refused if somebody else has made one since."""


class CalendarServer:
    """For one thread at a time. Whatever goes wrong is a `ServiceError`."""

    def __init__(self, config: Config) -> None:
        self._settings = settings = config.caldav
        try:
            password = settings.password.reveal("caldav.password")
        except ConfigError as error:
            raise ServiceError("no_token", str(error)) from None
        self._client: Any = DAVClient(
            f"{settings.url}/",
            username=settings.user or None,
            password=password or None,
            timeout=round(config.timeouts.caldav + 0.5),
            enable_rfc6764=False,
            rate_limit_handle=False,
        )
        # No host but the server is asked anything: no proxy, and no certificate authority.
        self._client.session = niquests.Session(revocation_configuration=None)
        self._client.session.trust_env = False
        self._known: Mapping[str, Collection] = {}

    def collections(self, today: date) -> list[Collection]:
        """Only those that have changed are read again."""
        with self._explained():
            found = [self._read(each, today) for each in self._client.principal().calendars()]
        self._known = {collection.url: collection for collection in found}
        return sorted(found, key=lambda collection: collection.url)

    def make(self, name: str, takes: str) -> str:
        """Returns its URL."""
        with self._explained():
            principal = self._client.principal()
            return str(principal.make_calendar(name, None, [takes]).url)

    def add(self, url: str, uid: str, entry: Entry) -> None:
        """One that is there already stays as it is: it may have been ticked off since."""
        with self._explained(), contextlib.suppress(ConsistencyError):
            calendar = self._client.calendar(url=url)
            if entry.start:
                times = {"dtstart": _sent(entry.start), "dtend": _sent(entry.end)}
                calendar.add_event(uid=uid, summary=entry.title, no_overwrite=True, **times)
            else:
                calendar.add_todo(uid=uid, summary=entry.title, no_overwrite=True)

    def move(self, collection: Collection, uid: str, entry: Entry) -> None:
        """All but its times stays as it is."""
        with self._changing(collection, uid) as event:
            with event.edit_icalendar_component() as component:
                for name in ("DTSTART", "DTEND", "DURATION"):
                    component.pop(name, None)
                component.start, component.end = _sent(entry.start), _sent(entry.end)
            event.save()

    def remove(self, collection: Collection, uid: str) -> None:
        """A to-do is only ticked off, so a phone can bring it back."""
        with self._changing(collection, uid) as found:
            found.complete() if uid in collection.todos else found.delete()

    @contextlib.contextmanager
    def _changing(self, collection: Collection, uid: str) -> Iterator[Any]:
        collection.version = None, collection.version[1]  # even a failure alters the object
        with self._explained():
            yield collection.objects[uid]

    def _read(self, calendar: Any, today: date) -> Collection:
        url, version = str(calendar.url), (calendar.get_property(SyncToken()), today)
        name = _title(calendar.get_display_name() or "")
        known = self._known.get(url)
        if known and version[0] and (known.version, known.name) == (version, name):
            return known
        collection = Collection(url, name, calendar.get_supported_components(), version)
        since = datetime.combine(today - _BEHIND, datetime.min.time()).astimezone()
        found = calendar.search(todo=True, props=[GetEtag()]) if TODOS in collection.takes else []
        if EVENTS in collection.takes:
            found += calendar.search(event=True, start=since, end=since + _AHEAD, props=[GetEtag()])
        for each in found:
            with contextlib.suppress(ValueError, KeyError, OverflowError):  # it is malformed
                _take(each, collection, since)
        return collection

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        """In words of Lyra's own, since the library's may quote an entry."""
        url = self._settings.url
        try:
            yield
        except AuthorizationError:
            raise ServiceError("refused", f"{url} refuses the login, or the change") from None
        except OSError:
            raise ServiceError("unreachable", f"{url} cannot be reached") from None
        except Exception as error:
            cause = type(error).__name__
            raise ServiceError(
                "failed", f"{url} does not answer as CalDAV does ({cause})"
            ) from None


def _take(found: Any, collection: Collection, since: datetime) -> None:
    component = found.icalendar_component
    uid, title = str(component["UID"]), _title(component.get("SUMMARY", ""))
    if not title or component.get("STATUS") == "CANCELLED":
        return
    collection.objects[uid] = found
    if component.name == TODOS:
        collection.todos[uid] = Entry(title)
    elif any(name in component for name in ("RRULE", "RDATE", "RECURRENCE-ID")):
        series = recurring_ical_events.of(found.icalendar_instance).after(since)
        last = (since + _BEHIND + _SERIES_AHEAD).date().isoformat()
        held = (each for each in series if each.get("STATUS") != "CANCELLED")
        entries = map(_event, islice(held, _MOST_OF_A_SERIES))
        collection.occurrences += takewhile(lambda entry: entry.start < last, entries)
    else:
        collection.events[uid] = _event(component)


def _event(component: Any) -> Entry:
    start, end = (
        (at.astimezone().replace(tzinfo=None) if isinstance(at, datetime) else at).isoformat()
        for at in (component.start, component.end)
    )
    return Entry(_title(component.get("SUMMARY", "")), start, end)


def _title(text: object) -> str:
    return " ".join(str(text).split())[:_LONGEST]


def _sent(at: str) -> date:
    return datetime.fromisoformat(at).astimezone(UTC) if "T" in at else date.fromisoformat(at)
