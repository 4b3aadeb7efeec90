"""A coin, dice, a number, and a choice among things. The `chance` service draws them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lyra_voice.skill import (
    Act,
    Call,
    Intent,
    Locale,
    Outcome,
    Plan,
    Request,
    Skill,
    Trait,
    World,
    refusing,
    saying,
)

MOST = 10
_SIDES = 6
_USUAL_RANGE = (1, 10)


def toss(request: Request, _world: World) -> Plan:
    def tell(drawn: Sequence[int]) -> Plan:
        return saying(
            "chance.drawn", drawn=[Act(("chance.heads", "chance.tails")[n]) for n in drawn]
        )

    return _drawing(request.number, 2, tell)


def roll(request: Request, world: World) -> Plan:
    def tell(drawn: Sequence[int]) -> Plan:
        faces = [n + 1 for n in drawn]
        return saying("chance.dice" if faces[1:] else "chance.die", faces=faces, total=sum(faces))

    sides = _whole(request.slots.get("sides", str(_SIDES)), world.locale)
    return _drawing(request.number, sides or 0, tell)


def pick_a_number(request: Request, world: World) -> Plan:
    said = (
        request.slots.get(end, str(n)) for end, n in zip(("low", "high"), _USUAL_RANGE, strict=True)
    )
    low, high = (_whole(end, world.locale) for end in said)
    if low is None or high is None:
        return refusing("chance.range")
    least = min(low, high)
    return _drawing(
        1,
        abs(high - low) + 1,
        lambda drawn: saying("chance.drawn", drawn=[f"{least + drawn[0]:,}"]),
    )


def choose(request: Request, world: World) -> Plan:
    options = [*request.items, *filter(None, [request.text])]
    if len(options) < 2:
        return refusing("chance.options")
    return _drawing(
        1, len(options), lambda drawn: saying("chance.chosen", option=options[drawn[0]])
    )


def once_more(heard: Request, world: World) -> Request | None:
    done = world.recent_turn and world.recent_turn.done
    if done and done.intent in SKILL.intents and world.locale.has_cue("once_more", heard.sentence):
        return replace(done, sentence=heard.sentence, naming=heard.naming, then=None)
    return None


def _whole(said: str, locale: Locale) -> int | None:
    keys = [word.key for word in locale.split(said)]
    read = locale.numerals.quantity(keys, 0)
    return int(read.value) if read and read.end == len(keys) and read.value % 1 == 0 else None


def _drawing(count: float | None, among: int, tell: Callable[[Sequence[int]], Plan]) -> Plan:
    if count not in (None, *range(1, MOST + 1)):
        return refusing("chance.too_many", most=MOST)
    if among < 1:
        return refusing("chance.range")

    def then(outcome: Outcome, _world: World) -> Plan:
        return refusing("unable") if outcome.failure else tell(outcome.values["drawn"])

    return Plan(call=Call("chance", {"count": int(count or 1), "among": among}), then=then)


SKILL = Skill(
    {
        "chance.coin": Intent(toss, slots=("number",)),
        "chance.dice": Intent(roll, slots=("number",)),
        "chance.number": pick_a_number,
        "chance.choice": choose,
    },
    traits=Trait.BESIDE_REMARKS | Trait.NEVER_A_NAME,
    refer=once_more,
)
