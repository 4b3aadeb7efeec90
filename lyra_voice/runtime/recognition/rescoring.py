"""Lets the language model that the household has trained choose among the recogniser's guesses.

A guess gains for being familiar, so talk of a kind that the model never met is left as heard.
The gain is bounded, and only guesses that differ in harmless ways compete: habit must not choose a
value, take "off" for "on", finish a request that broke off, or supply the name.
"""

import math
import re
from dataclasses import replace

from lyra_voice.core.sayable import Sayable
from lyra_voice.hearing.recogniser import RunnerUp, Transcript
from lyra_voice.learning.model import Model
from lyra_voice.learning.passages import Context, Passage

_WORD = re.compile(r"[\w']+")
# Set by trial.
_FAMILIAR_BITS = 3.0  # a character
_NATS_PER_BIT, _MOST_NATS = 0.07, 3.0


def rescored(heard: Transcript, model: Model, sayable: Sayable) -> Transcript:
    rivals = [each for each in heard.runners_up if _may_replace(each.text, heard.text, sayable)]
    if not rivals:
        return heard
    own = _bits_saved(heard.text, model)

    def weighed(guess: RunnerUp) -> RunnerUp:
        gain = min(_NATS_PER_BIT * (_bits_saved(guess.text, model) - own), _MOST_NATS)
        return guess._replace(odds=guess.odds * math.exp(max(gain, -_MOST_NATS)))

    guesses = [weighed(each) if each in rivals else each for each in heard.runners_up]
    best, *others = sorted([RunnerUp(heard.text, 1.0), *guesses], key=lambda each: -each.odds)
    runners_up = tuple(RunnerUp(text, odds / best.odds) for text, odds in others)
    return replace(heard, text=best.text, runners_up=runners_up)


def _bits_saved(text: str, model: Model) -> float:
    """Whether a guess ends in a full stop is chance, so the end is not counted."""
    line = " " + text.rstrip(".?!")
    _, bits = model.surprisals(Passage(line, Context.TURN))
    return max(_FAMILIAR_BITS * len(line) - float(bits.sum()), 0.0)


def _may_replace(other: str, best: str, sayable: Sayable) -> bool:
    theirs, ours = _WORD.findall(other.lower()), _WORD.findall(best.lower())
    if not theirs or theirs[: len(ours)] == ours:
        return False
    fixed = {*sayable.numbers, *sayable.directions, *_WORD.findall(sayable.name.lower())}

    def kept(words: list[str]) -> list[str]:
        return [word for word in words if word in fixed or word[0].isdigit()]

    return kept(theirs) == kept(ours)
