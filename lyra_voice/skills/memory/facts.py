"""Facts that Lyra is asked to remember. The `memory` service finds them by meaning."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lyra_voice.skill import (
    Act,
    Call,
    Locale,
    Outcome,
    Plan,
    Record,
    Request,
    Wanted,
    World,
    asking,
    just_mentioned,
    newest_first,
    next_key,
    read_out,
    refusing,
    saying,
)

MOST = 10_000
LONGEST = 300
_AT_A_TIME = 4
_MOST_ANSWERS = 3

_Found = Mapping[str, Any]


def remember(request: Request, world: World) -> Plan:
    text = (request.text or "").strip()
    if not world.locale.plain_words(text):
        return asking(Wanted.TEXT, request, "memory.what")
    if len(text) > LONGEST:
        return saying("memory.too_long", most=LONGEST)

    def store(found: _Found, world: World) -> Plan:
        facts, outdated = world.kept("fact"), tuple(found["outdated"])
        if len(facts) - len(outdated) >= MOST:
            return saying("memory.full", most=MOST)
        fact = Record("fact", next_key(facts), {"text": text}, world.user, found["vector"])
        changed = [
            old
            for old in outdated
            if world.locale.plain_words(old.fields["text"]) != world.locale.plain_words(text)
        ]
        say = (
            _quoting("memory.kept", fact, world.locale),
            *(_quoting("memory.replaces", f, world.locale) for f in changed),
        )
        return Plan(say=say, keep=(fact,), drop=outdated)

    return _searching("statement", text, request, world, store)


def recall(request: Request, world: World) -> Plan:
    question = request.text or request.sentence
    if not world.locale.key_words(question):
        return read_all(request, world)
    if not world.kept("fact"):
        return saying("memory.unknown")

    def answer(found: _Found, _world: World) -> Plan:
        if found["answers"]:
            return _telling(found["answers"], world.locale)
        if near := found["near"]:
            return Plan(say=(_quoting("memory.near", near, world.locale),), mentions=(near,))
        return saying("memory.unknown")

    return replace(_searching("question", question, request, world, answer), looks_up=True)


def or_else(question: str, world: World, otherwise: Plan) -> Plan:
    """Answers an open question from memory if it can, and follows the other plan if not."""
    if not world.kept("fact") or not world.locale.key_words(question):
        return otherwise

    def answer(outcome: Outcome, _world: World) -> Plan:
        answers = outcome.values.get("answers")
        return _telling(answers, world.locale) if answers else otherwise

    call = Call("memory", {"open_question": question, "facts": world.kept("fact")})
    return Plan(call=call, then=answer, looks_up=True)


def as_recall(
    heard: Request, records: Mapping[str, Sequence[Record]], locale: Locale
) -> Request | None:
    """A question that made no sense as a request is for the memory, if a fact has its words."""
    questions = locale.vocabulary("memory")["questions"]
    if not re.search(questions["opening"], " ".join(locale.plain_words(heard.sentence))):
        return None
    sought = locale.key_words(heard.sentence).keys() - locale.key_words(questions["general"]).keys()
    texts = (fact.fields["text"] for fact in records.get("fact", ()))
    # Stems are slow to find, and most facts can be passed over without them.
    starts = [word[:3] for stem, word in locale.key_words(heard.sentence).items() if stem in sought]
    likely = (text for text in texts if any(start in text.lower() for start in starts))
    if any(sought <= locale.key_words(text).keys() for text in likely):
        return Request("memory.recall", text=heard.sentence)
    return None


def offer(heard: Request, world: World) -> Plan | None:
    """Where something is asks for nothing, but it is plain what might be wanted."""
    if not (heard.text and world.locale.has_cue("fact", heard.text)):
        return None
    fact = Request("memory.remember", text=heard.text)
    return asking(Wanted.CONSENT, fact, "memory.offer", fact=heard.text)


def forget(request: Request, world: World) -> Plan:
    if not world.kept("fact"):
        return saying("memory.none")
    if not world.locale.key_words(request.text or ""):
        if facts := just_mentioned(world, "fact"):
            return _forgetting(request, facts, world.locale)
        return asking(Wanted.TEXT, request, "memory.forget_what")

    def drop(found: _Found, _world: World) -> Plan:
        if found["about"]:
            return _forgetting(request, found["about"], world.locale)
        if not (near := found["near"]):
            return saying("memory.no_such")
        if request.confirmed:
            return _forgetting(request, [near], world.locale)
        return asking(Wanted.CONSENT, request, "memory.forget_this", fact=_text(near, world.locale))

    return _searching("subject", request.text or "", request, world, drop)


def forget_all(request: Request, world: World) -> Plan:
    if not (facts := world.kept("fact")):
        return saying("memory.none")
    if not request.confirmed:
        return asking(Wanted.CONSENT, request, "memory.confirm_all")
    return Plan(say=(Act("memory.forgot_all"),), drop=facts)


def read_all(request: Request, world: World) -> Plan:
    facts = newest_first(world.kept("fact"))
    if len(facts) <= 1:
        return _telling(facts, world.locale) if facts else saying("memory.none")
    return read_out(
        request,
        Act("memory.count", {"count": len(facts)}),
        facts,
        lambda some: [_quoting("memory.entry", fact, world.locale) for fact in some],
        _AT_A_TIME,
    )


def _searching(
    role: str, text: str, request: Request, world: World, then: Callable[[_Found, World], Plan]
) -> Plan:
    def go_on(outcome: Outcome, world: World) -> Plan:
        if outcome.failure:
            return refusing("memory.failed")
        return then(outcome.values, world)

    arguments = {role: text, "sentence": request.sentence, "facts": world.kept("fact")}
    return Plan(call=Call("memory", arguments), then=go_on)


def _telling(facts: Sequence[Record], locale: Locale) -> Plan:
    first, *others = told = tuple(facts[:_MOST_ANSWERS])
    say = [
        _quoting("memory.told", first, locale),
        *(_quoting("memory.also", fact, locale) for fact in others),
    ]
    if len(facts) > len(told):
        say.append(Act("memory.more"))
    return Plan(say=tuple(say), mentions=told)


def _forgetting(request: Request, facts: Sequence[Record], locale: Locale) -> Plan:
    if len(facts) == 1:
        return Plan(say=(_quoting("memory.forgot", facts[0], locale),), drop=tuple(facts))
    if not request.confirmed:
        count, example = len(facts), _text(facts[0], locale)
        return asking(Wanted.CONSENT, request, "memory.confirm_some", count=count, fact=example)
    return Plan(say=(Act("memory.forgot_some", {"count": len(facts)}),), drop=tuple(facts))


def _quoting(phrase: str, fact: Record, locale: Locale) -> Act:
    return Act(phrase, {"fact": _text(fact, locale)})


def _text(fact: Record, locale: Locale) -> str:
    return locale.said_back(fact.fields["text"])
