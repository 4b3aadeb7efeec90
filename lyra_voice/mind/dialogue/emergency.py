"""A call for help, which Lyra cannot make and must never seem to have made."""

import re
from dataclasses import replace

from lyra_voice.core.meaning import Act, Form, Request
from lyra_voice.mind.state import State
from lyra_voice.skill import Plan, Trait, own_sentence

# How likely danger must be: to set aside a sure reading, a guess, and an apology.
_BEYOND_DOUBT, _LIKELY, _POSSIBLE = 0.8, 0.45, 0.15
_GOES_ON_SECONDS = 60.0
# Any words at all fit these.
_FRAGMENTS = (None, "control.again", "control.correct")


def takes_over(state: State, heard: Request) -> bool:
    """The sentence gets the advice, whatever else it might have meant."""
    acted = state.judgement.acted
    is_recent = acted and state.now.elapsed - acted.at < _GOES_ON_SECONDS
    if acted and is_recent and is_beyond_doubt(state, acted.request):
        is_a_guess = heard.confidence < heard.clarity and state.skills.has(
            heard.intent, Trait.VERBATIM
        )
        is_lost = (heard.intent is None or is_a_guess) and heard.form not in (
            Form.EMPTY,
            Form.BACKCHANNEL,
        )
        if is_lost or (
            _says(state, "plea", heard.sentence) and not _says(state, "errand", heard.sentence)
        ):
            return True
    if (
        state.dialogue.question and heard.danger < _BEYOND_DOUBT
    ):  # a reminder's text may well sound grave
        return calls_for_help(state, replace(heard, danger=0))
    return calls_for_help(state, heard)


def calls_for_help(state: State, heard: Request) -> bool:
    """Unless it is plainly an errand or a message: "remind me to call the police"."""
    if heard.then and calls_for_help(state, heard.then):
        return True
    if state.skills.has(heard.intent, Trait.TELLS_ROOM):
        return _says(state, "summons", f"tell {heard.place}")
    is_errand = _says(state, "errand", own_sentence(heard))
    if heard.intent not in _FRAGMENTS and heard.confidence >= heard.clarity:
        return heard.danger >= _BEYOND_DOUBT and not is_errand
    if is_errand and heard.intent not in _FRAGMENTS:
        return heard.danger >= _BEYOND_DOUBT
    return heard.danger >= _LIKELY or (
        _says(state, "summons", own_sentence(heard)) and not is_errand
    )


def is_beyond_doubt(state: State, heard: Request) -> bool:
    return heard.danger >= _BEYOND_DOUBT and calls_for_help(state, heard)


def may_call_for_help(state: State, heard: Request) -> bool:
    """Where Lyra has nothing else to offer, a needless word of advice costs little."""
    is_possible = heard.danger >= _POSSIBLE and not _says(state, "errand", heard.sentence)
    is_exact = heard.intent not in _FRAGMENTS and heard.confidence >= heard.clarity
    is_an_order = is_exact and state.skills.has(heard.intent, Trait.IRREVERSIBLE)
    is_an_order = is_an_order and not state.skills.has(heard.intent, Trait.OPEN_ENDED)
    return (is_possible and not is_an_order) or calls_for_help(state, heard)


def advice(state: State, heard: Request) -> Plan:
    region = state.config.locale.region or state.region
    numbers = state.locale.vocabulary("emergency")["numbers"].items()
    say = [Act("emergency.cannot_call" if calls_for_help(state, heard) else "emergency.in_case")]
    say += [Act("emergency.number", {"number": n}) for n, at in numbers if region in at.split()]
    return Plan(say=tuple(say), unable=True)


def _says(state: State, pattern: str, sentence: str) -> bool:
    plain = " ".join(state.locale.plain_words(sentence))
    return bool(re.search(state.locale.vocabulary("emergency")[pattern], plain))
