"""Music masks a first syllable, so a third pass may lose a name that two agreed on."""

import re
from dataclasses import replace

from lyra_voice.hearing.recogniser import Transcript

_MOST_IN_ITS_PLACE = 2  # words
_ANCHOR = 2  # words after the name, by which the two transcripts are lined up


def with_name_kept(heard: Transcript, earlier: str, stable: str, name: str) -> Transcript:
    """`stable` is how the `earlier` pass began, and the one before that too."""
    called, words = _bare(name), heard.text.split()
    anchor = _bare(earlier)[len(called) :][:_ANCHOR]
    if _bare(stable)[: len(called)] != called or len(anchor) < _ANCHOR:
        return heard
    for count in range(1, _MOST_IN_ITS_PLACE + 1):
        opening, rest = (" ".join(part) for part in (words[:count], words[count:]))
        if _bare(rest)[:_ANCHOR] == anchor and _bare(opening) != called:
            return replace(heard, text=f"{name.title()}, {rest}", runners_up=())
    return heard


def _bare(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())
