"""Notes, which are read back word for word."""

from collections.abc import Sequence
from dataclasses import replace

from lyra_voice.skill import (
    Act,
    Intent,
    Locale,
    Plan,
    Record,
    Request,
    Skill,
    Trait,
    Wanted,
    World,
    asking,
    is_a_guess,
    just_mentioned,
    mentions,
    newest_first,
    next_key,
    read_out,
    refusing,
    saying,
)

MOST = 200
LONGEST = 1000
_AT_A_TIME = 4


def add(request: Request, world: World) -> Plan:
    text, notes = (request.text or "").strip().rstrip(".!?"), world.kept("note")
    if not (words := world.locale.plain_words(text)):
        return asking(Wanted.TEXT, request, "note.what")
    if len(text) > LONGEST:
        return saying("note.too_long", most=LONGEST)
    if same := tuple(
        note for note in notes if world.locale.plain_words(note.fields["text"]) == words
    ):
        return replace(saying("note.already"), mentions=same)
    if len(notes) >= MOST:
        return saying("note.full", most=MOST)
    note = Record("note", next_key(notes), {"text": text}, world.user)
    return Plan(say=(Act("note.added", note.fields),), keep=(note,))


def read(request: Request, world: World) -> Plan:
    if not (notes := _matching(request, world)):
        return _not_found(world)
    if len(notes) == 1:
        return Plan(say=(Act("note.one", notes[0].fields),), mentions=(notes[0],))
    is_all = len(notes) == len(world.kept("note"))
    return read_out(
        request,
        Act("note.count" if is_all else "note.count_about", {"count": len(notes)}),
        notes,
        lambda some: [Act("note.entry", note.fields) for note in some],
        _AT_A_TIME,
    )


def delete(request: Request, world: World) -> Plan:
    notes = _unspared(_matching(request, world), request, world)
    if isinstance(notes, Plan):
        return notes
    if not _sought(request, world.locale) and len(notes) > 1:
        notes = [note for note in just_mentioned(world, "note") if note in notes]
        if len(notes) != 1:
            return asking(Wanted.TEXT, request, "note.which")
    if len(notes) > 1 and not request.confirmed:
        return asking(Wanted.CONSENT, request, "note.confirm_some", count=len(notes))
    if is_a_guess(request):
        return asking(Wanted.CONSENT, request, "note.confirm_this", **notes[0].fields)
    return _deleting(notes)


def clear(request: Request, world: World) -> Plan:
    if request.text:  # "all the notes about the door"
        return delete(request, world)
    notes = _unspared(world.kept("note"), request, world)
    if isinstance(notes, Plan):
        return notes
    if request.confirmed:
        return _deleting(notes)
    one, several = ("this", "others") if request.sparing else ("one", "all")
    phrase = f"note.confirm_{several if len(notes) > 1 else one}"
    return asking(Wanted.CONSENT, request, phrase, count=len(notes), **notes[0].fields)


def cancel_it(_request: Request, world: World) -> Plan | None:
    """The note that was just read out."""
    turn = world.last_turn
    if turn and not (turn.undo or turn.final) and [each.kind for each in turn.records] == ["note"]:
        return replace(saying("undone.note.add"), drop=turn.records)
    return None


def cancel_the_rest(request: Request, world: World) -> Plan | None:
    is_a_note = request.sparing and mentions(request.sparing[0].sentence, "note", world.locale)
    return clear(request, world) if is_a_note else None


def _unspared(notes: Sequence[Record], request: Request, world: World) -> Sequence[Record] | Plan:
    """Or else why there are none."""
    if not notes:
        return _not_found(world)
    for thing in request.sparing:
        if not (spared := _matching(replace(thing, text=thing.text or thing.sentence), world)):
            return refusing("spared.unknown", thing=thing.sentence)
        notes = [note for note in notes if note not in spared]
    return notes or saying("spared.all")


def _sought(request: Request, locale: Locale) -> dict[str, str]:
    vocabulary = locale.vocabulary("lists")
    place = [
        w
        for w in locale.plain_words(request.sentence)
        if w in vocabulary["newest"] + vocabulary["oldest"]
    ]
    words = locale.key_words(request.text or " ".join(place))
    return {stem: word for stem, word in words.items() if word not in vocabulary["about_notes"]}


def _matching(request: Request, world: World) -> list[Record]:
    notes, sought = newest_first(world.kept("note")), _sought(request, world.locale)
    vocabulary = world.locale.vocabulary("lists")
    if sought and set(sought.values()) <= set(vocabulary["newest"]):
        return notes[:1]
    if sought and set(sought.values()) <= set(vocabulary["oldest"]):
        return notes[-1:]
    return [
        note
        for note in notes
        if sought.keys() <= world.locale.key_words(note.fields["text"]).keys()
    ]


def _deleting(notes: Sequence[Record]) -> Plan:
    phrase = "note.deleted_all" if len(notes) > 1 else "note.deleted"
    return replace(saying(phrase, count=len(notes), **notes[0].fields), drop=tuple(notes))


def _not_found(world: World) -> Plan:
    return saying("note.no_such" if world.kept("note") else "note.none")


SKILL = Skill(
    {
        "note.add": Intent(
            add, Trait.DICTATED | Trait.ASKS_FOR_MORE | Trait.NEVER_A_NAME | Trait.BESIDE_REMARKS
        ),
        "note.read": read,
        "note.delete": Intent(delete, Trait.SPARES),
        "note.clear": Intent(clear, Trait.SPARES),
    },
    cancel=cancel_it,
    acts={"control.cancel": cancel_the_rest},
)
