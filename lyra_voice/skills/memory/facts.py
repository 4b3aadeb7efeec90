"""Facts that Lyra is asked to remember. The `memory` service finds them by meaning."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lyra_voice.skill import (
    ACKNOWLEDGED,
    Act,
    Call,
    Locale,
    Naming,
    Outcome,
    Plan,
    Record,
    Request,
    Trait,
    Wanted,
    World,
    asking,
    following,
    just_mentioned,
    newest_first,
    next_key,
    read_out,
    refusing,
    saying,
)
from lyra_voice.skills.memory import deeds

MOST = 10_000
LONGEST = 300
_AT_A_TIME = 4
_MOST_ANSWERS = 3
_SAME_SUBJECT = 2  # words in common
_REPLACES, _NEAREST = "replaces", "nearest"
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")

_Found = Mapping[str, Any]


def remember(request: Request, world: World) -> Plan:
    text = (request.text or "").strip()
    if set(world.locale.plain_words(text)) <= set(world.locale.vocabulary("memory")["no_fact"]):
        return asking(Wanted.TEXT, request, "memory.what")
    if len(text) > LONGEST:
        return saying("memory.too_long", most=LONGEST)

    def store(found: _Found, world: World) -> Plan:
        facts = world.kept("fact")
        outdated = tuple(old for old in facts if old.key == request.slots.get(_REPLACES))
        outdated += tuple(old for old in found["outdated"] if old not in outdated)
        if len(facts) - len(outdated) >= MOST:
            return saying("memory.full", most=MOST)
        fields = {"text": text, "at": world.now.wall.timestamp()}
        fact = Record("fact", next_key(facts), fields, world.user, found["vector"])
        if deeds.is_a_deed(text, world.locale) and not found["settles"]:
            return deeds.noting(fact, world)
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


def stated(heard: Request, world: World) -> Request | None:
    """After "remember", a whole statement is a fact, whatever else its words resemble."""
    is_settled = heard.intent and heard.confidence >= heard.clarity
    if is_settled or heard.intent == "memory.remember" or heard.naming is not Naming.CALLED:
        return None
    opening = world.locale.vocabulary("memory")["stating"]
    if not (found := re.match(opening, heard.sentence, re.IGNORECASE | re.VERBOSE)):
        return None
    text = heard.sentence[found.end() :].rstrip(".!")
    return replace(following.meaning("memory.remember", heard), text=text)


def restated(heard: Request, world: World) -> Request | None:
    """ "That's wrong, the key is in the car" differs in one word from the fact just spoken of."""
    locale, facts = world.locale, just_mentioned(world, "fact")
    if len(facts) != 1 or (heard.intent and heard.confidence >= heard.clarity):
        return None
    opening = re.match(locale.vocabulary("memory")["restating"], heard.sentence, re.I | re.X)
    text = heard.sentence[opening.end() if opening else 0 :].rstrip(".!")
    is_a_change = opening or re.search(locale.vocabulary("memory")["changes"], text)
    if not is_a_change or locale.has_cue("wondering", text) or text.endswith("?"):
        return None
    old, new = (locale.key_words(each).keys() for each in (facts[0].fields["text"], text))
    keeps_its_subject = len(old - new) == 1 and next(iter(old)) in new
    if not (keeps_its_subject and new - old and locale.has_cue("states", text)):
        return None
    meant = replace(following.meaning("memory.remember", heard), text=text)
    if re.search(locale.vocabulary("memory")["additions"], " ".join(locale.plain_words(text))):
        return meant  # a second allergy takes nothing from the first
    return replace(meant, slots={_REPLACES: facts[0].key})


def update(request: Request, world: World) -> Plan:
    """For "Ella's a size 13 now, update that": the fact is found, and its number changed."""
    locale, text = world.locale, request.text or ""
    said = {word for word in locale.key_words(text) if not word.isdigit()}
    shared = {
        fact.key: len(said & locale.key_words(fact.fields["text"]).keys())
        for fact in world.kept("fact")
    }
    most = max([*shared.values(), min(len(said), _SAME_SUBJECT), 1])
    fitting = [fact for fact in world.kept("fact") if shared[fact.key] == most]
    if len(fitting) == 1:
        old = fitting[0].fields["text"]
        numbers, is_all_known = _NUMBER.findall(text), most == len(said)
        if is_all_known and len(numbers) == len(_NUMBER.findall(old)) == 1:
            slots = {_REPLACES: fitting[0].key}
            request = replace(request, text=_NUMBER.sub(numbers[0], old), slots=slots)
    return remember(request, world)


def recall(request: Request, world: World) -> Plan:
    question = request.text or request.sentence
    if not world.locale.key_words(question):
        return read_all(request, world)
    if deed := deeds.answer(question, world):
        return deed
    unknown = saying("memory.unknown")
    for skill in world.skills:
        if skill.knows and skill.knows is not or_else:
            unknown = skill.knows(question, world, unknown)
    if not (world.kept("fact") or world.kept("note")):
        return unknown

    def answer(found: _Found, _world: World) -> Plan:
        if found["answers"]:
            return _telling(found["answers"], world.locale)
        if unknown.mentions or unknown.mentions_timers:
            return unknown
        return _failing_that(found["near"], world.locale) or unknown

    return replace(_searching("question", question, request, world, answer), looks_up=True)


def or_else(question: str, world: World, otherwise: Plan) -> Plan:
    """Answers an open question from memory if it can, and follows the other plan if not."""
    if deed := deeds.answer(question, world):
        return deed
    if not (world.kept("fact") or world.kept("note")) or not world.locale.key_words(question):
        return otherwise

    def answer(outcome: Outcome, _world: World) -> Plan:
        if answers := outcome.values.get("answers"):
            return _telling(answers, world.locale)
        near = outcome.values.get("near") if otherwise.unable else None
        return _failing_that(near, world.locale) or otherwise

    known = {"facts": world.kept("fact"), "notes": world.kept("note")}
    call = Call("memory", {"open_question": question, **known})
    return Plan(call=call, then=answer, looks_up=True)


def as_recall(
    heard: Request, records: Mapping[str, Sequence[Record]], locale: Locale
) -> Request | None:
    """A question that made no sense as a request is for the memory, if a fact has its words."""
    questions, recall = (
        locale.vocabulary("memory")["questions"],
        Request("memory.recall", text=heard.sentence),
    )
    if deeds.asked_about(heard.sentence, records, locale):
        return recall
    is_a_dose = not heard.intent and locale.has_cue("medicine", heard.sentence)
    is_our_own = is_a_dose or locale.has_cue("chore", heard.sentence)
    if is_our_own and locale.has_cue("asks_of_a_deed", heard.sentence):
        return recall  # nobody else can know
    if not re.search(questions["opening"], " ".join(locale.plain_words(heard.sentence))):
        return None
    sought = locale.key_words(heard.sentence).keys() - locale.key_words(questions["general"]).keys()
    texts = (fact.fields["text"] for kind in ("fact", "note") for fact in records.get(kind, ()))
    # Stems are slow to find, and most facts can be passed over without them.
    starts = [word[:3] for stem, word in locale.key_words(heard.sentence).items() if stem in sought]
    likely = (text for text in texts if any(start in text.lower() for start in starts))
    if any(sought <= locale.key_words(text).keys() for text in likely):
        return recall
    return None


def offer(heard: Request, world: World) -> Plan | None:
    """Where something is asks for nothing, but it is plain what might be wanted."""
    if not (heard.text and world.locale.has_cue("fact", heard.text)):
        return _as_a_last_resort(heard, world)
    fact = Request("memory.remember", text=heard.text)
    return asking(Wanted.CONSENT, fact, "memory.offer", fact=heard.text)


def _as_a_last_resort(heard: Request, world: World) -> Plan | None:
    """With nobody to pass a question on to, a fact about its subject is better than a refusal."""
    others = (each for each in world.skills.intents.values() if Trait.CATCH_ALL in each.traits)
    if any(each.is_set_up and each.is_set_up(world.config) for each in others):
        return None
    is_known = world.kept("fact") or world.kept("note")
    if not (is_known and world.locale.has_cue("wondering", heard.sentence)):
        return None
    return or_else(heard.sentence, world, refusing("unable"))


def forget(request: Request, world: World) -> Plan:
    if not (world.kept("fact") or world.kept(ACKNOWLEDGED)):
        return saying("memory.none")
    agreed = request.slots.get(_NEAREST) if request.confirmed and not request.text else None
    if chosen := [fact for fact in world.kept("fact") if fact.key == agreed]:
        return _forgetting(request, chosen, world.locale)
    if not (sought := world.locale.key_words(request.text or "").keys()):
        if facts := just_mentioned(world, "fact") + just_mentioned(world, ACKNOWLEDGED):
            return _forgetting(request, facts, world.locale)
        return asking(Wanted.TEXT, request, "memory.forget_what")

    def drop(found: _Found, _world: World) -> Plan:
        answered = world.kept(ACKNOWLEDGED)
        about = [
            old for old in answered if sought <= world.locale.key_words(old.fields["text"]).keys()
        ]
        if about := [*found["about"], *about]:
            return _forgetting(request, about, world.locale)
        if not (near := found["near"]):
            return saying("memory.no_such")
        # An open question is stored, so it must not hold the words that were to be forgotten.
        offered = Request(request.intent, slots={_NEAREST: near.key}, then=request.then)
        return asking(Wanted.CONSENT, offered, "memory.forget_this", fact=_text(near, world.locale))

    return _searching("subject", request.text or "", request, world, drop)


def forget_all(request: Request, world: World) -> Plan:
    if not (facts := world.kept("fact") + world.kept(ACKNOWLEDGED)):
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
    arguments["notes"] = world.kept("note") if role == "question" else ()
    return Plan(call=Call("memory", arguments), then=go_on)


def _telling(facts: Sequence[Record], locale: Locale) -> Plan:
    first, *others = told = tuple(facts[:_MOST_ANSWERS])
    say = [
        _quoting("memory.noted" if first.kind == "note" else "memory.told", first, locale),
        *(_quoting("memory.also", fact, locale) for fact in others),
    ]
    if len(facts) > len(told):
        say.append(Act("memory.more"))
    return Plan(say=tuple(say), mentions=told)


def _failing_that(near: Record | None, locale: Locale) -> Plan | None:
    """Another child's dose, or another medicine, is too easily heard as the answer."""
    if near is None or deeds.is_a_deed(near.fields["text"], locale):
        return None
    return Plan(say=(_quoting("memory.near", near, locale),), mentions=(near,))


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
