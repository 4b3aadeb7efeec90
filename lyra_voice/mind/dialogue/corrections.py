"""Sentences that build on an earlier request: corrections, "and in Paris?", and afterthoughts."""

from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.conversation import Exchange
from lyra_voice.skill import CHOSEN, INSTEAD_OF, Trait, World, mentions, schedule
from lyra_voice.skill.following import as_heard, finished, is_for_a_person, refilled
from lyra_voice.skill.records import READ_UP_TO
from lyra_voice.text.splicing import spliced

_SECONDS_TO_CORRECT, _TURNS_TO_CORRECT = 120.0, 3
_FOR_ONE_TURN = (CHOSEN, INSTEAD_OF, READ_UP_TO)


def corrected(heard: Request, world: World) -> Request | None:
    """The latest request that the correction fits, to be done again in its place."""
    turns = [
        t for t in world.exchanges if t.done and world.now.elapsed - t.at < _SECONDS_TO_CORRECT
    ]
    # Any words at all might be a label, so only a length or a time reaches back past the last.
    reach = _TURNS_TO_CORRECT if heard.seconds or heard.when or heard.number else 1
    for turn in reversed(turns[-reach:]):
        assert turn.done
        if world.skills.has(turn.done.intent, Trait.RELATIVE) and not _opening(heard, world):
            return None  # "make it ten minutes" is the whole length, not what is added
        later = (other.undo for other in world.exchanges if other.id > turn.id and other.undo)
        if turn.undo and any(map(turn.undo.overlaps, later)):
            return None
        mended = _by_its_skill(turn.done, heard, world)
        if request := mended or with_fields(turn.done, heard, world):
            return _instead(request, turn)
    return None


def again(heard: Request, world: World) -> Request | None:
    """The last request once more, for something else."""
    if not (topic := world.topic):
        return None
    while topic.then:
        topic = topic.then
    if own := world.skills[topic.intent].again:
        return own(_fresh(topic, heard), heard, world)
    if heard.text and not heard.when and world.skills.has(topic.intent, Trait.DICTATED):
        return replace(_fresh(topic, heard), text=heard.text)
    return with_fields(topic, heard, world)


def afterthought(heard: Request, turn: Exchange, world: World) -> Request | None:
    """The rest of a request that the person had not finished when Lyra took it for whole."""
    assert turn.done
    done, words = _fresh(turn.done, heard), world.locale.plain_words(heard.sentence)
    if done.then or not words or "another" in heard.slots:
        return None
    opening = _opening(heard, world)
    if heard.intent is None and not is_for_a_person(heard, world):
        if opening and world.skills.has(done.intent, Trait.DICTATED):  # "no, level four"
            text = spliced(done.text or "", heard.text or "")
            return _instead(replace(done, text=text), turn) if text else None
        may_mend = mentions(words[:1], "second_thoughts", world.locale)
        if may_mend and (mended := _by_its_skill(done, heard, world)):
            return _instead(mended, turn)
    if whole := (world.skills[done.intent].finish or finished)(done, heard, world):
        return _instead(whole, turn) if turn.undo else whole
    if not (heard.intent and opening and turn.undo):
        return None
    is_same = heard.intent == done.intent
    if is_same and (mended := _by_its_skill(done, heard, world)):
        return _instead(mended, turn)
    # After a plain "no", another kind of request may only be a change of subject.
    if is_same or (" " in opening and heard.intent in world.skills):
        when = schedule.amended(done.when, heard.when) if heard.when else heard.when
        label = heard.label or (done.label if is_same else None)
        return _instead(replace(heard, label=label, when=when), turn)
    return None


def with_fields(old: Request, heard: Request, world: World) -> Request | None:
    """Of two joined requests, the second is tried first."""
    request = _fresh(old, heard)
    if old.then and (then := with_fields(old.then, heard, world)):
        return replace(request, then=then)
    if old.sparing:
        return None  # "no, the rice" may name what is to go, or what is to stay
    return (world.skills[old.intent].refill or refilled)(request, heard, world)


def _by_its_skill(old: Request, heard: Request, world: World) -> Request | None:
    """Of two joined requests, the second is tried first."""
    request = _fresh(old, heard)
    if old.then and (then := _by_its_skill(old.then, heard, world)):
        return replace(request, then=then)
    if old.then and heard.number is not None and with_fields(old.then, heard, world):
        return None
    correct = world.skills[old.intent].correct
    return correct(request, heard, world) if correct else None


def _fresh(old: Request, heard: Request) -> Request:
    lasting = (name for name in old.slots if name not in _FOR_ONE_TURN and name[:1] != "_")
    slots = {name: old.slots[name] for name in lasting}
    return replace(as_heard(old, heard), confirmed=False, slots=slots, sentence=heard.sentence)


def _instead(request: Request, turn: Exchange) -> Request:
    return replace(request, slots={**request.slots, INSTEAD_OF: str(turn.id)})


def _opening(heard: Request, world: World) -> str | None:
    """The "no, I said" that it begins with."""
    words = world.locale.plain_words(heard.sentence)
    ways = world.locale.vocabulary("dialogue")["corrections"]
    return next((way for way in ways if words[: way.count(" ") + 1] == way.split()), None)
