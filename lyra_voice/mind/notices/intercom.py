"""Passes a message to other rooms, and says what became of it."""

import difflib
from collections.abc import Iterator, Sequence

from lyra_voice.core.commands import Command
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.messaging.notices import Delivery, Told, words_of
from lyra_voice.language.wording import word
from lyra_voice.mind import floor
from lyra_voice.mind.notices import remarks
from lyra_voice.mind.notices.outputs import Tell
from lyra_voice.mind.notices.pressure import DriveType
from lyra_voice.mind.state import Purpose, State

_NAMED_AT_MOST = 4


def tell(state: State, request: Request) -> Iterator[Command]:
    rooms, place = state.notices.rooms, request.place
    if rooms is None:
        trouble = Act("room.not_set_up")
    elif not rooms.connected:
        trouble = Act("room.offline")
    elif place and _matching(state, place, (rooms.here, *rooms.others)) == (rooms.here,):
        trouble = Act("room.this_one")
    elif wanted := _matching(state, place, rooms.others) if place else rooms.others:
        message = Act("room.message", {"room": rooms.here, "text": request.text})
        yield Tell(wanted, word([message], state.locale, state.skills))
        return
    elif place and rooms.others:
        trouble = Act("room.unknown", {"place": place, "rooms": _named(state, rooms.others)})
    else:
        trouble = Act("room.none")
    yield from floor.speak(state, floor.phrase(state, [trouble]), Purpose.ANSWER)


def confirm(state: State, told: Told) -> None:
    acts = [
        Act(f"room.{delivery}", {"rooms": _named(state, rooms)})
        for delivery in Delivery
        if (rooms := [room for room, result in told.deliveries if result is delivery])
    ]
    remarks.make(state, DriveType.ACKNOWLEDGEMENT, acts)


def _matching(state: State, place: str, rooms: Sequence[str]) -> tuple[str, ...]:
    """The room of that name, else all whose names hold it, else one that it may be misheard for."""
    fillers = frozenset(state.locale["intercom"]["fillers"])
    said = words_of(place) - fillers
    exact = tuple(room for room in rooms if words_of(room) - fillers == said)
    wider = tuple(room for room in rooms if said and said <= words_of(room))
    if exact or wider or any(map(str.isdigit, place)):
        return exact or wider
    return tuple(difflib.get_close_matches(place.casefold(), rooms, n=1, cutoff=0.9))


def _named(state: State, rooms: Sequence[str]) -> list[str]:
    words = state.locale["intercom"]
    if len(rooms) > _NAMED_AT_MOST:
        return [words["many"].format(count=len(rooms))]
    return [words["one"].format(room=room) for room in rooms]
