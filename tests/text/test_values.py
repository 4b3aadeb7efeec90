"""Times, numbers and sums, as people say them and as a recogniser writes them."""

import math
from datetime import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lyra_voice.core.meaning import When
from lyra_voice.locale.loading import load_locale
from lyra_voice.text.sums import LAST_RESULT
from tests.support.understanding import understander

understand = understander().understand
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
WORKDAYS = frozenset(range(5))


@pytest.mark.parametrize(
    ("said", "when"),
    [
        ("seven", When(time(7), True)),
        ("7.30 p.m.", When(time(19, 30))),
        ("7:30PM", When(time(19, 30))),
        ("730 am", When(time(7, 30))),
        ("7-30", When(time(7, 30), True)),
        ("seven oh five", When(time(7, 5), True)),
        ("06:15", When(time(6, 15))),
        ("19:45", When(time(19, 45))),
        ("quarter to eight", When(time(7, 45), True)),
        ("a quarter to one in the afternoon", When(time(12, 45))),
        ("ten to twelve pm", When(time(11, 50))),
        ("twenty-five past six", When(time(6, 25), True)),
        ("half seven", When(time(7, 30), True)),
        ("five to midnight", When(time(23, 55))),
        ("12 am", When(time(0))),
        ("noon tomorrow", When(time(12), days_ahead=1)),
        ("eleven tonight", When(time(23), days_ahead=0)),
        ("one o'clock tonight", When(time(1), days_ahead=1)),
        ("the day after tomorrow at 6 in the morning", When(time(6), days_ahead=2)),
        ("8 am every weekday", When(time(8), repeats=WORKDAYS)),
        ("8 am Monday to Friday", When(time(8), repeats=WORKDAYS)),
        ("8 am on Mondays and Thursdays", When(time(8), repeats=frozenset({0, 3}))),
        ("Saturday evening", When(weekday=5, after_noon=True)),
        ("May 3rd at 9 am", When(time(9), day=3, month=5)),
        ("the twenty first of June 2031", When(day=21, month=6, year=2031)),
        ("seven, no, eight am", When(time(8))),
        ("ten to seven, no, ten past", When(time(7, 10), True)),
        ("7 am on Monday, I mean Tuesday", When(time(7), weekday=1)),
        # It asks, rather than guess.
        ("25:00", None),
        ("7:75", None),
        ("the 32nd of May", None),
    ],
)
def test_times(said, when):
    request = understand(f"set an alarm for {said}")
    assert (request.intent, request.when) == ("alarm.set", when)


@seeded
@given(st.integers(0, 23), st.integers(0, 59), st.sampled_from([":", ".", " "]))
def test_every_time_on_the_clock(hour, minute, mark):
    said = f"{hour % 12 or 12}{mark}{minute:02} {'a.m.' if hour < 12 else 'p.m.'}"
    assert understand(f"wake me at {said}").when == When(time(hour, minute))


def spelled(number):
    names = {value: name for name, value in load_locale("en")["numbers"]["names"].items()}
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = number % size
            tail = f"{' and' * (rest < 100)} {spelled(rest)}" if rest else ""
            return f"{spelled(number // size)} {name}{tail}"
    return names.get(number) or f"{names[number // 10 * 10]}-{names[number % 10]}"


@seeded
@given(st.integers(0, 10**9 - 1))
def test_every_number_in_words_and_figures(number):
    assert understand(spelled(number)).number == understand(f"{number:,}").number == number


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("what's 12 times 8", 96),
        ("What is 12 x 8?", 96),
        ("2+3*4", 14),
        ("(2 + 3) * 4", 20),
        ("10 - 4", 6),
        ("what's 10/4", 2.5),
        ("what's 6/3", 2),
        ("minus three squared", 9),
        ("15% of 80", 12),
        ("80 plus 10 percent", 88),
        ("what's 25 percent off 60", 45),
        ("a third of 90", 30),
        ("one and a half times four", 6),
        ("the square root of 144", 12),
        ("two to the power of ten", 1024),
        ("subtract 3 from 10", 7),
        ("add 5 and 7", 12),
        ("what's a hundred and five divided by five", 21),
        ("what is 1.5 million over 3", 500_000),
        ("0.00001 times 2", 0.00002),
    ],
)
def test_sums(said, value):
    expression = understand(said).slots["expression"]
    assert eval(expression, {"sqrt": math.sqrt}) == pytest.approx(value)


def words_of(table):
    for key, value in table.items():
        yield key
        if isinstance(value, dict):
            yield from words_of(value)
        elif isinstance(value, list):
            yield from (each for each in value if isinstance(each, str))


VALUES = {
    word for name in ("numbers", "times", "sums") for word in words_of(load_locale("en")[name])
}
ODD = ["0", "00", "12", "24", "31", "60", "7:30", "2400", "1/0", "9" * 15, "(", ")", ",", "٣", "½"]
OPENINGS = ["", "wake me at", "what is", "set a timer for", "convert", "remind me", "no,", "add"]


@settings(seeded, max_examples=600)
@given(
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from(sorted(VALUES)) | st.sampled_from(ODD), max_size=8),
)
def test_any_run_of_value_words_is_read_or_not(opening, words):
    request = understand(" ".join([opening, *words]))
    assert request.number is None or math.isfinite(request.number)
    assert all(request.items)
    if expression := request.slots.get("expression", "").translate(str.maketrans("", "", "£$€¢%")):
        assert set(expression.replace("sqrt", "").replace(LAST_RESULT, "")) <= set(
            "0123456789.+-*/() "
        )
        compile(expression, "sum", "eval")
