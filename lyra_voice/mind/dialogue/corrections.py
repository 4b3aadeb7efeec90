"""Sentences that build on an earlier request: corrections, "and in Paris?", and afterthoughts."""

from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.conversation import Exchange
from lyra_voice.skill import CHOSEN, INSTEAD_OF, Trait, World, following, mentions, schedule
from lyra_voice.skill.following import as_heard, finished, is_for_a_person, refilled
from lyra_voice.skill.records import READ_UP_TO

_SECONDS_TO_CORRECT, _TURNS_TO_CORRECT = 120.0, 3
_FOR_ONE_TURN = (CHOSEN, INSTEAD_OF, READ_UP_TO)


def corrected(heard: Request, world: World) -> Request | None:
    """The latest request that the correction fits, to be done again in its place."""
    # Any words at all might be a label, so only a length or a time reaches back past the last.
    reach = _TURNS_TO_CORRECT if heard.seconds or heard.when or heard.number else 1
    for turn in _latest(reach, world):
        assert turn.done
        if world.skills.has(turn.done.intent, Trait.RELATIVE) and not _opening(heard, world):
            return None  # "make it ten minutes" is the whole length, not what is added
        if _was_changed_since(turn, world):
            return None
        mended = _by_its_skill(turn.done, heard, world)
        if request := mended or with_fields(turn.done, heard, world):
            return _instead(request, turn)
    return None


def second_thought(heard: Request, world: World) -> Request | None:
    """A whole request in the place of the last of its kind: "actually, wake me at eight"."""
    has = world.skills.has
    if not has(heard.intent, Trait.ASKS_FOR_MORE) or heard.then or heard.left_over:
        return None
    is_outright = following.takes_back("instead", heard, world)
    is_marked = is_outright or (_opening(heard, world) and not following.is_one_more(heard, world))
    if not (is_marked or following.takes_back("after_all", heard, world)):
        return None
    turns = _latest(_TURNS_TO_CORRECT if heard.seconds or heard.when else 1, world)
    alike = (t for t in turns if t.done and _is_for_the_same(t.done, heard, world, is_outright))
    turn = next(alike, None)
    if not (turn and turn.undo and (done := turn.done)) or _was_changed_since(turn, world):
        return None
    if not has(heard.intent, Trait.SCHEDULES):
        mended = _by_its_skill(done, heard, world) if is_marked else None
        return mended and _instead(mended, turn)
    names_a_day = heard.when and schedule.names_a_day(heard.when)
    when = schedule.amended(done.when, heard.when) if heard.when else None
    days = {schedule.day_of(each, world.now.local.date()) for each in (when, done.when) if each}
    if done.when and schedule.recurs(done.when) and (is_outright or names_a_day):
        return None  # its skill moves only that day
    if done.then or heard.old_when or (names_a_day and len(days) > 1 and not is_outright):
        return None
    slots = {name: value for name, value in heard.slots.items() if name != "about"}
    whole = replace(heard, label=heard.label or done.label, text=heard.text or done.text)
    if not (when or heard.seconds):
        when, whole = done.when, replace(whole, seconds=done.seconds)
    return _instead(replace(whole, when=when, slots=slots), turn)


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
            text = following.mended(done.text or "", heard, world)
            return _instead(replace(done, text=text), turn) if text else None
        may_mend = mentions(words[:1], "second_thoughts", world.locale)
        if may_mend and (mended := _by_its_skill(done, heard, world)):
            return _instead(mended, turn)
    if whole := (world.skills[done.intent].finish or finished)(done, heard, world):
        return _instead(whole, turn) if turn.undo else whole
    if not (heard.intent and opening and turn.undo) or following.is_one_more(heard, world):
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


def _is_for_the_same(done: Request, heard: Request, world: World, is_outright: bool) -> bool:
    """With both another name and another time, it is a request of its own."""
    new, old = (world.locale.key_words(r.text or r.label or "").keys() for r in (heard, done))
    keeps_its_time = heard.seconds in (None, done.seconds) and heard.when in (None, done.when)
    may_rename = is_outright and (keeps_its_time or not old)
    errand = world.locale.plain_words(done.text or "")
    may_shorten = keeps_its_time or not world.locale.phrases("joints").occur_in(errand)
    is_the_same = not new or new == old or (new <= old and may_shorten)
    return done.intent == heard.intent and (is_the_same or may_rename)


def _latest(count: int, world: World) -> list[Exchange]:
    """The turns that a correction can reach, the newest first."""
    turns = (t for t in reversed(world.exchanges) if t.done)
    return [t for t in turns if world.now.elapsed - t.at < _SECONDS_TO_CORRECT][:count]


def _was_changed_since(turn: Exchange, world: World) -> bool:
    later = (other.undo for other in world.exchanges if other.id > turn.id and other.undo)
    return bool(turn.undo and any(map(turn.undo.overlaps, later)))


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
    if " ".join(words[:2]) in world.locale.listed("not_corrections"):  # "no thanks"
        return None
    ways = world.locale.vocabulary("dialogue")["corrections"]
    return next((way for way in ways if words[: way.count(" ") + 1] == way.split()), None)
