"""What can be told of a sentence without knowing its intent."""

import re

from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.language.grammar.matching import Sentence
from lyra_voice.skill import Trait
from lyra_voice.text.words import Keys, at, keys_of

_TRAILS_OFF = re.compile(r"(\.\.|[\N{HORIZONTAL ELLIPSIS}\N{EM DASH},-])\W{0,3}$")


def form(spoken: Keys, sentence: Sentence, request: Request, naming: Naming) -> Form:
    core, locale = keys_of(sentence.core), sentence.locale
    if not core and not request.intent and naming is Naming.CALLED:
        return Form.EMPTY
    if locale.listed("backchannels").issuperset(spoken):
        return Form.BACKCHANNEL
    is_a_remark = sentence.skills.has(request.intent, Trait.REMARK)
    if request.form is Form.REQUEST or (request.intent and not is_a_remark):
        return Form.REQUEST
    if locale.listed("personal").isdisjoint(core) and locale.phrases("request_starts").skip(
        core, 0
    ):
        return Form.REQUEST
    return Form.REMARK if core or request.intent else Form.EMPTY


def is_unfinished(text: str, spoken: Keys, sentence: Sentence, *, whole: bool) -> bool:
    """`whole` is for a sentence that the grammar explains to its last word."""
    last, locale = at(spoken, len(spoken) - 1), sentence.locale
    if not last:
        return False
    if _TRAILS_OFF.search(text.rstrip()[-6:]):
        return True
    if last in locale.listed("hesitations"):
        return not locale.listed("backchannels").issuperset(spoken) or len(spoken) == 1
    if sentence.best("openings"):
        return True
    if whole or sentence.best("endings"):
        return False
    return last in locale.listed("dangling") or last in locale.listed("leading_on")
