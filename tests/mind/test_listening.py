TIME = "Lyra, what time is it?"


def test_a_timed_mute_is_announced_at_both_ends(talk):
    events = talk((0, "Lyra, stop listening for ten minutes"), (300, TIME), (660, TIME))
    assert events.said == [
        "I've stopped listening for 10 minutes.",
        "I'm listening again.",
        "It's 9:11 AM.",
    ]
    assert len(events.of("heard")) == 2


def test_a_restart_does_not_open_the_microphone(talk):
    talk((0, "Lyra, stop listening"), until=10)
    assert talk((0, TIME), start="2027-03-05T09:00:00").said == []


def test_a_timer_rings_through_a_mute(talk):
    events = talk((0, "Lyra, set a timer for a minute"), (9, "Lyra, stop listening"), until=70)
    assert "done" in events.said[-1]
