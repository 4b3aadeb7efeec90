"""Requests about the conversation itself."""

from dataclasses import replace

from lyra_voice.core.stored.edits import Edits
from lyra_voice.skill import Act, Exchange, Kind, Plan, Request, World, refusing, saying
from lyra_voice.skills import notes
from lyra_voice.skills.lists import keeping as lists
from lyra_voice.skills.timers import countdowns as timers
from lyra_voice.skills.timers import skipping
from lyra_voice.skills.timers.choosing import NOUNS, describe, matching, removing, with_one
from lyra_voice.text.cues import has_cue
from lyra_voice.text.vocabulary import plain_words, singular, vocabulary

_WORDS = vocabulary("dialogue")
HELP_TOPICS: dict[str, str] = {
    singular(word): topic for topic, words in _WORDS["help"].items() for word in words
}
_SECOND_THOUGHTS = 20.0  # seconds
_UNDONE = ("list.add", "list.remove", "list.clear", "note.add", "note.delete", "memory.remember")


def stop(request: Request, world: World) -> Plan:
    """Any request ends the reply in progress. This one puts nothing in its place."""
    if world.ringing or not has_cue("awake", request.sentence):
        return Plan(ends_ring=True)
    if snooze_ended := skipping.end_snooze(Request(), world):
        return snooze_ended
    is_quiet = not (world.speaking or world.rang)
    if is_quiet and world.pending(Kind.ALARM) and not set(request.words).isdisjoint(NOUNS["alarm"]):
        # Silence would pass for having turned it off. It is only a guess, so it asks.
        guess = replace(request, intent="alarm.cancel", confidence=request.confidence / 2)
        return skipping.cancel(Kind.ALARM, guess, world)
    return Plan(ends_ring=True)


def wait(request: Request, world: World) -> Plan:
    return saying("waiting") if world.question and not world.speaking else stop(request, world)


def repeat(request: Request, world: World) -> Plan:
    if request.slots.get("whose") == "mine":
        heard = world.exchanges[-1].heard.strip(" ,.?!") if world.exchanges else ""
        return saying("hedge.heard", sentence=heard) if heard else saying("why.nothing")
    if not world.last_reply:
        return saying("nothing_to_repeat")
    return saying("verbatim", text=world.last_reply)


def go_on(request: Request, world: World) -> Plan:
    if world.speaking or world.working:
        return Plan(keeps_reply=True)
    if world.unsaid:
        return saying("verbatim", text=world.unsaid)
    if any(timer.paused_with is not None for timer in world.pending(Kind.TIMER)):
        return timers.resume(request, world)
    return saying("nothing_to_continue")


def explain(request: Request, _world: World) -> Plan:
    words = map(singular, plain_words(request.label or ""))
    topic = next((HELP_TOPICS[word] for word in words if word in HELP_TOPICS), None)
    return saying(f"help.{topic}" if topic else "help")


def undo(_request: Request, world: World) -> Plan:
    turn = next((turn for turn in reversed(world.exchanges) if turn.undo or turn.final), None)
    if turn is None:
        return saying("undo.nothing")
    return _taking_back(turn, turn.undo, world)


def never_mind(request: Request, world: World) -> Plan:
    """It withdraws the open question, or what was done a moment ago."""
    if world.question:
        return saying("okay")
    turn = world.exchanges[-1] if world.exchanges else None
    if turn and turn.undo and not world.ringing and world.now.elapsed - turn.at < _SECOND_THOUGHTS:
        return _taking_back(turn, world.undo_of(turn), world)
    return stop(request, world) if world.speaking or world.ringing else saying("okay")


def cancel_it(request: Request, world: World) -> Plan:
    if request.sparing:
        return _cancel_the_rest(request, world)
    if world.question or world.ringing:
        return never_mind(request, world)
    turn = world.last_turn
    if turn and turn.timers and (them := world.in_mind):
        return with_one(
            request, them[0].kind, world, lambda it: removing(request, it, world), among=them
        )
    if turn and turn.records and (turn.undo or turn.final):
        return _taking_back(turn, world.undo_of(turn), world)
    if turn and len(turn.records) == 1 and (note := turn.records[0]).kind == "note":
        return replace(saying("undone.note.add"), drop=(note,))
    if world.speaking or world.working:
        return stop(request, world)
    if turn and turn.final:
        return _taking_back(turn, world.undo_of(turn), world)
    if world.in_mind or world.pending(Kind.TIMER):
        kind = world.in_mind[0].kind if world.in_mind else Kind.TIMER
        return with_one(request, kind, world, lambda it: removing(request, it, world))
    return saying("nothing_to_cancel")


def decline(_request: Request, _world: World) -> Plan:
    return saying("declined")


def take_done(_request: Request, _world: World) -> Plan:
    """It answers a reminder. One that has stopped ringing is cleared by the news that follows."""
    return replace(saying("okay"), ends_ring=True)


def _cancel_the_rest(request: Request, world: World) -> Plan:
    """In "cancel everything but the chicken", what is spared shows what the rest are."""
    thing = request.sparing[0]
    words = set(plain_words(thing.sentence))
    named = [kind for kind in Kind if not words.isdisjoint(NOUNS[kind])]
    kinds = named or [kind for kind in Kind if matching(thing, world.pending(kind), world)]
    if not words.isdisjoint(_WORDS["note"]):
        return notes.clear(request, world)
    if not kinds or (not named and any(record.kind == "list" for record in world.touched)):
        return lists.clear(request, world)
    if kinds[0] is Kind.TIMER:
        return timers.cancel_all(request, world)
    return skipping.cancel(kinds[0], request, world, every=True)


def _taking_back(turn: Exchange, undo: Edits | None, world: World) -> Plan:
    if not undo:
        return saying("undo.cannot")
    if _has_changed_since(turn, undo, world):
        return refusing("undo.changed")
    say = _timers_restored(undo, world)
    # Beside a timer, or after a correction, "that" would not say what.
    is_plain = not say and len(world.with_corrected(turn)) == 1
    if changes := () if is_plain else lists.changes(world, world.after(undo)):
        say += changes
    elif undo.record_keys:
        say += (Act(f"undone.{turn.intent}" if turn.intent in _UNDONE else "undone"),)
    return Plan(say=say or (Act("undone"),), undoes=turn.id).editing(undo)


def _has_changed_since(turn: Exchange, undo: Edits, world: World) -> bool:
    """A record goes back whole, which would lose what was done to it elsewhere meanwhile."""
    return any(
        now.key == left.key and now.fields != left.fields
        for left in turn.records
        if (left.kind, left.key) in undo.record_keys
        for now in world.kept(left.kind)
    )


def _timers_restored(undo: Edits, world: World) -> tuple[Act, ...]:
    after = world.after(undo)
    gone = [timer for timer in world.timers if timer.id in undo.delete]
    if len(undo.save) > 2:
        return (Act("undone.timers", {"count": len(undo.save)}),)
    there = {timer.id for timer in world.timers}
    return (
        *(Act("cancelled", {"timer": describe(timer, world)}) for timer in gone),
        *(
            Act(
                "undone.change" if t.id in there else "undone.cancel", {"timer": describe(t, after)}
            )
            for t in undo.save
        ),
    )


INTENTS = {
    "control.stop": stop,
    "control.done": take_done,
    "control.wait": wait,
    "control.repeat": repeat,
    "control.continue": go_on,
    "control.help": explain,
    "control.undo": undo,
    "control.never_mind": never_mind,
    "control.cancel": cancel_it,
    "control.decline": decline,
}
