"""Finds music by the sound of a name, since a recogniser spells what it does not know by ear."""

import math
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial

from lyra_voice.core.media import Selection, Sort, Track
from lyra_voice.learning.sounds import likeness, sound_of
from lyra_voice.media.library import Contents, plain
from lyra_voice.text.locale import Locale

_LEAST_LIKENESS = 0.72
_LEAST_FOR_A_PART = 0.8
_MANY, _LEEWAY, _MOST_LEEWAY = 20_000, 0.045, 0.09  # names; for each tenth as many; in all
_SHORTEST_PART = 4  # sounds
_PART, _NOT_AS_ASKED, _BY_RANK = 0.06, 0.1, 0.001  # what each takes off a name's likeness
_CANDIDATES, _CUTOFF = 12, 55
_MOST_NAMES = 300
_LONGEST_NAME = 12  # words
_BREAKS = re.compile(r" - |[(\[/;,:]")
_DISC_AND_FILE = re.compile(r"(/(cd|dis[ck])[ _-]*\d+\b[^/]*)?/[^/]*$", re.IGNORECASE)

_Entry = tuple[Sort, str, list[Track]]


class Catalogue:
    def __init__(
        self,
        contents: Contents,
        stations: Mapping[str, str],
        locale: Locale,
        *,
        folder: str = "",
        complete: bool = True,
    ) -> None:
        self.tracks: Sequence[Track] = contents.tracks
        self.stations: Sequence[Track] = [
            Track(url, name, live=True) for name, url in stations.items()
        ]
        self.complete = complete
        self._locale = locale
        self._figures = {str(n): word for word, n in reversed(locale["numbers"]["names"].items())}
        self._entries: dict[str, list[tuple[_Entry, bool]]] = {}
        """By sound, each with whether that is only a part of its name."""
        sound = cache(partial(sound_of, locale=locale))
        named = [*self._named(contents, folder)]
        for entry in named:
            time.sleep(0)  # lets the daemon's loop in
            for words, is_part in self._ways_to_say(entry):
                key = "".join(sound(word) or word for word in words)
                if len(key) >= (_SHORTEST_PART if is_part else 1):
                    self._entries.setdefault(key, []).append((entry, is_part))
        self._keys = list(self._entries)
        # Among few names, a poor likeness is seldom chance.
        self._leeway = min(
            _LEEWAY * max(math.log10(_MANY / (len(self._keys) + 1)), 0), _MOST_LEEWAY
        )
        self.names: Sequence[str] = _likeliest(named)
        self._best = lru_cache(16)(self._best_for)

    def find(self, wordings: Sequence[str], sort: Sort | None = None) -> Selection | None:
        keys = (
            "".join(sound_of(w, self._locale) or w for w in self._words(text)) for text in wordings
        )
        found = filter(None, (self._best(key, sort) for key in keys if key))
        return max(found, key=lambda each: each[0], default=(0, None))[1]

    def forget(self) -> None:
        self._best.cache_clear()

    def _best_for(self, key: str, wanted: Sort | None) -> tuple[float, Selection] | None:
        from rapidfuzz import fuzz, process

        scored = []
        near = process.extract(
            key, self._keys, scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=_CUTOFF
        )
        for other, ratio, _ in near:
            alike = (likeness(key, other) + ratio / 100) / 2
            for (sort, name, tracks), is_part in self._entries[other][:_CANDIDATES]:
                if alike + self._leeway >= (_LEAST_FOR_A_PART if is_part else _LEAST_LIKENESS):
                    fit = alike - _PART * is_part
                    score = fit - _NOT_AS_ASKED * (wanted not in (None, sort))
                    score -= _BY_RANK * list(Sort).index(sort)
                    scored.append((score, Selection(sort, name, tracks, fit)))
        return max(scored, key=lambda each: each[0], default=None)

    def _named(self, contents: Contents, folder: str) -> Iterator[_Entry]:
        yield from ((Sort.STATION, station.title, [station]) for station in self.stations)
        yield from ((Sort.PLAYLIST, name, [*some]) for name, some in contents.playlists.items())
        groups: dict[tuple[Sort, str], _Entry] = {}
        for track in contents.tracks:
            folders = track.location.removeprefix(folder).split("/")[1:-1]
            names = [
                (Sort.ARTIST, track.artist),
                (Sort.ALBUM, track.album),
                (Sort.GENRE, track.genre),
            ]
            names += ((Sort.FOLDER, plain(name.replace("_", " "))) for name in folders[-3:])
            for sort, name in dict.fromkeys(names):
                # Many have made a "Greatest Hits".
                where = _DISC_AND_FILE.sub("", track.location) if sort is Sort.ALBUM else ""
                if name:
                    key = sort, name.casefold() + where
                    groups.setdefault(key, (sort, name, []))[2].append(track)
        yield from groups.values()
        yield from ((Sort.TRACK, track.title, [track]) for track in contents.tracks)

    def _ways_to_say(self, entry: _Entry) -> Iterator[tuple[list[str], bool]]:
        """Whole, with its artist, and cut short at either end: "Mozart", "Bohemian"."""
        sort, name, tracks = entry
        words = self._words(name)
        pieces = (
            [*filter(None, map(self._words, _BREAKS.split(name)))] if _BREAKS.search(name) else []
        )
        yield words, False
        if sort in (Sort.TRACK, Sort.ALBUM) and (artist := self._words(tracks[0].artist)):
            title = pieces[0] if pieces else words
            yield [*title, *artist], False
            yield [*artist, *title], False
        if len(pieces) > 1:
            yield [*pieces[-1], *pieces[0]], False
        yield from ((piece, True) for piece in pieces)
        for cut in range(1, min(len(words), _LONGEST_NAME)):
            yield words[:cut], True
            yield words[cut:], True
            if sort is Sort.TRACK and not (tracks[0].artist or pieces):  # its name may hold both
                yield [*words[cut:], *words[:cut]], True

    def _words(self, text: str) -> list[str]:
        keys = " ".join(word.key for word in self._locale.split(text))
        return [word for key in self._locale.plain_words(keys) for word in self._spelt_out(key)]

    def _spelt_out(self, word: str) -> list[str]:
        figures = self._figures
        if word in figures or not word.isdecimal():
            return [figures.get(word, word)]
        digits = [f"{word[0]}0", word[1]] if len(word) == 2 else list(word)
        return [figures.get(digit, digit) for digit in digits]


def _likeliest(named: list[_Entry]) -> list[str]:
    """Stations and playlists, and then the names that most tracks have."""
    weights = Counter[str]()
    for sort, name, tracks in named:
        weights[name] += len(tracks) + 1000 * (sort in (Sort.STATION, Sort.PLAYLIST))
    parts = (
        part.strip(" )]")
        for name, _ in weights.most_common(_MOST_NAMES)
        for part in _BREAKS.split(name)
    )
    return list(dict.fromkeys(filter(None, parts)))
