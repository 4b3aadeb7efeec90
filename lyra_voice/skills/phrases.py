"""The household's own phrases: being taught one, checking a guess, and asking what one means."""

from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.core.stored import phrasings
from lyra_voice.core.stored.phrasings import Phrasing
from lyra_voice.skills.plan import Plan, Wanted, World, asking, refusing, saying


def teach(request: Request, world: World) -> Plan:
    phrase, meaning = request.label, request.text
    if not phrase or not meaning:
        return refusing("phrase.unknown_meaning")
    if refusal := request.slots.get("refusal"):
        return refusing(f"phrase.{refusal}", words=phrase, most=phrasings.LONGEST)
    talk, now = world.conversation, world.now.wall.timestamp()
    record = Phrasing(
        phrase, meaning, "taught", conversations=(talk.id,) if talk else (), at=now
    ).record
    others = [each for each in world.kept(phrasings.KIND) if each.key != record.key]
    if sum(Phrasing.of(each).verified for each in others) >= phrasings.MOST:
        return refusing("phrase.too_many", most=phrasings.MOST)
    return replace(saying("phrase.taught", words=phrase, meaning=meaning), keep=(record,))


def confirm(request: Request, world: World) -> Plan:
    """What the phrase may mean is joined to the request, and so is carried out after a yes."""
    guess = phrasings.find(world.kept(phrasings.KIND), Request(sentence=request.label or ""))
    if guess is None:
        return refusing("unable")
    if request.confirmed:
        return Plan(keep=(replace(guess, evidence="confirmed").record,))
    question = asking(Wanted.CONSENT, request, "phrase.confirm", meaning=guess.meaning)
    return replace(question, keep=(replace(guess, worth_asking=False).record,))


def ask(request: Request, _world: World) -> Plan:
    return saying(
        "phrase.ask_word" if "word" in request.slots else "phrase.ask", words=request.label
    )


INTENTS = {"phrase.teach": teach, "phrase.confirm": confirm, "phrase.ask": ask}
