"""Cuts a reply into sentences, and rewrites what espeak-ng would read wrongly."""

from lyra_voice.speaking.text.cutting import ends_clause, sentences
from lyra_voice.speaking.text.pronouncing import speakable

__all__ = ["ends_clause", "sentences", "speakable"]
