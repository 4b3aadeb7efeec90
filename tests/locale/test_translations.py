"""What holds for every language but English, and for regions."""

import itertools
from datetime import time

import pytest
import typer
from unicode_rbnf import RbnfEngine

from lyra_voice import LyraError, load_config
from lyra_voice.adapters.models import ensure_voice, voices
from lyra_voice.cli.upkeep.language import check
from lyra_voice.config.locale import known_languages
from lyra_voice.language.understanding import Understander
from lyra_voice.locale.loading import load_locale
from lyra_voice.locale.shared.gaps import gaps
from lyra_voice.skill import Skill, Skills, refusing, saying
from lyra_voice.skills import BUILT_IN
from tests.support.languages import each_translation, sentences, with_their_models


def speaking(tag):
    return [f"locale.language={tag}"]


def spelling(code):
    engine = RbnfEngine.for_language(code)
    return lambda number: engine.format_number(number).text.replace("\N{SOFT HYPHEN}", "")


@each_translation
def test_nothing_is_missing(code):
    assert not list(gaps(code))


@with_their_models
@each_translation
def test_every_trial_passes(code, capsys):
    with pytest.raises(typer.Exit) as ended:
        check(code)
    assert not ended.value.exit_code, capsys.readouterr().out


@each_translation
def test_numbers_to_ten_thousand_are_read_from_their_words(code):
    locale, spelt = load_locale(code), spelling(code)
    for number in (*range(1200), *range(1200, 10_001, 11)):
        keys = tuple(word.key for word in locale.split(spelt(number)))
        assert tuple(locale.numerals.number(keys, 0)) == (number, len(keys))


@each_translation
def test_every_five_minutes_of_the_day_is_read_from_its_words(code):
    own, spelt = sentences(code), spelling(code)
    understander = Understander(load_config(None, speaking(code)), load_locale(code), BUILT_IN)

    def read(clock):
        return understander.understand(own["alarm"].format(clock)).when

    for hour, minute in itertools.product(range(24), range(0, 60, 5)):
        when = read(own["timetable"].format(hour=spelt(hour), minute=spelt(minute) * bool(minute)))
        assert when.time in {time(hour, minute), when.either_half and time(hour % 12, minute)}
        if hour < 12:
            this, following = own["hours"][hour : hour + 2]
            when = read(own["clock"][minute // 5].format(hour=this, next=following))
            assert (when.time.hour % 12, when.time.minute) == (hour, minute)


@with_their_models
@each_translation
def test_what_was_kept_in_english_is_still_there(talk, code):
    talk((0, "Lyra, add bananas to the shopping list"))
    asked, item = sentences(code)["list"]
    assert item in talk((0, f"Lyra, {asked}"), settings=speaking(code)).said[0]
    assert item in talk((0, "Lyra, what's on the shopping list")).said[0]


@each_translation
def test_a_skill_with_only_english_words_says_so(code):
    gong = Skill(
        {"a.b": lambda *_: saying("a.gong")}, {"a.b": ["ring the gong"]}, {"a.gong": "Gong"}
    )
    (lacking,) = Skills(gong).in_language(code)
    assert lacking.intents["a.b"].plan(None, None) == refusing("other_language")


@pytest.mark.parametrize(
    ("tag", "said", "expected"),
    [
        ("en-GB", "what's the date", "Monday 1 March"),
        ("en-US", "what's the date", "March 1"),
        ("en-GB", "how many millilitres in a pint", "568"),
        ("en-US", "how many millilitres in a pint", "473"),
        ("en-GB", "what day is 3/4/2027", "Saturday"),
        ("en-US", "what day is 3/4/2027", "Thursday"),
    ],
)
def test_a_region_has_its_own_ways(talk, tag, said, expected):
    assert expected in talk((0, f"Lyra, {said}"), settings=speaking(tag)).said[0]


@with_their_models
@each_translation
def test_the_regions_of_a_translation(talk, code):
    for tag, said, expected in sentences(code)["regions"]:
        assert expected in talk((0, f"Lyra, {said}"), settings=speaking(tag)).said[0]


def test_an_unknown_language_is_told_the_known_ones():
    with pytest.raises(LyraError, match=", ".join(known_languages())):
        load_config(None, speaking("xx"))


@each_translation
def test_a_voice_that_cannot_be_fetched_is_named(code, monkeypatch, tmp_path):
    attempts = []

    def offline(*asked):
        attempts.append(asked)
        raise LyraError("no network")

    monkeypatch.setattr(voices.paths, "models_dir", lambda: tmp_path)
    monkeypatch.setattr(voices.store, "ensure", offline)
    voice = load_config(None, speaking(code)).speaking.voice
    monkeypatch.setattr(voices.shutil, "which", lambda name: f"/bin/{name}")
    assert [ensure_voice(voice).name for _start in range(2)] == ["espeak-ng"] * 2
    assert len(attempts) == 1
    with pytest.raises(LyraError, match="no network"):
        ensure_voice(voice, repair=True)
    monkeypatch.setattr(voices.shutil, "which", lambda _: None)
    with pytest.raises(LyraError, match=f"{voice}.onnx.*install espeak-ng"):
        ensure_voice(voice)
