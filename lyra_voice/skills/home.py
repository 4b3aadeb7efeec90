"""Whatever controls the home, or asks about it, goes to Home Assistant in the person's words."""

from dataclasses import replace
from functools import partial

from lyra_voice.skill import (
    LONGEST_REQUEST,
    Act,
    Call,
    Config,
    Intent,
    Outcome,
    Plan,
    Question,
    Request,
    Skill,
    Trait,
    Wanted,
    World,
    asking,
    following,
    refusing,
)

_NEVER_CARRIED_OUT = (
    "unreachable",
    "refused",
    "no_token",
    "misdirected",
    "rejected",
    "no_agent",
    "banned",
)
_ERRORS = ("no_intent_match", "no_valid_targets")
_MOST_NAMED = 4


def pass_on(request: Request, world: World) -> Plan:
    settings = world.config.home_assistant
    if not (settings.url and settings.token):
        return refusing("home.no_token" if settings.url else "home.not_set_up")
    if not (text := (request.text or request.sentence).strip()):
        return asking(Wanted.TEXT, request, "home.what")
    if len(text) > LONGEST_REQUEST:
        return refusing("service.too_long")
    # Home Assistant obeys the words, whatever Lyra took them for, so they are checked here too.
    has_cue = world.locale.has_cue
    opens = has_cue("unlocking", text) and not has_cue("state_question", text)
    costly = opens or request.slots.get("risk") == "unlock"
    if costly and not request.confirmed:
        question = asking(Wanted.CONSENT, request, "home.confirm", text=text.rstrip(".?! "))
        return replace(question, costly=True)
    call = Call("home", {"text": text}, world.config.timeouts.home_assistant + 5)
    return Plan(call=call, then=partial(_report, request), costly=costly)


def _report(request: Request, outcome: Outcome, _world: World) -> Plan:
    if outcome.failure in _NEVER_CARRIED_OUT:
        return refusing(f"home.{outcome.failure}")
    if outcome.failure:
        doubt = (Act("home.may_be_done"),) * (request.intent == "home.command")
        cause = Act("home.slow" if outcome.failure == "slow" else "home.failed")
        return Plan(say=(cause, *doubt), unable=True)

    answer = outcome.values
    if failed := answer["failed"]:
        phrase = "home.partly" if answer["succeeded"] else "home.not_done"
        phrase = phrase if len(failed) <= _MOST_NAMED else "home.many_failed"
        words = Act(phrase, {"names": failed, "count": len(failed)})
        return Plan(say=(words,), unable=not answer["succeeded"])
    if answer["speech"]:
        words = Act("verbatim", {"text": answer["speech"]})
    elif answer["type"] == "error":
        words = Act(f"home.{answer['code']}" if answer["code"] in _ERRORS else "home.failed")
    else:
        done = answer["type"] == "action_done" and answer["succeeded"]
        words = Act("home.done" if done else "home.silent")
    if answer["asks"]:
        reply = Request("home.command", slots={"reply": "any"})
        return Plan(say=(words,), asks=Question(Wanted.TEXT, reply))
    return Plan(say=(words,), unable=answer["type"] == "error")


def _has_devices(config: Config) -> bool:
    return bool(config.home_assistant.url)


SKILL = Skill(
    {
        "home.command": Intent(
            pass_on,
            Trait.IRREVERSIBLE | Trait.ERRAND,
            refill=following.in_full,
            is_set_up=_has_devices,
        ),
        "home.query": Intent(pass_on, refill=following.in_full),
    },
    traits=Trait.VERBATIM | Trait.ENDS_SOON,
)
