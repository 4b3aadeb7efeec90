"""What can be told of a sentence without knowing its intent."""

import re

from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.language.grammar.matching import Sentence, grammar
from lyra_voice.text.words import Keys, at, keys_of, listed, phrases

_TRAILS_OFF = re.compile(r"(\.\.|[\N{HORIZONTAL ELLIPSIS}\N{EM DASH},-])\W{0,3}$")


def form(spoken: Keys, sentence: Sentence, request: Request, naming: Naming) -> Form:
    core = keys_of(sentence.core)
    if not core and not request.intent and naming is Naming.CALLED:
        return Form.EMPTY
    if listed("backchannels").issuperset(spoken):
        return Form.BACKCHANNEL
    if request.form is Form.REQUEST or (request.intent and request.intent not in listed("remarks")):
        return Form.REQUEST
    if listed("personal").isdisjoint(core) and phrases("request_starts").skip(core, 0):
        return Form.REQUEST
    return Form.REMARK if core or request.intent else Form.EMPTY


def is_unfinished(text: str, spoken: Keys, sentence: Sentence, *, whole: bool) -> bool:
    """`whole` is for a sentence that the grammar explains to its last word."""
    last = at(spoken, len(spoken) - 1)
    if not last:
        return False
    if _TRAILS_OFF.search(text.rstrip()[-6:]):
        return True
    if last in listed("hesitations"):
        return not listed("backchannels").issuperset(spoken) or len(spoken) == 1
    if grammar("openings").best(sentence):
        return True
    if whole or grammar("endings").best(sentence):
        return False
    return last in listed("dangling") or last in listed("leading_on")
