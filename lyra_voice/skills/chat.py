"""Greetings, and open questions: from memory if it knows, else from a language model."""

from dataclasses import replace
from functools import partial

from lyra_voice.skill import (
    LONGEST_REQUEST,
    PLEASANTRY,
    Call,
    Config,
    Intent,
    Naming,
    Outcome,
    Plan,
    Request,
    Skill,
    Trait,
    Wanted,
    World,
    asking,
    following,
    mentions,
    refusing,
    saying,
)

_FAILURES = (
    "unreachable",
    "slow",
    "busy",
    "refused",
    "no_token",
    "misdirected",
    "missing",
    "unchosen",
    "forbidden",
)
_SMALL_TALK = ("affection", "insult", "low", "glad", "wish", "personal", "fun")
_GOES_ON = "_goes_on"
_LONGEST_SPELLED = 35  # letters
_EMBEDDED_SECONDS = 120  # it may have to load first, on a slow machine


def greet(request: Request, world: World) -> Plan:
    if request.slots.get("about") == "presence":
        return saying("chat.present")
    if world.locale.has_cue("how_are_you", request.sentence):
        return saying("chat.well")
    parts = world.locale.vocabulary("dialogue")["parts_of_the_day"]
    part = next((word for word in request.words if word in parts), None)
    if part is None:
        return saying("chat.hello")
    return replace(saying("chat.good_day", part=part), ends_ring=request.naming is Naming.CALLED)


def take_thanks(_request: Request, world: World) -> Plan:
    if world.ringing:
        return Plan(ends_ring=True)
    return Plan(keeps_reply=True) if world.working else saying("welcome")


def take_leave(request: Request, world: World) -> Plan:
    at_night = mentions(request.words, "night", world.locale)
    return replace(saying("good_night" if at_night else "goodbye"), ends_ring=True)


def spell(request: Request, _world: World) -> Plan:
    letters = [letter.upper() for letter in request.text or "" if letter.isalpha()]
    if not letters:
        return asking(Wanted.TEXT, request, "chat.spell_what")
    if len(letters) > _LONGEST_SPELLED:
        return refusing("chat.spell_one")
    return saying("chat.spelling", word=request.text, letters=", ".join(letters))


def introduce(_request: Request, world: World) -> Plan:
    return saying("chat.identity", name=world.config.attention.name.title())


def ask(request: Request, world: World) -> Plan:
    question = request.text or request.sentence
    if (about := request.slots.get("about")) in _SMALL_TALK and not _has_a_model(world.config):
        # Without the name it may be for a person, so it gets no more benefit than a refusal.
        return replace(saying(f"chat.{about}"), unable=request.naming is not Naming.CALLED)
    if _GOES_ON in request.slots:
        return _answer(question, world, goes_on=True)
    unremembered = _answer(question, world)
    plan = world.skills.or_else(question, world, unremembered)
    if plan is unremembered or (recalled := plan.then) is None:
        return plan

    def then(outcome: Outcome, later: World) -> Plan:
        # Afresh, as it may only now be known how much of the last reply was heard.
        rest = recalled(outcome, later)
        return _answer(question, later) if rest is unremembered else rest

    return replace(plan, then=then)


def offer(heard: Request, world: World) -> Plan | None:
    """With nobody to pass an odd question on to, memory may still have the answer."""
    has_help = _has_a_model(world.config) or world.config.home_assistant.url
    if has_help or not mentions(heard.words[:1], "question_words", world.locale):
        return None
    unable = refusing("unable")
    plan = world.skills.or_else(heard.sentence, world, unable)
    return None if plan is unable else plan


def refer(heard: Request, world: World) -> Request | None:
    """An answer that was too long to say at once goes on when asked."""
    done, words = world.topic, world.locale.vocabulary("chat")
    if not (done and world.skills.has(done.intent, Trait.CATCH_ALL) and _has_a_model(world.config)):
        return None
    if world.speaking or world.working or world.unsaid:
        return None
    is_offered = world.last_reply.endswith(words["there_is_more"]) and heard.intent == "answer.yes"
    if is_offered or heard.intent == "control.continue" or " ".join(heard.words) in words["more"]:
        return replace(following.meaning("chat.ask", heard), text=done.text, slots={_GOES_ON: "1"})
    return None


def _answer(question: str, world: World, *, goes_on: bool = False) -> Plan:
    if len(question) > LONGEST_REQUEST:
        return refusing("service.too_long")
    settings = world.config.chat
    if not _has_a_model(world.config):
        home = world.skills["home.ask"]  # its agent may be a language model
        if home.is_set_up and home.is_set_up(world.config):
            return home.plan(Request("home.ask", text=question), world)
        return refusing("chat.no_model")
    arguments = {"question": question, "history": world.history, "today": world.now.wall.date()}
    arguments |= {"goes_on": True} if goes_on else {}
    patience = world.config.timeouts.chat + (_EMBEDDED_SECONDS if settings.embedded else 5)
    close = partial(_close, "nothing_to_continue" if goes_on else "chat.no_answer")
    return Plan(call=Call("chat", arguments, patience), then=close)


def _has_a_model(config: Config) -> bool:
    return bool(config.chat.url or config.chat.embedded)


def _close(if_silent: str, outcome: Outcome, _world: World) -> Plan:
    if outcome.failure is None:
        return Plan() if outcome.values.get("text") else refusing(if_silent)
    if outcome.failure == "claimed":
        return refusing("chat.claimed")
    if outcome.values.get("text"):
        return refusing("chat.cut_short")
    return refusing(f"chat.{outcome.failure if outcome.failure in _FAILURES else 'failed'}")


_SMALL_WORD = Trait.REMARK | Trait.NEVER_JOINED
SKILL = Skill(
    {
        "chat.ask": Intent(
            ask,
            Trait.OPEN_ENDED | Trait.VERBATIM | Trait.CATCH_ALL | Trait.NEVER_A_NAME,
            refill=following.in_full,
            is_set_up=_has_a_model,
        ),
        "chat.greet": Intent(
            greet, _SMALL_WORD | Trait.OPEN_ENDED | Trait.OPENING | Trait.NO_TOPIC
        ),
        "chat.identity": Intent(introduce, Trait.OPEN_ENDED | Trait.NEVER_A_NAME | Trait.NO_TOPIC),
        "chat.spell": spell,
        "chat.thanks": Intent(take_thanks, PLEASANTRY | _SMALL_WORD | Trait.THANKS),
        "chat.goodbye": Intent(
            take_leave, PLEASANTRY | Trait.REMARK | Trait.ERRAND | Trait.FAREWELL
        ),
    },
    refer=refer,
    offer=offer,
    subject=lambda request, _turn: request.text,
)
