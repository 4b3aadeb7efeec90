"""What people would hear if one part of judgement were missing."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from unittest.mock import patch

from bench.judgement import household
from lab.mind import Mind
from lyra_voice.mind.judgement import deliberation
from lyra_voice.mind.judgement.affect import Affect
from lyra_voice.mind.judgement.calibration import Calibration
from lyra_voice.mind.judgement.state import HORMONES, Judgement

_AFFECT = ("pleasure", "arousal", "dominance")
PARTS = (*deliberation.WEIGHTS._fields, "U", *_AFFECT, *HORMONES, "company", "calibration")
HEADING = (
    "without",
    "intrusions",
    "missed",
    "words said",
    "quickened",
    "livelier",
    "hedges",
    "questions",
    "errors unflagged",
)


def without(part: str) -> contextlib.AbstractContextManager:
    after, raised = Affect.after, Judgement.raised
    if part in deliberation.WEIGHTS._fields:
        return patch.object(deliberation, "WEIGHTS", deliberation.WEIGHTS._replace(**{part: 0}))
    if part in _AFFECT:
        return patch.object(Affect, "after", lambda *given: replace(after(*given), **{part: 0}))
    if part in (*HORMONES, "company"):
        return patch.object(
            Judgement, "raised", lambda *given: replace(raised(*given), **{part: 0})
        )
    if part == "U":
        return patch.object(Judgement, "learned", lambda *_: 0)
    if part == "calibration":
        return patch.object(Calibration, "of", lambda _, raw: raw)
    return contextlib.nullcontext()


def rows(requests: Sequence[str], remarks: Sequence[str]) -> Iterator[tuple[object, ...]]:
    """Five columns are from three households' weeks, and three from 1,000 requests for a timer."""
    for part in ("nothing", *PARTS):
        with without(part):
            minds = [Mind("open") for _ in range(3)]
            weeks = [household.live_a_week(m, n, requests, remarks) for n, m in enumerate(minds)]
            timers = household.set_timers(Mind(), household.RECOGNISERS["too sure"], 1000)
        days = [day for week in weeks for day in week]
        spoken = [speech for mind in minds for speech in mind.spoken]
        yield (
            part,
            sum(day.intrusions for day in days),
            sum(day.missed for day in days),
            sum(len(speech.text.split()) for speech in spoken),
            sum(speech.rate > 1 for speech in spoken),
            sum(speech.liveliness > 1 for speech in spoken),
            timers.hedges,
            timers.questions,
            timers.wrong_and_unflagged,
        )
