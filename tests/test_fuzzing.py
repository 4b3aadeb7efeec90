"""Whatever the project's own parsers are given, they give a result or a refusal."""

import contextlib
import json
import math
from datetime import time

import pytest
from hypothesis import strategies as st

from lyra_voice import ConfigError, LyraError, load_config
from lyra_voice.config.loading import KEYS
from lyra_voice.core.messaging.messages import (
    Message,
    MessageRefusedError,
    notice_fields,
    notice_message,
)
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.headless.scenario import read_scenario
from lyra_voice.text import words
from lyra_voice.text.sums import Sums
from tests.support.fuzzing import fuzzed, json_lines, json_values, objects, odd_text
from tests.support.household import household

ENGLISH = load_locale("en")
NUMERALS = ENGLISH.numerals


def words_in(table):
    """Its keys as well as its values."""
    if isinstance(table, dict):
        return {word for pair in table.items() for part in pair for word in words_in(part)}
    if isinstance(table, list):
        return {word for part in table for word in words_in(part)}
    return {table} if isinstance(table, str) and "{" not in table else set()


FIGURES = st.one_of(
    st.integers(0, 61).map(str),
    st.from_regex(r"-?\d{1,20}([:.,/]\d{1,3})?(st|th|am|pm|%)?", fullmatch=True),
    st.sampled_from(["0", "24:00", "1e999", "9" * 400, "9" * 5000, "½", "²", "٣", "(", ")", "/"]),
)


def talk_of(*tables, most=8):
    known = [st.sampled_from(sorted(words_in(ENGLISH[table]))) for table in tables]
    return st.lists(st.one_of(*known, FIGURES), min_size=1, max_size=most).map(" ".join)


LENGTHS = st.lists(
    st.tuples(talk_of("numbers", most=3), st.sampled_from(sorted(ENGLISH["numbers"]["units"]))),
    min_size=1,
    max_size=3,
).map(lambda terms: " ".join(map(" ".join, terms)))
TIMES = talk_of("times", "times", "numbers", most=6)
DATES = st.builds(
    "{} {} {}".format,
    st.sampled_from(sorted(ENGLISH["times"]["months"])),
    st.integers(0, 32),
    st.sampled_from(["", "1900", "1969", "2028", "2200", "at 24:00", "at 1:30 am"]),
)
SUMS = talk_of("sums", "numbers")


def places(text):
    keys = words.keys_of(ENGLISH.split(text))
    return [(keys, position) for position in range(len(keys))]


@fuzzed(60, LENGTHS | talk_of("numbers") | odd_text)
def test_lengths_and_numbers(text):
    for keys, position in places(text):
        for read in filter(
            None,
            (
                reader(keys, position)
                for reader in (NUMERALS.length, NUMERALS.quantity, NUMERALS.ordinal)
            ),
        ):
            assert math.isfinite(read.value) and position <= read.end <= len(keys)


@fuzzed(60, TIMES | DATES | odd_text)
def test_times_and_dates(text):
    for keys, position in places(text):
        for end, said in NUMERALS.times(keys, position, bare=True):
            when = said.when()
            assert position < end <= len(keys)
            assert when is None or when.day is None or 1 <= when.day <= 31


@fuzzed(60, SUMS | odd_text)
def test_sums(text):
    for keys, position in places(text):
        for end, expression in Sums(ENGLISH).whole(keys, position):
            assert position < end <= len(keys) and expression.count("(") == expression.count(")")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with household(tmp_path_factory.mktemp("home")) as home:
        yield home


def around(values, *sentences):
    return st.builds(str.format, st.sampled_from(sentences), values)


@fuzzed(
    50,
    around(
        LENGTHS, "set a timer for {}", "remind me in {} to eat", "be quiet for {}", "mute for {}"
    )
    | around(LENGTHS, "what time is it in {}", "what day was it {} ago", "add {} to the timer")
    | around(TIMES | DATES, "wake me {}", "remind me {} to eat", "what day is {}", "no, {}")
    | around(TIMES | DATES, "how long until {}", "what did we talk about {}", "be quiet until {}")
    | around(SUMS, "what is {}", "convert {} miles to kilometres", "set the volume to {}"),
)
def test_what_they_read_is_answered(home, text):
    home.events.clear()
    home.ask(text)
    assert not home.of("error", "message")
    home.ask("undo")


NOTICES = objects(
    text=odd_text, priority=st.sampled_from(["LOW", "critical"]), ttl=FIGURES, id=odd_text
) | objects(text=st.just("Hello"), ttl=json_values, **{"from": odd_text})


@fuzzed(50, json_lines(NOTICES))
def test_notice_bodies(body):
    with contextlib.suppress(MessageRefusedError):
        message = notice_message(notice_fields(body), "lyra", 0)
        assert Message.from_json(message.to_json()) == message


@fuzzed(
    50,
    json_lines(
        objects(
            id=st.just("1"),
            to=st.just("hall"),
            type=st.sampled_from(["notice", "heartbeat", "acknowledgement"]),
            content=NOTICES,
            timestamp=st.floats(),
            **{"from": st.just("shed")},
        )
    ),
)
def test_messages_between_rooms(data):
    with contextlib.suppress(MessageRefusedError):
        assert math.isfinite(Message.from_json(data).expires)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "file"


LINES = objects(at=st.integers(0, 9), hear=odd_text, confidence=st.floats(0, 1))


@fuzzed(50, st.lists(json_lines(LINES | objects(at=st.just(9), notify=NOTICES)), max_size=2))
def test_scenario_lines(file, lines):
    file.write_bytes(b"\n".join(lines))
    try:
        moments = [line.at for line in read_scenario(file)]
    except LyraError as refusal:
        assert str(file) in str(refusal)
    else:
        assert moments == sorted(moments)


CLOCK = st.from_regex(r"\d{1,3}([:.]\d{1,2})? ?([aApP]\.?[mM]\.?)?|noon|midnight", fullmatch=True)


@fuzzed(50, st.builds("{}{}{}".format, CLOCK, st.sampled_from(["-", " to "]), CLOCK) | odd_text)
def test_quiet_hours(text):
    try:
        assert load_config(None, [f"quiet.hours={text}"]).quiet.covers(time(3)) in (True, False)
    except ConfigError as refusal:
        assert "quiet.hours" in str(refusal)


TOML_VALUES = st.one_of(
    json_values.map(json.dumps),
    FIGURES,
    st.sampled_from(["nan", "inf", "07:00:00", "2027-03-01", "{ a = 1 }", "[07:00:00, 08:00:00]"]),
    st.sampled_from(
        ['["22:00Z", "07:00Z"]', '["22:00", "07:00"]', '"~nobody/x"', "0x" + "f" * 5000]
    ),
)
SETTINGS = st.sampled_from([*KEYS, "commands.go", "phrases.go", "phrases", "quiet"]) | odd_text


@fuzzed(150, st.builds("{} = {}".format, SETTINGS, TOML_VALUES) | odd_text)
def test_config_files_and_options(file, line):
    file.write_bytes(line.encode(errors="surrogatepass"))
    for source in ((file, ()), (None, [line])):
        try:
            assert load_config(*source).quiet.covers(time(3)) in (True, False)
        except ConfigError as refusal:
            assert len(str(refusal)) < 500
