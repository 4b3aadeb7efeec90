"""Two ways to try a skill: through a replay, or with a request that is already understood."""

import functools
import importlib
from dataclasses import replace
from datetime import datetime
from threading import Event

from lyra_voice.config import Config
from lyra_voice.core.calls import Outcome
from lyra_voice.core.clock import Moment
from lyra_voice.core.meaning import Request
from lyra_voice.language.wording import word
from lyra_voice.locale.loading import load_locale
from lyra_voice.mind.state import State
from lyra_voice.skills import BUILT_IN


def replies(talk, *sentences, **options):
    """What Lyra says when each is said to it in turn."""
    return talk(*((7 * n, f"Lyra, {text}") for n, text in enumerate(sentences)), **options).said


@functools.cache
def _service(name):
    return importlib.import_module(f"lyra_voice.adapters.services.{name}").open(Config())


def planned(intent, *, now="2027-03-01T09:00", records=(), config=None, failure=None, **fields):
    """The skill's last plan, after any real call. With `failure`, the call fails instead."""
    moment = Moment(0, datetime.fromisoformat(now).astimezone())
    kinds = {record.kind for record in records}
    world = replace(
        State(config or Config(), moment).world(),
        records={kind: tuple(r for r in records if r.kind == kind) for kind in kinds},
    )
    plan = BUILT_IN[intent].plan(Request(intent, **fields), world)
    if plan.call:
        values = {} if failure else _service(plan.call.service)(plan.call.arguments, Event())
        plan = plan.then(Outcome(values, failure), world)
    return plan


def answer(intent, **options):
    return word(planned(intent, **options).say, load_locale("en"), BUILT_IN)
