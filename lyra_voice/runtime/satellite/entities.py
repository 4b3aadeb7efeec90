"""What Home Assistant shows of Lyra: a media player, a mute switch and the voice's volume."""

import math
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from aioesphomeapi import MediaPlayerCommand as Command
from aioesphomeapi import MediaPlayerEntityFeature as Feature
from aioesphomeapi import MediaPlayerState

from lyra_voice.adapters.esphome.connection import Message
from lyra_voice.adapters.esphome.server import api
from lyra_voice.core.errors import LyraError
from lyra_voice.core.events import Event, MuteSwitched
from lyra_voice.core.media import Ordered, Play, Playing, Switch, Track, VolumeSet
from lyra_voice.core.messaging.messages import plain_text
from lyra_voice.core.reports import Failed
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.mind import floor
from lyra_voice.mind.state import State
from lyra_voice.runtime.conductor import Conductor

_PLAYER, _MUTE, _VOICE = 1, 2, 3
_QUIETEST_VOICE = 10  # percent, at which Lyra can still be heard to say how to turn it up
_STEP = 10
_STATES = {
    Playing.PLAYING: MediaPlayerState.PLAYING,
    Playing.PAUSED: MediaPlayerState.PAUSED,
    Playing.STOPPED: MediaPlayerState.IDLE,
}
_SWITCHES = {
    Command.PLAY: Playing.PLAYING,
    Command.PAUSE: Playing.PAUSED,
    Command.STOP: Playing.STOPPED,
}

# The player names no formats, so Home Assistant sends each file as it is and converts nothing.
LISTED = (
    api.ListEntitiesMediaPlayerResponse(
        key=_PLAYER,
        object_id="media_player",
        name="Media player",
        supports_pause=True,
        feature_flags=Feature.PLAY_MEDIA
        | Feature.BROWSE_MEDIA
        | Feature.MEDIA_ANNOUNCE
        | Feature.PLAY
        | Feature.PAUSE
        | Feature.STOP
        | Feature.VOLUME_SET
        | Feature.VOLUME_STEP
        | Feature.VOLUME_MUTE,
    ),
    api.ListEntitiesSwitchResponse(
        key=_MUTE, object_id="mute", name="Mute", icon="mdi:microphone-off"
    ),
    api.ListEntitiesNumberResponse(
        key=_VOICE,
        object_id="voice_volume",
        name="Voice volume",
        icon="mdi:account-voice",
        min_value=_QUIETEST_VOICE,
        max_value=100,
        step=1,
        unit_of_measurement="%",
    ),
)


class Controls:
    def __init__(self, conductor: Conductor) -> None:
        self._conductor = conductor
        self._audible = conductor.state.media.volume
        """The music's volume before it was muted."""

    def states(self, state: State) -> list[Message]:
        media = state.media
        return [
            api.MediaPlayerStateResponse(
                key=_PLAYER,
                state=_STATES[media.deck.state],
                volume=media.volume / 100,
                muted=not media.volume,
            ),
            api.SwitchStateResponse(key=_MUTE, state=state.muted),
            api.NumberStateResponse(key=_VOICE, state=round(100 * floor.phrase(state, ()).volume)),
        ]

    def obey(self, command: Message) -> None:
        """In the loop's thread."""
        try:
            self._carry_out(command)
        except LyraError as error:
            self._conductor.report(Failed(f"Cannot do as Home Assistant asks: {error}"))
        self._conductor.think()

    def _carry_out(self, command: Message) -> None:
        conductor = self._conductor
        match command:
            case api.SwitchCommandRequest() if command.key == _MUTE:
                conductor.mailbox.post(MuteSwitched(command.state))
            case api.NumberCommandRequest() if command.key == _VOICE:
                level = {"value": max(_percent(command.state), _QUIETEST_VOICE) / 100}
                setting = Record("setting", "volume", level, conductor.state.user)
                conductor.edit(Edits(keep=(setting,)))
            case api.MediaPlayerCommandRequest() if command.key == _PLAYER:
                for event in list(self._for_the_player(command)):
                    conductor.mailbox.post(event)

    def _for_the_player(self, request: Message) -> Iterator[Event]:
        media = self._conductor.state.media
        self._audible = media.volume or self._audible or _STEP
        volumes = {
            Command.MUTE: 0,
            Command.UNMUTE: self._audible,
            Command.VOLUME_UP: _percent(media.volume + _STEP),
            Command.VOLUME_DOWN: _percent(media.volume - _STEP),
        }
        switches = _SWITCHES | {
            Command.TOGGLE: Playing.PAUSED if media.playing else Playing.PLAYING
        }
        if request.has_volume:
            yield VolumeSet(_percent(100 * request.volume))
        if request.has_media_url:
            yield Ordered(Play((_track(request.media_url),)))
        elif request.has_command and request.command in volumes:
            yield VolumeSet(volumes[request.command])
        elif request.has_command and request.command in switches:
            yield Ordered(Switch(switches[request.command]))


def _percent(level: float) -> int:
    if math.isnan(level):
        raise LyraError("the volume is not a number.")
    return round(min(max(level, 0), 100))


def _track(url: str) -> Track:
    """Never a file of this machine. The title leaves out the query, which may hold a signature."""
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.hostname:
        raise LyraError("only an http or https address can be played.")
    name = plain_text(unquote(PurePosixPath(address.path).stem).replace("_", " "))
    return Track(address.geturl(), name[:100] or address.hostname)
