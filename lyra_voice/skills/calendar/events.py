"""Adding, moving, cancelling and finding events."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from lyra_voice.skill import (
    EVENT,
    Act,
    Naming,
    Plan,
    Record,
    Request,
    Trait,
    Wanted,
    When,
    World,
    asking,
    following,
    is_a_guess,
    just_mentioned,
    mentions,
    refusing,
    saying,
    schedule,
)

MOST = 5000
LONGEST = 200
_USUAL_LENGTH, _KEPT_FOR = timedelta(hours=1), timedelta(30)


def add(request: Request, world: World) -> Plan:
    title = (request.text or "").strip(" ,.!?")
    if not world.locale.plain_words(title):
        return asking(Wanted.TEXT, request, "calendar.what")
    if len(title) > LONGEST:
        return refusing("calendar.too_long", most=LONGEST)
    if isinstance(start := _start(request, title, world), Plan):
        return start
    length = timedelta(seconds=request.seconds or 0) or _usual_length(start)
    if (until := request.old_when) and until.time and isinstance(start, datetime):
        end = schedule.moment_of(until, start, day_begins=0, waking=False)
        length = end - start if end else length
    fields = {"title": title, "start": start.isoformat(), "end": (start + length).isoformat()}
    if same := [event for event in _events(world) if event.fields == fields]:
        return replace(saying("calendar.already", event=_told(same[0], world)), mentions=(same[0],))
    past = tuple(event for event in _events(world) if span(event)[1] < world.now.local - _KEPT_FOR)
    if len(world.kept(EVENT)) - len(past) >= MOST:
        return refusing("calendar.full", most=MOST)
    key = zlib.crc32(f"{world.now.wall} {fields}".encode(errors="replace"))
    event = Record(EVENT, str(key), fields, world.user)
    return replace(saying("calendar.added", event=_told(event, world)), keep=(event,), drop=past)


def move(request: Request, world: World) -> Plan:
    if isinstance(event := _meant(request, request.old_when, world), Plan):
        return event
    (begins, ends), title = span(event), event.fields["title"]
    was = When(None if is_all_day(event) else begins.time(), day=begins.day, month=begins.month)
    when = request.when and schedule.amended(replace(was, year=begins.year), request.when)
    if when and request.when and request.when.either_half:
        when = replace(when, time=request.when.time, either_half=True)
    if isinstance(start := _start(replace(request, when=when), title, world), Plan):
        return start
    is_alike = is_all_day(event) != isinstance(start, datetime)
    end = start + (ends - begins if is_alike else _usual_length(start))
    moved = replace(
        event, fields={"title": title, "start": start.isoformat(), "end": end.isoformat()}
    )
    return replace(saying("calendar.moved", event=_told(moved, world)), keep=(moved,))


def cancel(request: Request, world: World) -> Plan:
    if isinstance(event := _meant(request, request.when, world), Plan):
        return event
    # Undo would bring back its title and times, but not the rest of what the server held.
    if is_a_guess(request) or (world.config.caldav.url and not request.confirmed):
        return asking(Wanted.CONSENT, request, "calendar.confirm", event=_told(event, world))
    return replace(saying("calendar.cancelled", event=_told(event, world)), drop=(event,))


def find(request: Request, world: World) -> Plan:
    """When something is, or what is next."""
    if events := _called(request.text or "", world):
        return _first_of(events, world)
    nothing = saying("calendar.no_such" if request.text else "calendar.empty")
    return world.skills.or_else(request.sentence, world, nothing) if request.text else nothing


def when_is(question: str, world: World, otherwise: Plan) -> Plan:
    events = _asked_for(question, world)
    return _first_of(events, world) if events else otherwise


def refer(heard: Request, world: World) -> Request | None:
    """ "When is choir?" is no request at all, unless the calendar has a choir."""
    is_open = heard.intent is None or world.skills.has(heard.intent, Trait.CATCH_ALL)
    is_open = is_open or heard.confidence < heard.clarity
    if is_open and heard.naming is Naming.CALLED and _asked_for(heard.sentence, world):
        return replace(following.meaning("calendar.find", heard), text=heard.sentence)
    is_open = is_open or world.skills.has(heard.intent, Trait.ASIDE)
    verb, _, rest = " ".join(heard.words).partition(" ")
    if is_open and mentions([verb], "removing", world.locale) and _sought(rest, world):
        cancelling = replace(following.meaning("calendar.cancel", heard), text=rest)
        return cancelling if _called(rest, world) else None
    return None


def _asked_for(question: str, world: World) -> list[Record]:
    asks = world.kept(EVENT) and world.locale.has_cue("asks_when", question)
    return _called(question, world) if asks and _sought(question, world) else []


def _first_of(events: Sequence[Record], world: World) -> Plan:
    return replace(saying("calendar.has", event=_told(events[0], world)), mentions=(events[0],))


def _start(request: Request, title: str, world: World) -> date | Plan:
    """A day alone is all that day."""
    if (when := request.when) is None:
        return asking(Wanted.WHEN, request, "calendar.when")
    if schedule.recurs(when) or when.also:
        return asking(Wanted.CONSENT, replace(request, intent="reminder.set"), "calendar.no_series")
    now = world.now.local
    if when.time is None:
        if when.after_noon is not None:
            return asking(Wanted.WHEN, request, "calendar.what_time")
        day = schedule.day_of(when, now.date())
        return day if day and day >= now.date() else refusing("time.passed")
    usual = world.locale["times"]["day_begins"] + 1  # in English, "at seven" is in the evening
    begins = 12 if world.locale.has_cue("evening_event", title) else usual
    begins = 0 if world.locale.has_cue("morning_event", title) else begins
    return schedule.moment_of(when, now, day_begins=begins, waking=False) or refusing("time.passed")


def _usual_length(start: date) -> timedelta:
    return _USUAL_LENGTH if isinstance(start, datetime) else timedelta(1)


def _meant(request: Request, when: When | None, world: World) -> Record | Plan:
    if _sought(request.text or "", world) or when:
        events = _called(request.text or "", world)
    else:
        events = list(just_mentioned(world, EVENT))
    if when and (day := schedule.day_of(when, world.now.local.date())):
        events = [event for event in events if span(event)[0].date() == day]
    if when and when.time:
        clock = when.time.hour % 12, when.time.minute
        events = [e for e in events if (span(e)[0].hour % 12, span(e)[0].minute) == clock]
    if not events:
        return refusing("calendar.no_such")
    if any(event.fields.get("repeats") for event in events):
        return refusing("calendar.series")
    if len(events) > 1:
        return refusing("calendar.which", events=[_told(event, world) for event in events[:3]])
    return events[0]


def _sought(said: str, world: World) -> set[str]:
    words = world.locale.key_words
    return words(said).keys() - words(world.locale.vocabulary("calendar")["general"]).keys()


def _called(said: str, world: World) -> list[Record]:
    """Those to come, soonest first."""
    sought, words = _sought(said, world), world.locale.key_words
    coming = [event for event in _events(world) if span(event)[1] > world.now.local]
    fitting = {
        title for title in {e.fields["title"] for e in coming} if sought <= words(title).keys()
    }
    return [event for event in coming if event.fields["title"] in fitting]


def _events(world: World) -> list[Record]:
    return sorted(world.kept(EVENT), key=lambda event: event.fields["start"])


def span(event: Record) -> tuple[datetime, datetime]:
    return datetime.fromisoformat(event.fields["start"]), datetime.fromisoformat(
        event.fields["end"]
    )


def is_all_day(event: Record) -> bool:
    return "T" not in event.fields["start"]


def _told(event: Record, world: World) -> Act:
    start, end = span(event)
    values = {"title": event.fields["title"], "day": start}
    if not is_all_day(event):
        return Act("event.at", {**values, "occasion": schedule.occasion_at(start, world)})
    last = end - timedelta(1)
    return Act("event.days", {**values, "last": last}) if last > start else Act("event.day", values)
