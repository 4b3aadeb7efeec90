"""The decision table, and the limits of the deferred queue."""

import copy

import pytest

from lyra_voice.core.priority import Priority
from lyra_voice.mind.notices.decision import CommunicationDecisionLoop
from lyra_voice.mind.notices.pressure import (
    CommunicationDriveSystem,
    CommunicationInhibitionSystem,
    DriveType,
    Inhibition,
    InhibitionType,
    Urge,
)


def urge(intensity, content="Hello", priority=1.0):
    return Urge(DriveType.GOAL, content, intensity, priority)


def loop_with(drive, inhibition):
    loop = CommunicationDecisionLoop()
    loop.drives.add(urge(drive))
    loop.inhibitions.add(Inhibition(InhibitionType.BAD_TIMING, "Talk.", inhibition))
    return loop


@pytest.mark.parametrize(
    ("drive", "inhibition", "decision"),
    [
        (0.31, 0.0, "SPEAK"),
        (0.3, 0.0, "SILENCE"),
        (0.8, 0.49, "SPEAK"),
        (0.8, 0.5, "DEFER"),  # 0.30000000000000004 is not above 0.3
        (0.6, 0.8, "DEFER"),
        (0.6, 0.81, "SILENCE"),
        (0.31, 0.31, "DEFER"),
        (0.3, 0.31, "SILENCE"),
        (0.31, 0.3, "SILENCE"),
    ],
)
def test_the_table_at_its_edges(drive, inhibition, decision):
    result = loop_with(drive, inhibition).evaluate(100)
    assert result.decision == decision
    assert result.net_pressure == pytest.approx(drive - inhibition)
    assert result.defer_until == (130 if decision == "DEFER" else None)


def test_with_no_urge_there_is_nothing_to_say():
    assert CommunicationDecisionLoop().evaluate(0, shift=-1).decision == "SILENCE"


def test_a_critical_urge_meets_no_inhibition_and_no_bar():
    loop = loop_with(0.4, 1.0)
    loop.drives.add(smoke := Urge.of("Smoke", Priority.CRITICAL))
    result = loop.evaluate(0, shift=1)
    assert (result.decision, result.urge, result.inhibition_level) == ("SPEAK", smoke, 0)


def test_each_side_sums_by_rank_up_to_one():
    drives = CommunicationDriveSystem([urge(0.3), urge(0.8, priority=0.5), urge(0.6)])
    assert drives.total == pytest.approx(0.6 + 0.4 / 2 + 0.3 / 3)
    assert drives.strongest.intensity == 0.6
    strong = Inhibition(InhibitionType.TOO_OFTEN, "", 0.9)
    assert CommunicationInhibitionSystem([strong, strong]).total == 1


def test_the_queue_holds_the_ten_strongest():
    loop = CommunicationDecisionLoop()
    left_out = [loop.defer_communication(urge(n / 20), "", 0) for n in range(1, 12)]
    assert [item and item.urge.intensity for item in left_out] == [None] * 10 + [0.05]
    assert [item.urge.intensity for item in loop.deferred] == [n / 20 for n in range(11, 1, -1)]


def test_a_deferral_is_released_when_due_if_the_inhibition_has_gone():
    loop = loop_with(0.6, 0.7)
    for intensity in (0.5, 0.6):
        loop.defer_communication(urge(intensity), "Talk.", 0)
    assert loop.check_deferred_queue(30) is None
    loop.inhibitions.clear()
    assert loop.check_deferred_queue(59.9) is None
    assert [loop.check_deferred_queue(60).urge.intensity for _ in range(2)] == [0.6, 0.5]
    assert loop.deferred == ()


def test_a_deferral_ends_after_three_attempts_or_when_it_expires():
    loop = loop_with(0.6, 0.7)
    loop.defer_communication(urge(0.6), "Talk.", 0)
    loop.defer_communication(urge(0.5), "Talk.", 0, expires_at=45)
    lengths = [loop.check_deferred_queue(now) or len(loop.deferred) for now in (30, 45, 60, 90)]
    assert lengths == [2, 1, 1, 0]


def test_the_last_hundred_decisions_are_kept_and_a_copy_keeps_its_own():
    loop = loop_with(0.6, 0.7)
    untouched = copy.copy(loop)
    for now in range(150):
        loop.evaluate(now)
    assert [result.timestamp for result in loop.history] == list(range(50, 150))
    assert loop.get_decision_summary()["decisions"] == {"SPEAK": 0, "SILENCE": 0, "DEFER": 100}
    assert untouched.history == ()


def test_the_bar_follows_receptions_within_bounds_and_returns():
    loop = CommunicationDecisionLoop()
    for welcome, bound in ((False, 0.42), (True, 0.26)):
        for _ in range(20):
            loop.note_reception(0, welcome=welcome)
        assert loop.threshold(0) == pytest.approx(bound)
    assert loop.threshold(86_400) == pytest.approx(0.3)
