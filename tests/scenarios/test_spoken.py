"""Ten of the scenarios, spoken by Piper to one daemon. None of them depends on the time of day."""

import itertools

import pytest

from lab.processes import lyra
from lab.voices import spoken
from lyra_voice.adapters import control
from tests.support.daemon import SteppedSession
from tests.support.household import holds
from tests.support.scenarios import EXPECTED, assert_says, lines_of

# Those that leave a timer running come last. None is followed as far as its ring.
SPOKEN = [
    "sum_corrected",
    "timer_declined",
    "home_not_set_up",
    "open_question_with_no_model",
    "never_mind_takes_back_what_was_just_done",
    "list_in_two_pieces",
    "fact_corrected_and_found_days_later",
    "question_kept_open_by_wait",
    "two_requests_with_a_question_first",
    "timer_and_thirty_seconds_over_the_reply",
]
OVER_THE_REPLY, FAR_OFF = 2, 60  # seconds after the line before


@pytest.fixture(scope="module")
def daemon():
    """With the smallest machine's settings, which no other test has."""
    with SteppedSession(
        options=["--set=notices.remarks=false", "--set=hearing.profile=pi4"]
    ) as session:
        yield session


def spoken_lines(name):
    """Each sentence, and whether the next one comes before its reply is over."""
    lines = lines_of(name)
    for line, following in itertools.zip_longest(lines, lines[1:]):
        gap = following["at"] - line["at"] if following else FAR_OFF
        yield line["hear"], gap <= OVER_THE_REPLY
        if gap >= FAR_OFF or "hear" not in following:
            return


@pytest.mark.parametrize("name", SPOKEN)
def test_spoken_scenario(daemon, name):
    control.ask(daemon.folder, {"command": "forget", "everything": True})
    daemon.wait(1)
    first, lines = len(daemon.events), list(spoken_lines(name))
    for sentence, is_cut_into in lines:
        began, _ = daemon.person(spoken(f"{sentence}."))
        reply = daemon.wait_until("say", since=began)
        assert reply, [e.get("text") or e.get("reason") for e in daemon.events[first:]]
        if not is_cut_into:
            daemon.wait_until("closure", since=reply["t"] + 0.01)
        daemon.wait(0.3)
    assert_says(daemon.events[first:], EXPECTED[name]["says"][: len(lines)])


def test_the_daemon_forgets_on_disk_and_in_mind(daemon):
    began, _ = daemon.person(spoken("Lyra, remember that my bicycle is in the garage."))
    daemon.wait_until("closure", since=began)
    assert "garage" in lyra("history", "--state-dir", daemon.folder).stdout
    assert "1 fact" in lyra("forget", "bicycle", "--state-dir", daemon.folder).stdout
    assert not holds(daemon.folder, "garage", among="lyra.db*")
    began, _ = daemon.person(spoken("Lyra, could you repeat that?"))
    assert daemon.wait_until("say", since=began)["text"] == "I haven't said anything yet."
