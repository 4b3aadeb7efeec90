"""Music and radio: what there is to play, what is playing, and the orders that change it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from lyra_voice.core.clock import NEVER
from lyra_voice.core.meaning import Act
from lyra_voice.core.stored.records import Record

NOISE = "noise:"
"""Before "white", "pink", "brown", "rain" or "waves", the location of a generated sound."""
WAKES_TO = "alarm music"
"""The kind of record that holds, under an alarm's id, the `name` and `sort` of its music."""
VOLUME = "music volume"
"""The key of its record among the settings."""


@dataclass(frozen=True, slots=True)
class Track:
    location: str
    """A file's absolute path, an http or https address, or a `NOISE`."""
    title: str
    artist: str = ""
    album: str = ""
    genre: str = ""
    seconds: float = 0.0
    """0 if it is not known, or has no end."""
    live: bool = False
    """A station, for which an end is a dropped connection."""


class Sort(StrEnum):
    """What a name can be the name of. Of two that fit alike, the first is meant."""

    STATION = "station"
    PLAYLIST = "playlist"
    ARTIST = "artist"
    GENRE = "genre"
    TRACK = "track"
    ALBUM = "album"
    FOLDER = "folder"


@dataclass(frozen=True)
class Selection:
    sort: Sort
    name: str
    tracks: Sequence[Track]
    likeness: float = 1.0
    """Of its name to the words that found it."""

    def order(self, *, shuffled: bool = False) -> "Play":
        """One with no name is the whole folder."""
        has_no_order = not self.name or self.sort in (Sort.ARTIST, Sort.GENRE)
        return Play(self.tracks, shuffled or has_no_order)


class Catalogue(Protocol):
    """It never changes, and asks no disk."""

    tracks: Sequence[Track]
    stations: Sequence[Track]
    complete: bool
    """The whole folder has been read."""
    names: Sequence[str]
    """For recognition to listen for, the likeliest to be asked for first."""

    def find(self, wordings: Sequence[str], sort: Sort | None = None) -> Selection | None:
        """The name that sounds most like one of these, of that sort by preference."""


class Playing(StrEnum):
    PLAYING = "playing"
    PAUSED = "paused"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Deck:
    """What the player is doing."""

    state: Playing = Playing.STOPPED
    track: Track | None = None
    """Also while it is paused or stopped, since it can be resumed."""
    to_come: int = 0
    shuffled: bool = False
    repeats: bool = False
    sleeps_at: float | None = None
    """On the steady clock."""
    sounding: bool = False
    """It plays, and is not waiting for a disk, a server or a loudspeaker."""


@dataclass(frozen=True)
class Media:
    """All that the mind knows of it."""

    deck: Deck = Deck()
    volume: int = 50
    """In percent."""
    catalogue: Catalogue | None = None
    away: Playing = Playing.STOPPED
    """What Lyra last had another player do, such as Home Assistant's."""
    away_until: float = NEVER
    """After this, there is no telling what that one is doing."""
    wakes: bool = False
    """It plays in place of an alarm's ring."""
    silent_since: float = NEVER
    addressed: bool = False
    """Somebody has called Lyra, and is still speaking."""
    untold: Act | None = None
    """A mishap that waits for the floor."""

    @property
    def playing(self) -> bool:
        return self.deck.state is Playing.PLAYING


def volume_record(percent: int, user: str) -> Record:
    return Record("setting", VOLUME, {"value": percent / 100}, user)


@dataclass(frozen=True)
class Play:
    """In place of whatever was queued."""

    tracks: Sequence[Track]
    shuffled: bool = False


@dataclass(frozen=True)
class Switch:
    """Pauses, resumes or stops."""

    state: Playing


@dataclass(frozen=True)
class Skip:
    by: int = 1
    """-1 is the track before, and 0 this one from its start."""


@dataclass(frozen=True)
class Shuffle:
    on: bool


@dataclass(frozen=True)
class Repeat:
    on: bool
    just_this: bool = False
    """The track, and not the whole queue."""


@dataclass(frozen=True)
class Sleep:
    """Fades out and stops after so long. None calls that off."""

    seconds: float | None


class MediaEvent:
    """Those that only `mind/media.py` heeds."""


@dataclass(frozen=True)
class Elsewhere(MediaEvent):
    """Another player has been told to do this. As an order, it is only handed back."""

    state: Playing


Order = Play | Switch | Skip | Shuffle | Repeat | Sleep | Elsewhere


@dataclass(frozen=True)
class Ordered(MediaEvent):
    """By a button or another program."""

    order: Order


@dataclass(frozen=True)
class VolumeSet(MediaEvent):
    percent: int


@dataclass(frozen=True)
class DeckChanged(MediaEvent):
    deck: Deck


@dataclass(frozen=True)
class Catalogued(MediaEvent):
    catalogue: Catalogue | None


class Mishap(StrEnum):
    SKIPPED = "skipped"
    UNPLAYABLE = "unplayable"
    """And there is nothing else to play."""
    UNREACHABLE = "unreachable"
    LOST = "lost"


@dataclass(frozen=True)
class Faltered(MediaEvent):
    mishap: Mishap
    track: Track
