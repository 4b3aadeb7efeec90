"""Uses more than the recogniser's best guess: what each of its guesses would mean."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lyra_voice.core.meaning import Naming, Request
from lyra_voice.hearing.recogniser import RunnerUp, Transcript

Understand = Callable[[str], Request]

# The least odds against the best guess. Set by trial.
_WORTH_CHOOSING, _WORTH_ASKING = 0.07, 0.2
_LONGEST_REQUEST = 20  # words
_EXACT_MATCH = 0.97


def most_sensible(heard: Transcript, understand: Understand) -> Transcript:
    """A close runner-up wins if it alone is a whole request. It never finishes one that broke off,
    nor adds the name, and a single word is too easily another."""
    close = [each for each in heard.runners_up if each.odds >= _WORTH_CHOOSING]
    if not close or not 1 < len(heard.text.split()) <= _LONGEST_REQUEST:
        return heard
    best = understand(heard.text)
    if _is_whole(best) or best.unfinished:
        return heard
    for place, (text, odds) in enumerate(close, 1):
        meant = understand(text)
        is_named_alike = (meant.naming is Naming.ABSENT) == (best.naming is Naming.ABSENT)
        if _is_whole(meant) and is_named_alike and " " in text:
            others = (RunnerUp(other.text, other.odds / odds) for other in heard.runners_up[place:])
            return replace(heard, text=text, runners_up=tuple(others))
    return heard


def with_rival(best: Request, runners_up: Sequence[RunnerUp], understand: Understand) -> Request:
    """A rival is the same request with another number or time, and nearly as likely."""
    for text, odds in runners_up if any(_values(best)) else ():
        if odds >= _WORTH_ASKING and (meant := understand(text)).intent == best.intent:
            pairs = zip(_values(best), _values(meant), strict=True)
            if any(None not in pair and pair[0] != pair[1] for pair in pairs):
                return replace(best, rival=meant)
    return best


def _values(request: Request) -> tuple[object, ...]:
    return request.seconds, request.number, request.when, request.slots.get("expression")


def _is_whole(request: Request) -> bool:
    is_exact = request.confidence >= _EXACT_MATCH * request.clarity
    return bool(request.intent) and is_exact and not request.unfinished
