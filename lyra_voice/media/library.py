"""Reads a folder of music: its tracks' tags, which are kept between runs, and its playlists."""

import contextlib
import json
import os
import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from lyra_voice.core.errors import LyraError
from lyra_voice.core.media import Track
from lyra_voice.files.atomic import replacing
from lyra_voice.files.text import read_text
from lyra_voice.media.decoding import UnplayableError, opened

_SOUNDS = (
    *(".mp3", ".flac", ".ogg", ".oga", ".opus", ".m4a", ".m4b", ".mp4", ".aac", ".wav"),
    *(".aif", ".aiff", ".wma", ".mka", ".webm", ".wv", ".ape"),
)
_PLAYLISTS = (".m3u", ".m3u8", ".pls")
_LONGEST_TAG = 200  # characters
_LARGEST_PLAYLIST = 20_000_000  # bytes


@dataclass(frozen=True)
class Contents:
    tracks: tuple[Track, ...] = ()
    """By folder, and then in their albums' order."""
    playlists: dict[str, tuple[Track, ...]] = field(default_factory=dict)


class Library:
    def __init__(self, folder: Path, index: Path) -> None:
        self.folder = folder
        self.files = self.files_read = 0
        self._index = index
        self._known: dict[str, list[Any]] = {}
        """By path: its size and time, its place in its album, and the fields of its track."""

    def read(self, cancelled: threading.Event) -> Iterator[Contents]:
        """Where tags are still to be read, it first yields the files by their names alone."""
        self._known = self._known or self._recalled()
        stamps = dict(self._walk(self.folder, set()))
        lists = [path for path in stamps if path.lower().endswith(_PLAYLISTS)]
        sounds = [path for path in stamps if path.lower().endswith(_SOUNDS)]
        new = [path for path in sounds if self._known.get(path, [0])[0] != stamps[path]]
        self.files, self.files_read = len(sounds), len(sounds) - len(new)
        if len(new) > 100:
            yield self._contents(sounds, lists)
        for path in new:
            if cancelled.is_set():
                break
            self._known[path] = [stamps[path], *_tags(path)]
            self.files_read += 1
        if new:
            self._remember(sounds)
        yield self._contents(sounds, lists)

    def _walk(self, folder: Path, seen: set[Path]) -> Iterator[tuple[str, str]]:
        """Links are followed, but not in circles."""
        try:
            seen.add(folder.resolve())
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            if folder != self.folder:
                return
            raise LyraError(
                f"Cannot read the music folder {folder}: {error.strerror}. Correct media.folder."
            ) from None
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            with contextlib.suppress(OSError):
                if entry.is_dir() and Path(entry.path).resolve() not in seen:
                    yield from self._walk(Path(entry.path), seen)
                elif entry.is_file():
                    yield entry.path, f"{entry.stat().st_size} {entry.stat().st_mtime_ns}"

    def _contents(self, sounds: list[str], lists: list[str]) -> Contents:
        def entry(path: str) -> tuple[tuple[object, ...], Track]:
            _, place, title, *rest = self._known.get(path) or ("", [], "")
            folder, _, file = path.rpartition("/")
            track = Track(path, title or name_of(file), *rest)
            return (folder, track.album, place, _in_natural_order(file)), track

        tracks = tuple(track for _, track in sorted(map(entry, sounds), key=lambda each: each[0]))
        by_name: dict[str, list[Track]] = {}
        for track in tracks if lists else ():
            by_name.setdefault(_folded(track.location.rpartition("/")[2]), []).append(track)
        playlists = {
            name_of(Path(path).name): tuple(_listed(Path(path), by_name)) for path in lists
        }
        return Contents(tracks, {name: some for name, some in playlists.items() if some})

    def _recalled(self) -> dict[str, list[Any]]:
        try:
            return {
                path: row for path, row in json.loads(self._index.read_text()).items() if row[6:]
            }
        except (OSError, ValueError, TypeError, AttributeError):
            return {}

    def _remember(self, sounds: list[str]) -> None:
        """It only saves time, so a full disk is no fault."""
        self._known = {path: self._known[path] for path in sounds if path in self._known}
        draft = self._index.with_suffix(".new")
        with contextlib.suppress(OSError), replacing(self._index, draft):
            draft.write_text(json.dumps(self._known))


def name_of(file: str) -> str:
    """Without its ending or a track's number."""
    name = plain((file.rpartition(".")[0] or file).replace("_", " "))
    return re.sub(r"^(\d{1,3} ?[-.] +|0\d[ -]+)(?=\S)", "", name) or plain(file)


def plain(text: str) -> str:
    """Fit to be said and shown, whatever bytes it came from."""
    shown = (c if c.isprintable() else " " for c in text[:_LONGEST_TAG])
    return unicodedata.normalize("NFC", " ".join("".join(shown).split()))


def _tags(path: str) -> tuple[object, ...]:
    """A file that cannot be read is still listed, so that asking for it gets the reason."""
    tags: dict[str, str] = {}
    seconds = 0.0
    with contextlib.suppress(UnplayableError), opened(path) as (container, stream):
        tags = {
            key.lower(): plain(tag) for key, tag in (stream.metadata | container.metadata).items()
        }
        seconds = (container.duration or 0) / 1e6
    place = [
        int(n) for key in ("disc", "track") for n in re.findall(r"^\d{1,4}", tags.get(key, ""))
    ]
    artist = tags.get("artist") or tags.get("album_artist", "")
    return (
        place,
        tags.get("title", ""),
        artist,
        tags.get("album", ""),
        tags.get("genre", ""),
        seconds,
    )


def _in_natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(6), name.lower())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _listed(playlist: Path, by_name: dict[str, list[Track]]) -> Iterator[Track]:
    """A list may come from another machine, so an entry is the track whose path ends most like it.

    It can therefore name nothing outside the folder, and no address.
    """
    try:
        lines = read_text(playlist, max_bytes=_LARGEST_PLAYLIST).splitlines()
    except LyraError:
        return
    for line in (line.strip().strip('"').replace("\\", "/") for line in lines):
        entry = re.sub(r"^File\d+=", "", line)  # as in a PLS
        if re.match(r"#|https?:|Title\d+=", entry):
            continue
        for path in (entry, unquote(entry)):  # VLC escapes even a relative path
            parts = PurePosixPath(_folded(os.path.normpath(playlist.parent / path))).parts[::-1]
            if namesakes := by_name.get(parts[0]):
                yield max(namesakes, key=partial(_agreement, parts))
                break


def _agreement(parts: tuple[str, ...], track: Track) -> list[bool]:
    own = reversed(PurePosixPath(_folded(track.location)).parts)
    return [one == other for one, other in zip(parts, own, strict=False)]
