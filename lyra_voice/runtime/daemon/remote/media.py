"""The music's part of `status`."""

from typing import Any

from lyra_voice.adapters.control import Message
from lyra_voice.runtime.daemon.loop import Daemon


def summary(daemon: Daemon) -> Message:
    media, library = daemon.conductor.state.media, daemon.music.jukebox.library
    track = media.deck.track
    return {
        "media": {
            "state": str(media.deck.state),
            "title": track.title if track else None,
            "artist": track.artist if track else None,
            "volume": media.volume,
            "dropouts": daemon.music.outlet.dropouts,
            "files": library.files if library else 0,
            "files_read": library.files_read if library else 0,
            "indexing": bool(media.catalogue and not media.catalogue.complete),
        }
    }


COMMANDS: dict[str, Any] = {}
