"""The music's part in a turn: its volume, when it dips, and a word when it falters."""

from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core import media
from lyra_voice.core.clock import NEVER
from lyra_voice.core.commands import Command, Perform, Store
from lyra_voice.core.events import Event, Heard, Restored
from lyra_voice.core.meaning import Act, Naming
from lyra_voice.core.reports import MusicVolume
from lyra_voice.core.stored.edits import Edits
from lyra_voice.mind import floor
from lyra_voice.mind.state import Purpose, State
from lyra_voice.mind.timekeeping import ringing, waking

_DIPPED = 0.18  # 15 dB
_MUSIC_TO_RING = 0.5  # the gain at which a song is about as loud
_AWAY_SECONDS = 4 * 3600.0


def observe(state: State, event: Event) -> Iterator[Command]:
    match event:
        case media.Ordered(order):
            yield from perform(state, order)
        case media.VolumeSet(percent):
            record = media.volume_record(min(max(percent, 0), 100), state.user)
            state.apply_for_good(Edits(keep=(record,)))
            yield Store(None, keep=(record,))
        case media.DeckChanged(deck):
            state.media = replace(state.media, deck=deck)
            if state.media.playing and state.media.away is not media.Playing.PLAYING:
                state.media = replace(state.media, away_until=NEVER)
        case media.Elsewhere(away):
            until = state.now.elapsed + _AWAY_SECONDS
            state.media = replace(state.media, away=away, away_until=until)
        case Restored():
            yield from waking.tidy(state)
        case media.Catalogued(catalogue):
            state.media = replace(state.media, catalogue=catalogue)
        case media.Faltered(mishap, track):
            state.media = replace(state.media, untold=Act(f"media.{mishap}", {"name": track.title}))
        case Heard(request, final=False) if request.naming is Naming.CALLED:
            state.media = replace(state.media, addressed=True)
    if state.media.addressed and not state.attention.utterances:
        state.media = replace(state.media, addressed=False)
    yield from waking.follow(state)
    yield from _follow_the_volume(state)
    yield from _tell(state)


def perform(state: State, order: media.Order) -> Iterator[Command]:
    """Whoever takes an alarm's music in hand is awake, and it is theirs from then on."""
    if state.media.wakes and isinstance(order, media.Play | media.Skip | media.Switch):
        state.media = replace(state.media, wakes=False)
        yield from ringing.dismiss(state)
    yield Perform(order)


def is_dipped(state: State) -> bool:
    """Only words can tell a request from a remark, so a voice alone is not enough."""
    now, attention = state.now.elapsed, state.attention
    awaits = now < attention.summoned_until or (
        state.dialogue.question is not None and now < attention.attentive_until
    )
    rings = state.timekeeping.ring is not None and not state.media.wakes
    return bool(state.floor.reply or rings or awaits or state.media.addressed)


def gain(state: State) -> float:
    """Loudness goes roughly by the square root of the gain, so equal steps sound equal."""
    least = _MUSIC_TO_RING * state.config.ring.min_volume if state.media.wakes else 0
    return max((state.media.volume / 100) ** 2, least) * (_DIPPED if is_dipped(state) else 1)


def _follow_the_volume(state: State) -> Iterator[Command]:
    """What was asked for comes before the settings file, however it came to be stored."""
    kept = (r.fields["value"] for r in state.records.get("setting", ()) if r.key == media.VOLUME)
    percent = round(100 * next(kept, state.config.media.volume))
    if percent != state.media.volume:
        state.media = replace(state.media, volume=percent)
        if state.media.deck.track:
            yield MusicVolume(percent)


def _tell(state: State) -> Iterator[Command]:
    is_busy = state.floor.reply or state.turn.busy or state.media.addressed
    if (news := state.media.untold) and not (is_busy or state.timekeeping.ring):
        state.media = replace(state.media, untold=None)
        speech = floor.phrase(state, [news])
        yield from floor.speak(state, speech, Purpose.ANNOUNCEMENT, invites_follow_up=False)
