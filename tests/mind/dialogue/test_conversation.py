"""Whole exchanges, through the language layer, the mind, the skills and the store."""

import sqlite3

import pytest

HELP = (0, "Lyra, what can you do?")
OPEN = ["attention.mode=open"]


def test_the_time_and_the_date(talk):
    events = talk((0, "Lyra, what time is it?"), (5, "and what's the date?"))
    assert events.said == ["It's 9:00 AM.", "It's Monday, March 1, 2027."]
    assert [(c["status"], c["played"]) for c in events.of("closure")] == [
        ("COMPLETED", text) for text in events.said
    ]


def test_the_clock_follows_summer_time(talk):
    events = talk((7200, "Lyra, what time is it?"), start="2027-03-28T00:05:00")
    assert events.said == ["It's 3:05 AM."]


def test_the_name_is_needed_except_just_after_a_reply(talk):
    ask = "what time is it"
    events = talk((0, ask), (30, f"{ask} Lyra"), (36, ask), (60, ask))
    assert events.actions == ["WAIT", "SPEAK", "SPEAK", "WAIT"]


def test_open_mode_needs_no_name_but_leaves_talk_alone(talk):
    lines = [(0, "what time is it"), (4, "did you see the match"), (60, "I asked Lyra the time")]
    assert talk(*lines, settings=OPEN).actions == ["SPEAK", "WAIT", "WAIT"]


def test_the_name_alone_buys_attention(talk):
    events = talk((0, "Hey Lyra"), (3, "bake me a cake"), (40, "Lyra"), (60, "what time is it"))
    assert [text[:22] for text in events.said] == ["Sorry, I can't do that"]


def test_doubtful_words_are_asked_for_again_only_when_called(talk):
    timer = "set a timer for five minutes"
    events = talk((0, timer, 0.35), (30, f"Lyra, {timer}", 0.35), until=400, settings=OPEN)
    assert events.actions == ["WAIT", "ASK"]
    assert events.said == ["Sorry, what was that?"]


def test_apologies_do_not_keep_a_conversation_open(talk):
    events = talk((0, "Lyra, what time is it"), (4, "play some jazz"), (12, "play some blues"))
    assert events.actions == ["SPEAK", "SPEAK", "WAIT"]


def test_repeat(talk):
    events = talk((0, "Lyra, repeat"), (10, "Lyra, what time is it"), (90, "Lyra, say that again"))
    assert events.said == ["I haven't said anything yet.", "It's 9:00 AM.", "It's 9:00 AM."]


def test_stop_ends_a_reply_and_go_on_takes_up_its_clause(talk):
    events = talk(HELP, (3.4, "stop"), (6, "go on"))
    first = events.of("closure")[0]
    assert first["status"] == "TRUNCATED"
    assert first["played"] == "I can set timers, alarms and reminders, keep lists"
    assert events.said[1].startswith("keep lists and notes,")


def test_a_new_request_replaces_the_reply(talk):
    events = talk(HELP, (2, "what time is it"))
    assert [closure["status"] for closure in events.of("closure")] == ["TRUNCATED", "COMPLETED"]
    assert events.said[1] == "It's 9:00 AM."


@pytest.mark.parametrize(
    "words", ["mm-hm", "Yeah.", "thanks", "Yeah, go on.", "pass me the salt, would you", ""]
)
def test_anything_else_lets_the_reply_finish(talk, words):
    events = talk(HELP, (2, words))
    assert [(c["status"], c["played"]) for c in events.of("closure")] == [
        ("COMPLETED", *events.said)
    ]


def test_being_cut_off_makes_it_brief_for_a_while(talk):
    cut_off = [line for at in (0, 4, 8) for line in ((at, HELP[1]), (at + 2, "stop"))]
    events = talk(*cut_off, (12, "Lyra, what time is it"), (900, "Lyra, what time is it"))
    assert events.said[-2:] == ["9:00 AM.", "It's 9:15 AM."]


def test_only_what_was_meant_for_lyra_and_what_it_played_is_stored(talk, tmp_path):
    talk((0, "my password is swordfish"), (20, HELP[1]), (21, "stop"))
    with sqlite3.connect(tmp_path / "lyra.db") as database:
        rows = database.execute("SELECT heard, status, said FROM turns").fetchall()
    assert rows == [("what can you do?", "TRUNCATED", "I can set"), ("stop", "", "")]
    assert not any(b"swordfish" in path.read_bytes() for path in tmp_path.glob("lyra.db*"))
