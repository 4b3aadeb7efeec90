from lyra_voice.core.stored.records import Record
from tests.support.everyday import answer, planned, replies

NOTES = [
    Record("note", str(key), {"text": text})
    for key, text in enumerate(["the door sticks", "paint the door", "I owe Sam £20"], 9)
]


def test_notes_are_kept_word_for_word_and_read_newest_first(talk):
    replies(talk, "make a note that I owe Sam £20", "note that the door sticks")
    assert replies(talk, "read my notes", "delete the note about Sam", "read my notes") == [
        "You have 2 notes, newest first. The door sticks. I owe Sam £20.",
        "I've deleted the note: I owe Sam £20.",
        "Your note says: the door sticks.",
    ]


def test_that_note_is_the_one_just_read(talk):
    made = "note that the door sticks", "note that the tap drips"
    said = replies(talk, *made, "read my note about doors", "delete that note")
    assert said[-1] == "I've deleted the note: the door sticks."


def test_the_last_note_and_the_first():
    assert "Sam" in answer("note.read", records=NOTES, sentence="read my last note")
    assert "door" not in answer("note.read", records=NOTES, sentence="read my last note")
    assert "sticks" in answer("note.read", records=NOTES, text="first")


def test_several_are_deleted_only_with_consent():
    for intent, text, count in [("note.delete", "the door", 2), ("note.clear", None, 3)]:
        asked = planned(intent, records=NOTES, text=text)
        assert asked.asks and not asked.drop
        assert len(planned(intent, records=NOTES, text=text, confirmed=True).drop) == count
    assert answer("note.delete", records=NOTES).startswith("Which note?")


def test_what_is_not_noted():
    full = [Record("note", str(n), {"text": f"note {n}"}) for n in range(200)]
    assert (
        answer("note.add", records=NOTES, text="The door sticks.") == "You already have that note."
    )
    assert "1,000 characters" in answer("note.add", text="a" * 1001)
    assert "200 notes" in answer("note.add", records=full, text="more")
