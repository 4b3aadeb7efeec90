"""Who is speaking, as evidence of who is meant. Voices are compared, and never known or stored."""

import math

from lyra_voice.core import events
from lyra_voice.core.events import Voiceprint
from lyra_voice.mind.state import Purpose, State

# For the terms of `differences`. `bench/judgement/voices.py` fits them.
WEIGHTS = (-5.38, -3.47, -0.02, 0.45, 7.86)
_FAR_APART = 0.7  # octaves; more is as likely a slip of the pitch tracker
_ANSWER_SECONDS = 6.0
_TELLING = 0.7  # the odds of one voice, below which it counts against
_JOINS_IN = 0.01  # the bound: someone else may well follow up
_AGAINST_WORDS = 1.5  # by trial: the models of wording are too sure of their mistakes
_ENDINGS = (events.Faulted, events.NothingHeard)  # the latter also when another room answers


def observe(state: State, event: events.Event) -> None:
    """Keeps a voice only as long as something may be compared with it."""
    attention, reply = state.attention, state.floor.reply
    if isinstance(event, Voiceprint):
        attention.voice = event
    elif isinstance(event, _ENDINGS) or (isinstance(event, events.Heard) and event.final):
        attention.voice = None
    is_for_anyone = reply and reply.purpose in (Purpose.RING, Purpose.NOTICE)
    if is_for_anyone or not (state.in_exchange or state.turn.busy or state.floor.cancelled):
        attention.caller = None
    if state.now.elapsed - attention.overheard_at > _ANSWER_SECONDS and not attention.utterances:
        attention.overheard = None


def evidence(state: State) -> dict[str, float]:
    voice, caller, overheard = (
        state.attention.voice,
        state.attention.caller,
        state.attention.overheard,
    )
    if voice and caller:
        return {"other_voice": _against(voice, caller)}
    if voice and overheard:
        return {"answered": 0.5 * _against(voice, overheard)}
    return {}


def _against(voice: Voiceprint, earlier: Voiceprint) -> float:
    """The same voice proves nothing, since whoever asks Lyra is also talking to the room."""
    odds = math.exp(sum(map(math.prod, zip(WEIGHTS, differences(voice, earlier), strict=True))))
    return _AGAINST_WORDS * math.log(min(odds / _TELLING + _JOINS_IN, 1))


def differences(one: Voiceprint, other: Voiceprint) -> tuple[float, ...]:
    """Weighted, they sum to the log-odds that it is one voice. Short ones differ more by chance."""
    return (
        min(abs(math.log2(one.pitch / other.pitch)), _FAR_APART),
        math.log(math.dist(one.timbre, other.timbre) + 1),
        abs(one.level - other.level),
        math.log(1 / one.seconds + 1 / other.seconds),
        1.0,
    )
