"""The player, as the page shows it, and what its buttons order."""

from typing import Any

from lyra_voice.adapters.control import Message
from lyra_voice.core import media
from lyra_voice.core.errors import LyraError
from lyra_voice.core.media import Ordered, Playing
from lyra_voice.language.wording import word
from lyra_voice.mind.state import State
from lyra_voice.runtime.page.wording import refusal
from lyra_voice.skills import forms

_BUTTONS: dict[str, media.Order] = {
    "pause": media.Switch(Playing.PAUSED),
    "resume": media.Switch(Playing.PLAYING),
    "stop": media.Switch(Playing.STOPPED),
    "next": media.Skip(1),
    "previous": media.Skip(-1),
}
_LONGEST_NAME = 200


def shown(state: State) -> dict[str, Any]:
    deck, catalogue = state.media.deck, state.media.catalogue
    track, noises = deck.track, state.locale.vocabulary("media")["noises"]
    stations = [station.title for station in catalogue.stations] if catalogue else []
    return {
        "state": deck.state,
        "track": track and {"title": track.title, "artist": track.artist, "album": track.album},
        "skips": bool(track and not track.live and not track.location.startswith(media.NOISE)),
        "shuffled": deck.shuffled,
        "volume": state.media.volume,
        "has_tracks": bool(catalogue and catalogue.tracks),
        "presets": [*stations, *(noises[kind][0] for kind in ("rain", "waves", "white"))],
    }


def events_for(message: Message, state: State) -> list[media.Ordered | media.VolumeSet]:
    match message:
        case {"volume": int(percent)} if 0 <= percent <= 100:
            return [media.VolumeSet(percent)]
        case {"shuffle": bool(on)}:
            return [Ordered(media.Shuffle(on))]
        case {"button": str(button)} if button in _BUTTONS:
            return [Ordered(_BUTTONS[button])]
        case {"text": str(name)}:
            plan = forms.play(name[:_LONGEST_NAME], state.world())
            if not plan.orders:
                raise LyraError(word(plan.say, state.locale, state.skills))
            return list(map(Ordered, plan.orders))
    raise refusal(state, "refused.unknown")
