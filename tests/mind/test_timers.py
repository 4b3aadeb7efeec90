import pytest

PASTA = (0, "Lyra, set a pasta timer for one minute")
RICE = (5, "Lyra, set a rice timer for two minutes")
RING = "The pasta timer is done."


def rings(events):
    return [(round(ring["t"]), ring["label"]) for ring in events.of("ring")]


def test_a_timer_rings_on_time_until_a_bare_stop(talk):
    events = talk(PASTA, (70, "stop"), (500, "Lyra, what time is it"))
    assert rings(events) == [(60, "pasta")]
    assert events.said == ["Your pasta timer is set for 1 minute.", RING, RING, "It's 9:08 AM."]


def test_an_unstopped_ring_ends_after_five_minutes_and_is_mentioned_once(talk):
    events = talk(PASTA, (660, "Lyra, what time is it"), (700, "Lyra, what time is it"))
    last_ring = max(say["t"] for say in events.of("say") if say["text"] == RING)
    assert 350 < last_ring <= 360
    assert events.said[-2:] == [
        "It's 9:11 AM. By the way: the pasta timer went off 10 minutes ago.",
        "It's 9:11 AM.",
    ]


def test_a_question_during_a_ring_is_answered_and_the_ring_goes_on(talk):
    events = talk(PASTA, (61, "what time is it"), until=68)
    assert events.said[1:] == [RING, "It's 9:01 AM.", RING]


def test_a_ring_cuts_into_a_long_reply(talk):
    events = talk(PASTA, (59, "Lyra, what can you do"), until=64)
    assert events.said[-1] == RING
    assert events.of("closure")[1]["status"] == "TRUNCATED"


def test_a_timer_survives_a_restart(talk):
    talk(PASTA)
    assert rings(talk(start="2027-03-01T09:00:20", until=45)) == [(40, "pasta")]
    assert rings(talk(start="2027-03-01T09:01:10", until=45)) == []


def test_a_clock_that_woke_in_the_past_does_not_stretch_a_timer(talk):
    talk(PASTA)
    assert rings(talk(start="2027-02-01T09:00:00", until=61)) == [(60, "pasta")]


def test_one_that_fell_due_long_ago_is_reported_once(talk):
    talk(PASTA)
    assert talk(start="2027-03-01T10:01:00", until=60).said == [
        "The pasta timer went off 1 hour ago."
    ]
    assert talk((0, "Lyra, time"), start="2027-03-01T11:00:00").said == ["It's 11:00 AM."]


def test_quiet_hours_hold_old_news_but_not_a_ring(talk):
    quiet = ["quiet.hours=08:00-12:00"]
    assert RING in talk(PASTA, (61, "stop"), (70, PASTA[1]), settings=quiet).said
    events = talk((60, "Lyra, time"), start="2027-03-01T10:00:00", settings=quiet)
    assert [text[:26] for text in events.said] == ["It's 10:01 AM. By the way:"]


@pytest.mark.parametrize("answer", ["fifteen", "for 15 minutes", "a quarter of an hour"])
def test_it_asks_how_long(talk, answer):
    events = talk((0, "Lyra, set an egg timer"), (4, answer))
    assert events.actions == ["ASK", "SPEAK"]
    assert events.said == ["For how long?", "Your egg timer is set for 15 minutes."]


def test_a_question_lapses(talk):
    assert talk((0, "Lyra, set a timer"), (30, "fifteen")).actions == ["ASK", "WAIT"]


def test_it_asks_which_to_cancel(talk):
    events = talk(PASTA, RICE, (10, "cancel the timer"), (12, "the pasta one"), until=126)
    assert events.said[2:4] == [
        "Which one: the pasta timer or the rice timer?",
        "I've cancelled the pasta timer.",
    ]
    assert rings(events) == [(125, "rice")]


@pytest.mark.parametrize(("answer", "left"), [("yes", 0), ("no", 2)])
def test_cancelling_several_is_confirmed(talk, answer, left):
    events = talk(PASTA, RICE, (10, "cancel all timers"), (14, answer), until=126)
    assert events.of("decision")[2]["directive"] == "VERIFY"
    assert len(rings(events)) == left


def test_time_left(talk):
    events = talk(PASTA, RICE, (20, "Lyra, how long is left on the rice"))
    assert events.said[-1] == "The rice timer has 1 minute and 45 seconds left."


@pytest.mark.parametrize("length", ["0 seconds", "minus 5 minutes", "900 hours"])
def test_an_impossible_length_is_refused(talk, length):
    events = talk((0, f"Lyra, set a timer for {length}"), until=400)
    assert events.said == ["A timer can run from 1 second to 48 hours."]


def test_stopping_a_reply_does_not_stop_a_ring_that_has_not_sounded(talk):
    assert RING in talk(PASTA, (59, "Lyra, what can you do"), (61, "stop"), until=65).said


def test_talk_over_a_ring_does_not_make_it_harder_to_stop(talk):
    events = talk(PASTA, (61, "can somebody get that"), (62, "stop", 0.6), until=90)
    assert events.said.count(RING) == 1


def test_stopping_the_timer_twice_spares_the_others(talk):
    events = talk(PASTA, RICE, (61, "stop the timer"), (62, "stop the timer"), until=126)
    assert rings(events) == [(60, "pasta"), (125, "rice")]


@pytest.mark.parametrize(
    ("answer", "left"),
    [
        ("both", []),
        ("rice", ["pasta"]),
        ("the two minute one", ["pasta"]),
        ("Lyra, check the pasta timer", ["pasta", "rice"]),
        ("how is the pasta coming along", ["pasta", "rice"]),
        ("not the pasta, the rice", ["pasta", "rice"]),
    ],
)
def test_only_a_plain_choice_answers_which_one(talk, answer, left):
    events = talk(PASTA, RICE, (10, "cancel the timer"), (15, answer), until=126)
    assert [label for _, label in rings(events)] == left


@pytest.mark.parametrize(
    ("words", "rung"), [("no, two minutes", [(124, "pasta")]), ("cancel that", [])]
)
def test_a_timer_that_was_just_set_can_be_put_right(talk, words, rung):
    assert rings(talk(PASTA, (4, words), until=126)) == rung


def test_a_label_is_found_in_the_singular(talk):
    events = talk((0, "Lyra, give me 3 minutes for the eggs"), (5, "cancel the egg timer"))
    assert events.said[-1] == "I've cancelled the eggs timer."
