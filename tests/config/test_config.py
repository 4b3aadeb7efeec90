import tomllib
from datetime import time

import pytest

from lyra_voice import Config, ConfigError, load_config
from lyra_voice.adapters.models import ensure_recogniser, ensure_voice
from lyra_voice.config.loading import KEYS
from lyra_voice.files.paths import bundled

SAMPLE = '[attention]\nname = "Zoë"\nmode = "OPEN"\n\n[speaking]\nvolume = 0.4\n'


def test_the_shipped_file_holds_every_key_at_its_default():
    path = bundled("configs/default.toml")
    document = tomllib.loads(path.read_text())
    assert {f"{section}.{key}" for section in document for key in document[section]} == set(KEYS)
    assert load_config(path) == Config()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "config.toml"
    path.write_bytes(SAMPLE.replace("\n", line_end).encode(encoding))
    config = load_config(path)
    assert (config.attention.name, config.attention.mode) == ("Zoë", "open")
    assert config.speaking.volume == 0.4


def test_an_option_overrides_the_file(tmp_path):
    (path := tmp_path / "config.toml").write_text(SAMPLE)
    config = load_config(path, ["speaking.volume=0.9", 'attention.name="hal"'])
    assert (config.speaking.volume, config.attention.name) == (0.9, "hal")
    assert config.attention.mode == "open"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[speaking]\n\nvolum = 1", r"speaking.volum \(.*line 3\). Did you mean speaking.volume\?"),
        ("[speaking]\nvolume = 1\n[ring]\nvolume = 1", r"ring.volume \(.*line 4\)"),
        ('[chat]\nurl = ""\n[home_assistant]\nURL = "x"', r"url cannot be 'x' \(.*line 4\)"),
        ('[quiet]\nhours = ["22:00Z", "07:00Z"]', "with no zone"),
        pytest.param("[ring]\nseconds = " + "9" * 5000, "not valid TOML", id="digits"),
        pytest.param("[mqtt]\nroom = 0x" + "f" * 5000, "not valid TOML", id="hex"),
        ('mode = "open"', r"line 1\). Did you mean attention.mode\?"),
        ("[speaking]\nvolume = 11", "speaking.volume cannot be 11.*less than or equal to 1"),
        ("[speaking]\nvolume = nan", "speaking.volume cannot be nan"),
        ('[attention]\nmode = "loud"', "'open' or 'wakeword'"),
        ('[attention]\nname = "?"', "a name that can be said"),
        ('[quiet]\nhours = "late"', "22:00-07:00"),
        ('[quiet]\nhours = "25:00-07:00"', "hour must be"),
        ("[attention]\nname = lyra", "not valid TOML.*line 2"),
    ],
)
def test_a_mistake_is_named_with_its_fix(tmp_path, text, message):
    (path := tmp_path / "config.toml").write_text(text)
    with pytest.raises(ConfigError, match=message):
        load_config(path)


@pytest.mark.parametrize(
    "hours",
    [
        "22:00-07:00",
        "10pm-7am",
        "10 PM to 7.00 am",
        "from 10 p.m. until 7 a.m.",
        "10-7am",
        "10pm-7",
    ],
)
def test_quiet_hours_run_over_midnight(hours):
    quiet = load_config(None, [f"quiet.hours={hours}"]).quiet
    assert [quiet.covers(time(h)) for h in (21, 22, 0, 6, 7)] == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("hours", "span"),
    [("9-11pm", (21, 23)), ("Midnight-6am", (0, 6)), ("noon to 2", (12, 14)), ("01-3pm", (1, 15))],
)
def test_quiet_hours_that_leave_something_unsaid(hours, span):
    assert load_config(None, [f"quiet.hours={hours}"]).quiet.hours == tuple(map(time, span))


@pytest.mark.parametrize(
    ("hours", "start", "end"),
    [
        ("8pm-9:00", time(20), time(9)),
        ("7pm-8", time(19), time(8)),
        ("6pm-7:30", time(18), time(7, 30)),
        ("12pm-2", time(12), time(2)),
        ("1pm-15", time(13), time(15)),
    ],
)
def test_a_bare_hour_after_pm_is_on_the_24_hour_clock(hours, start, end):
    assert load_config(None, [f"quiet.hours={hours}"]).quiet.hours == (start, end)


def test_spaces_around_an_option_do_not_count():
    options = ["hearing.speculate = false", "attention.mode = open ", "hearing.full_window = no "]
    config = load_config(None, options)
    assert (config.hearing.speculate, config.attention.mode) == (False, "open")
    assert config.hearing.full_window is False


@pytest.mark.parametrize("no", ["False", "FALSE  # too slow", "\xa0no", "Off", '"No"'])
def test_a_switch_in_any_case(tmp_path, no):
    (path := tmp_path / "config.toml").write_text(f"[Audio]\nRealtime = {no}\n[mqtt]\ntls = True")
    config = load_config(path)
    assert (config.audio.realtime, config.mqtt.tls) == (False, True)


def test_the_names_of_models_in_any_case():
    assert ensure_recogniser("Base") == ensure_recogniser("base")
    assert ensure_voice("EN_us-LJSpeech-Medium") == ensure_voice("en_US-ljspeech-medium")


@pytest.mark.parametrize("quote", ['"', "'", '"' * 3, "'" * 3])
def test_what_is_in_quotes_is_never_taken_for_a_switch_or_a_name(tmp_path, quote):
    secret = "a.b.c.d.e\xa0= yes # x" + "\nb = Off\nc" * (len(quote) > 1)
    text = f"[mqtt]  # Ann's, 1.2.3.4.5\npassword = {quote}{secret}{quote}\ntls = yes"
    (path := tmp_path / "config.toml").write_text(text)
    mqtt = load_config(path).mqtt
    assert (mqtt.password.reveal(""), mqtt.tls) == (secret, True)


def test_a_command_that_begins_and_ends_with_a_quote_keeps_its_arguments():
    config = load_config(None, ['commands.feed="my feeder" "two portions"'])
    assert config.commands["feed"] == ("my feeder", "two portions")
