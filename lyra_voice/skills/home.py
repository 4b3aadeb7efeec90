"""Whatever controls the home, or asks about it, goes to Home Assistant in the person's words."""

import re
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

SATELLITE_ANSWER = Request("home.command", slots={"reply": "any", "to": "satellite"})
"""What the answer is taken for, when Home Assistant has begun the conversation."""


def is_for_the_satellite(request: Request) -> bool:
    return request.slots.get("to") == "satellite"


def pass_on(request: Request, world: World) -> Plan:
    settings = world.config.home_assistant
    if not ((settings.url and settings.token) or is_for_the_satellite(request)):
        refusal = refusing("home.no_token" if settings.url else "home.not_set_up")
        is_asked = world.locale.has_cue("state_question", request.sentence)
        return world.skills.or_else(request.sentence, world, refusal) if is_asked else refusal
    if not (text := _without_the_address(request.text or request.sentence, world)):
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
    service, then = ("satellite", _answered) if is_for_the_satellite(request) else ("home", _report)
    call = Call(service, {"text": text}, world.config.timeouts.home_assistant + 5)
    return Plan(call=call, then=partial(then, request), costly=costly)


def _answered(request: Request, outcome: Outcome, world: World) -> Plan:
    """A pipeline that cannot hear has done nothing, so the words go as any others would."""
    if outcome.failure:
        return _report(request, outcome, world)
    if not outcome.values["taken"]:
        if not world.config.home_assistant.url:
            return refusing("home.no_pipeline")
        return pass_on(replace(request, slots={}), world)
    speech = outcome.values["speech"]
    words = Act("verbatim", {"text": speech}) if speech else Act("okay")
    again = Question(Wanted.TEXT, SATELLITE_ANSWER) if outcome.values["asks"] else None
    return Plan(say=(words,), asks=again)


def _without_the_address(text: str, world: World) -> str:
    """The "ask Home Assistant to" is for Lyra."""
    for pattern, instead in world.locale.vocabulary("home")["addressed"]:
        text = re.sub(pattern, instead, text[: LONGEST_REQUEST + 1], flags=re.IGNORECASE)
    return text.strip()


def _report(request: Request, outcome: Outcome, world: World) -> Plan:
    is_lost = outcome.failure in _NEVER_CARRIED_OUT or outcome.values.get("code") in _ERRORS
    if is_lost and request.intent == "home.ask" and "only" not in request.slots:
        chat = world.skills["chat.ask"]
        if chat.is_set_up and chat.is_set_up(world.config):
            return chat.plan(request, world)
        if not outcome.failure:
            return refusing("home.nobody_knows")
    if outcome.failure in _NEVER_CARRIED_OUT:
        return refusing(f"home.{outcome.failure}")
    if outcome.failure:
        doubt = (Act("home.may_be_done"),) * (request.intent != "home.query")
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


def refer(heard: Request, world: World) -> Request | None:
    """Home Assistant's own agent does not know what "them" or "a bit more" was about."""
    if not (done := world.topic) or not str(done.intent).startswith("home.") or done.then:
        return None
    words, said = world.locale.vocabulary("home"), " ".join(heard.words)
    before = " ".join(world.locale.plain_words(done.text or ""))
    text = _for_the_player(heard, world) if re.search(words["playing"], before) else None
    if text is None and world.recent_turn:
        device = re.search(words["device"], before)
        if re.fullmatch(words["further"], said) and re.search(words["by_degrees"], before):
            text = done.text
        elif device and (order := re.fullmatch(words["of_it"], said)):
            text = f"{order['before']} {device[0]}{order['after']}"
    return replace(following.meaning("home.command", heard), text=text) if text else None


def _for_the_player(heard: Request, world: World) -> str | None:
    """While Lyra is heard, or is named as what is too loud, these are for Lyra."""
    words = world.locale.vocabulary("home")
    if world.speaking or world.ringing or re.search(words["of_lyra"], " ".join(heard.words)):
        return None
    if heard.intent == "voice.volume" and (level := heard.number) is not None:
        return str(words["volume"].format(percent=round(level * 10 if level <= 10 else level)))
    key = heard.slots.get("change") if heard.intent == "voice.volume" else " ".join(heard.words)
    return next((order for order, ways in words["player"].items() if key in ways), None)


def _has_devices(config: Config) -> bool:
    return bool(config.home_assistant.url)


SKILL = Skill(
    {
        "home.command": Intent(
            pass_on,
            Trait.IRREVERSIBLE | Trait.ERRAND | Trait.BESIDE_REMARKS,
            refill=following.in_full,
            is_set_up=_has_devices,
        ),
        "home.query": Intent(pass_on, refill=following.in_full),
        "home.ask": Intent(
            pass_on,
            Trait.IRREVERSIBLE | Trait.CATCH_ALL | Trait.OPEN_ENDED,
            refill=following.in_full,
            is_set_up=_has_devices,
        ),
    },
    traits=Trait.VERBATIM | Trait.ENDS_SOON,
    refer=refer,
)
