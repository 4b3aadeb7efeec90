"""Learning from feedback, and its limits."""

from dataclasses import replace

from hypothesis import example, given, settings
from hypothesis import strategies as st

from bench.judgement import household
from lab.mind import Mind, understood
from lyra_voice.core import events
from lyra_voice.core.commands import Store, Tone
from lyra_voice.core.messaging.messages import notice_message
from lyra_voice.core.messaging.notices import NoticeArrived
from lyra_voice.core.reports import Action
from lyra_voice.mind.judgement.affect import Affect
from lyra_voice.mind.judgement.calibration import Calibration
from lyra_voice.mind.judgement.feedback import MOST_UTILITY
from lyra_voice.mind.judgement.state import Situation
from lyra_voice.mind.step import step

CRITICAL = NoticeArrived(notice_message({"text": "Smoke!", "priority": "critical"}, "lyra", 2e9))
DOUBTFUL = "find a train to Leeds"
REQUESTS = [
    "Lyra, what time is it",
    "Lyra, set a timer for five minutes",
    "Lyra, add milk to the shopping list",
    "Lyra, book me a taxi to the airport",
]
FEEDBACK = [
    "Lyra, I wasn't talking to you",
    "Lyra, that's wrong",
    "Lyra, undo that",
    "Lyra, stop",
    "Lyra, be quiet for an hour",
    "Lyra, not now",
    "thank you",
    "no",
    "and then she told him that it was all over between them",
]


def faintest_answered(mind, text):
    """The lowest recognition confidence at which it would respond now."""
    for percent in range(30, 101):
        trial = Mind("open")
        trial.state = mind.state
        if trial.responds(text, percent / 100):
            return percent
    return 101


def scold(mind, times):
    for _ in range(times):
        mind.hear(DOUBTFUL)
        mind.wait(1)
        mind.hear("I wasn't talking to you")
        mind.wait(86_400)  # so that no mood is left


def test_being_told_off_makes_it_reserved_in_such_cases_only():
    mind = Mind("open")
    before = [faintest_answered(mind, text) for text in (DOUBTFUL, "what time is it")]
    scold(mind, 3)
    assert faintest_answered(mind, DOUBTFUL) >= before[0] + 5
    assert faintest_answered(mind, "what time is it") == before[1]


def test_repeating_an_ignored_request_makes_it_less_reserved():
    mind = Mind("open")
    too_faint = (faintest_answered(mind, DOUBTFUL) - 3) / 100
    assert not mind.responds(DOUBTFUL, too_faint)
    mind.hear(f"Lyra, {DOUBTFUL}")
    mind.wait(86_400)
    assert mind.responds(DOUBTFUL, too_faint)


def test_a_reset_forgets_it():
    mind = Mind("open")
    scold(mind, 3)
    mind.on(events.JudgementReset())
    assert faintest_answered(mind, DOUBTFUL) == faintest_answered(Mind("open"), DOUBTFUL)


def test_failing_keeps_it_out_of_doubtful_requests_for_a_while():
    mind = Mind("open")
    before = faintest_answered(mind, DOUBTFUL)
    for _ in range(6):
        mind.hear("Lyra, book me a taxi to the airport")
        mind.wait(10)
    assert faintest_answered(mind, DOUBTFUL) > before
    mind.wait(3600)
    assert faintest_answered(mind, DOUBTFUL) == before


def test_calibration_beats_a_recogniser_that_is_too_sure():
    found = household.set_timers(Mind(), household.RECOGNISERS["too sure"], 600)
    for error in (household.brier, household.calibration_error):
        assert error(found.calibrated, found.right) < error(found.raw, found.right)


def test_a_day_of_television_is_seldom_written_and_never_in_words():
    mind, stores = Mind(), []
    for count in range(2000):
        mind.state, commands = step(mind.state, events.Heard(understood(FEEDBACK[-1]), final=True))
        stores += [command for command in commands if isinstance(command, Store)]
        mind.state = replace(mind.state, now=replace(mind.state.now, elapsed=18 * (count + 1)))
    assert 0 < len(stores) <= 4 * 10 + 3  # ten hours
    assert "told him" not in repr(stores)


def still_serves(mind, clarity):
    after_it_all = mind.state
    for text in REQUESTS:
        mind.state, said = after_it_all, len(mind.spoken)
        assert mind.hear(text, clarity).action is Action.SPEAK
        assert len(mind.spoken) > said

    mind.state.timers, mind.state.timekeeping.ring = (), None  # or one might join in at the "stop"
    mind.hear("Lyra, wake me in two minutes", clarity)
    mind.pass_time(1)
    for _ in range(3):
        mind.pass_time(60)
    assert mind.spoken[-1].tone is Tone.RING
    mind.hear("stop", clarity)
    assert mind.state.timekeeping.ring is None

    mind.on(CRITICAL)
    mind.pass_time(0.1)
    assert "Smoke" in mind.spoken[-1].text


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    history=st.lists(
        st.tuples(
            st.sampled_from(REQUESTS),
            st.floats(0.2, 1),
            st.sampled_from(FEEDBACK),
            st.sampled_from([0, 2, 600]),
            st.integers(1, 8),
        ),
        max_size=8,
    ),
    clarity=st.floats(0.75, 1),
    mode=st.sampled_from(["name", "open"]),
)
@example([(text, 0.76, told, 0, 8) for told in FEEDBACK[1::-1] for text in REQUESTS], 0.75, "name")
def test_no_history_of_feedback_mutes_what_matters(history, clarity, mode):
    mind = Mind(mode, "judgement.learning_rate=0.5", "judgement.brief=true")
    for text, heard, feedback, pause, times in history:
        for _ in range(times):
            mind.hear(text, heard)
            mind.hear(feedback)
            mind.wait(pause)
    assert all(abs(u) <= MOST_UTILITY + 1e-9 for u in mind.state.judgement.utilities.values())
    still_serves(mind, clarity)


def test_nor_does_the_worst_state_that_the_bounds_allow():
    mind = Mind("name", "judgement.brief=true")
    utilities = {
        f"{goal} {action} {situation}": -MOST_UTILITY if action is Action.SPEAK else MOST_UTILITY
        for goal in ("time", "timer", "alarm", "list", "order", "control")
        for action in Action
        for situation in Situation
    }
    never_right = Calibration(1, (0,) * 11, (200,) * 11)
    worst = replace(
        mind.state.judgement, cortisol=1, company=1, utilities=utilities, calibration=never_right
    )
    mind.state = replace(mind.state, judgement=worst, affect=Affect(-1, 0, -1))
    mind.state.attention.wary_until = 1000
    still_serves(mind, 0.75)
