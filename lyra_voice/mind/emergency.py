"""A call for help, which Lyra cannot make and must never seem to have made."""

import re

from lyra_voice.core.cues import has_cue
from lyra_voice.core.meaning import Request
from lyra_voice.core.vocabulary import plain_words
from lyra_voice.language.data import english
from lyra_voice.skills.plan import own_sentence

_EMERGENCY = re.compile(english()["limitations"]["emergency"])
# Any words at all fit these.
_FRAGMENTS = (None, "control.again", "control.correct")


def calls_for_help(heard: Request) -> bool:
    """Unless it is plainly an errand or a message: "remind me to call the police"."""
    if heard.then and calls_for_help(heard.then):
        return True
    sentence = own_sentence(heard)
    if heard.intent == "room.tell" and heard.place:
        sentence = f"tell {heard.place}"
    elif heard.intent not in _FRAGMENTS and heard.confidence >= heard.clarity:
        return False
    text = " ".join(plain_words(sentence))
    return bool(_EMERGENCY.search(text)) and not has_cue("errand", text)
