"""Rewrites what espeak-ng would read wrongly in English."""

from lyra_voice.locale.en.speech.pronouncing import speakable, stop_is_its_own

__all__ = ["speakable", "stop_is_its_own"]
