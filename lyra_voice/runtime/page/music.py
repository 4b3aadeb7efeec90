"""The player, as the page shows it, and what its buttons order."""

from typing import Any

from lyra_voice.adapters.control import Message
from lyra_voice.core import media
from lyra_voice.core.media import Ordered, Playing, Sort
from lyra_voice.mind.state import State
from lyra_voice.runtime.page.wording import refusal

_BUTTONS: dict[str, media.Order] = {
    "pause": media.Switch(Playing.PAUSED),
    "resume": media.Switch(Playing.PLAYING),
    "stop": media.Switch(Playing.STOPPED),
    "next": media.Skip(1),
    "previous": media.Skip(-1),
}
_IN_NO_ORDER = (Sort.ARTIST, Sort.GENRE)


def shown(player: media.Media) -> dict[str, Any]:
    deck, catalogue = player.deck, player.catalogue
    track = deck.track
    return {
        "state": deck.state,
        "track": track and {"title": track.title, "artist": track.artist, "album": track.album},
        "queued": deck.queued,
        "shuffled": deck.shuffled,
        "volume": player.volume,
        "has_tracks": bool(catalogue and catalogue.tracks),
        "stations": [station.title for station in catalogue.stations] if catalogue else [],
    }


def event_for(message: Message, state: State) -> media.Ordered | media.VolumeSet:
    match message:
        case {"volume": int(percent)} if 0 <= percent <= 100:
            return media.VolumeSet(percent)
        case {"shuffle": bool(on)}:
            return Ordered(media.Shuffle(on))
        case {"button": str(button)} if button in _BUTTONS:
            return Ordered(_BUTTONS[button])
        case {"text": str(name)}:
            return Ordered(_play(name.strip()[:200], state))
    raise refusal(state, "refused.unknown")


def _play(name: str, state: State) -> media.Play:
    """With no name, anything at all."""
    catalogue = state.world().media.catalogue
    if catalogue and catalogue.tracks and not name:
        return media.Play(catalogue.tracks, shuffled=True)
    if not (found := catalogue and name and catalogue.find([name])):
        raise refusal(state, "refused.no_music", name=name)
    return media.Play(found.tracks, shuffled=found.sort in _IN_NO_ORDER)
