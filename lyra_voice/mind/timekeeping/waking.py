"""An alarm's music. Whatever keeps that from sounding, the alarm rings instead."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lyra_voice.core import media
from lyra_voice.core.commands import Command, Perform, Store
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.timers import Timer
from lyra_voice.mind.state import State

_STARTING_SECONDS = 1.0
_LONGEST_SILENCE = 8.0  # seconds, such as of a station that does not answer


def begin(state: State, due: Sequence[Timer]) -> Iterator[Command]:
    """Beside anything else that rings, it would only be in the way."""
    ring = state.timekeeping.ring
    kept = {record.key: record.fields for record in state.records.get(media.WAKES_TO, ())}
    fields = kept.get(str(due[0].id)) if ring and len(ring.timers) == 1 else None
    chosen = _selection(state, **fields) if fields else None
    if state.media.wakes and not chosen:
        yield Perform(media.Switch(media.Playing.STOPPED))
    state.media = replace(state.media, wakes=bool(chosen), silent_since=state.now.elapsed)
    if ring and chosen:
        state.timekeeping.ring = replace(ring, rounds=1)
        yield Perform(chosen.order())


def follow(state: State) -> Iterator[Command]:
    """Once the alarm is answered or has run out, its music ends too."""
    if not state.media.wakes:
        return
    now, ring, deck = state.now.elapsed, state.timekeeping.ring, state.media.deck
    if deck.sounding:
        state.media = replace(state.media, silent_since=now)
    patience = _LONGEST_SILENCE if state.media.playing else _STARTING_SECONDS
    if ring is None or now - state.media.silent_since > patience:
        state.media = replace(state.media, wakes=False)
        yield Perform(media.Switch(media.Playing.STOPPED))


def tidy(state: State) -> Iterator[Command]:
    """After a restart, a new alarm may get the id of one that is gone."""
    ids = {str(timer.id) for timer in state.timers}
    if stale := tuple(r for r in state.records.get(media.WAKES_TO, ()) if r.key not in ids):
        state.apply(Edits(drop=stale))
        yield Store(None, drop=stale)


def _selection(state: State, name: str, sort: str, noise: str = "") -> media.Selection | None:
    catalogue = state.media.catalogue
    if noise:
        return media.Selection(media.Sort.TRACK, name, (media.Track(noise, name),))
    if catalogue and name:
        found = catalogue.find([name], media.Sort(sort))
        is_unasked = found and found.sort is media.Sort.STATION and found.name != name
        return None if is_unasked else found
    tracks = catalogue.tracks if catalogue else ()
    return media.Selection(media.Sort.FOLDER, name, tracks) if tracks else None
