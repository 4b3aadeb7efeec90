"""What people would notice if one part of judgement were missing. Lower is better throughout."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from unittest.mock import patch

from bench.judgement import household
from lab.mind import Mind
from lyra_voice.core.reports import Directive
from lyra_voice.mind.judgement import deliberation, feedback, responses
from lyra_voice.mind.judgement.affect import Affect
from lyra_voice.mind.judgement.calibration import Calibration
from lyra_voice.mind.judgement.state import HORMONES, Judgement

_LEVELS = {
    "PAD": ("pleasure", "arousal", "dominance"),
    "endocrine state": HORMONES,
}
PARTS = (
    "appraisal",
    "sentiment",
    *(part for whole, levels in _LEVELS.items() for part in (whole, *levels)),
    "U",
    "company",
    "calibration",
    *Directive,
)
HEADING = (
    "without",
    "intrusions",
    "missed requests",
    "wrong timers set",
    "of those, unflagged",
    "needless checks",
    "seconds of replies in a hurry",
    "seconds until urgent news",
    "flat replies to thanks",
)


def without(part: str) -> contextlib.AbstractContextManager:
    after, raised = Affect.after, Judgement.raised
    zeros = dict.fromkeys(_LEVELS.get(part, (part,)), 0)
    if part == "appraisal":  # every event is taken for a task done, whatever happened
        return patch.object(Affect, "after", lambda mood, _: after(mood, feedback.affect.DONE))
    if part == "sentiment":
        hear = feedback.on_request
        return patch.object(
            feedback,
            "on_request",
            lambda state, said, p: hear(state, replace(said, sentiment=0), p),
        )
    if zeros.keys() <= set(_LEVELS["PAD"]):
        return patch.object(Affect, "after", lambda *given: replace(after(*given), **zeros))
    if zeros.keys() <= {*HORMONES, "company"}:
        return patch.object(Judgement, "raised", lambda *given: replace(raised(*given), **zeros))
    if part == "U":
        return patch.object(Judgement, "learned", lambda *_: 0)
    if part == "calibration":
        return patch.object(Calibration, "of", lambda _, raw: raw)
    if isinstance(part, Directive):
        return patch.object(deliberation, "responses", lambda *given: _responses(part, *given))
    return contextlib.nullcontext()


def _responses(missing: Directive, state, request, plan) -> list[responses.Response]:
    """Without PROCEED it hedges, and without any other directive it goes ahead."""
    plain = responses.Response(responses._action(request, plan), Directive.PROCEED, plan)
    if missing is Directive.PROCEED:
        plain = replace(plain, directive=Directive.HEDGE, plan=responses._hedged(request, plan))
    found = responses.responses(state, request, plan)
    return [plain if each.directive is missing else each for each in found]


def rows(requests: Sequence[str], remarks: Sequence[str]) -> Iterator[tuple[object, ...]]:
    for part in ("nothing", *PARTS):
        with without(part):
            mind = Mind("open")
            days = [household.live_a_day(mind, n % 2, requests, remarks) for n in range(4)]
            timers = household.set_timers(
                Mind(), household.RECOGNISERS["too sure"], 400, spells=True
            )
            hurry, urgent = household.hurry(Mind()), household.urgent_news(Mind())
            flat = household.give_thanks(Mind())
        yield (
            part,
            sum(day.intrusions for day in days),
            sum(day.missed for day in days),
            timers.wrong_and_set,
            timers.wrong_and_unflagged,
            timers.needless_checks,
            round(hurry),
            round(urgent, 1),
            flat,
        )
