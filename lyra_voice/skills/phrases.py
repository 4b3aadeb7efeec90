"""The household's own phrases: being taught one, checking a guess, and asking what one means."""

from dataclasses import replace

from lyra_voice.skill import (
    Intent,
    Plan,
    Request,
    Skill,
    Trait,
    Wanted,
    World,
    asking,
    refusing,
    saying,
)
from lyra_voice.skill.shared import Phrasing, phrasings


def teach(request: Request, world: World) -> Plan:
    phrase, meaning = request.label, request.text
    if not phrase or not meaning:
        return refusing("phrase.unknown_meaning")
    if refusal := request.slots.get("refusal"):
        return refusing(f"phrase.{refusal}", words=phrase, most=phrasings.LONGEST)
    talk, now = world.conversation, world.now.wall.timestamp()
    record = Phrasing(
        phrase, meaning, "taught", conversations=(talk.id,) if talk else (), at=now
    ).record(world.locale)
    others = [each for each in world.kept(phrasings.KIND) if each.key != record.key]
    if sum(Phrasing.of(each).verified for each in others) >= phrasings.MOST:
        return refusing("phrase.too_many", most=phrasings.MOST)
    return replace(saying("phrase.taught", words=phrase, meaning=meaning), keep=(record,))


def confirm(request: Request, world: World) -> Plan:
    """What the phrase may mean is joined to the request, and so is carried out after a yes."""
    guess = phrasings.find(
        world.kept(phrasings.KIND), Request(sentence=request.label or ""), world.locale
    )
    if guess is None:
        return refusing("unable")
    if request.confirmed:
        return Plan(keep=(replace(guess, evidence="confirmed").record(world.locale),))
    question = asking(Wanted.CONSENT, request, "phrase.confirm", meaning=guess.meaning)
    return replace(question, keep=(replace(guess, worth_asking=False).record(world.locale),))


def ask(request: Request, _world: World) -> Plan:
    return saying(
        "phrase.ask_word" if "word" in request.slots else "phrase.ask", words=request.label
    )


def teaching(phrase: str | None = None, meaning: str | None = None, refusal: str = "") -> Request:
    slots = {"refusal": refusal} if refusal else {}
    return Request("phrase.teach", label=phrase, text=meaning, slots=slots)


def confirming(phrase: str, meant: Request) -> Request:
    return Request("phrase.confirm", label=phrase, then=meant)


def asking_about(words: str, *, one_word: bool = False) -> Request:
    return Request("phrase.ask", label=words, slots={"word": words} if one_word else {})


SKILL = Skill(
    {
        "phrase.teach": teach,
        "phrase.confirm": Intent(confirm, Trait.ASKS_MEANING),
        "phrase.ask": Intent(ask, Trait.ASKS_MEANING),
    },
    traits=Trait.RESERVED,
)
