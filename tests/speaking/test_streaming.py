import pytest

from lyra_voice import Config
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.audio.link import Link
from lyra_voice.core.commands import Prepare, Speak, Speech
from lyra_voice.locale.loading import load_locale
from lyra_voice.speaking import synthesiser, voice_graph
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.speaker import Speaker
from lyra_voice.speaking.synthesiser import Synthesiser

RATE = 48_000
TEXT = "Your timer is set for 10 minutes and 20 seconds."
SPEECH = Speech(TEXT, rate=1.0, volume=1.0)
VOICE = Config().speaking.voice


@pytest.fixture(scope="module")
def voice():
    return Synthesiser(ensure_voice(VOICE), RATE, locale=load_locale("en"), steady=True)


@pytest.fixture
def quick_machine(monkeypatch):
    monkeypatch.setattr(synthesiser, "_SPENDABLE", 1000)


def queued(link):
    return link.memory["speech"][0][: link.speech_written]


@pytest.mark.usefixtures("quick_machine")
def test_a_sentence_starts_before_it_is_all_made_and_has_no_seams(voice):
    link = Link.create()
    speaker = Speaker(link, RATE, load_locale("en"))
    list(speaker.obey(Speak(1, SPEECH)))
    order, lengths = speaker.next_order(), []
    for clip in voice.stream(order):
        list(speaker.deliver(clip))
        lengths.append(link.speech_written / RATE)
    whole = voice.synthesise(order)
    assert 0.2 < lengths[0] < 0.4 < 2.5 < lengths[-1]
    assert queued(link) == pytest.approx(whole.samples, abs=0.002)
    link.speech_read = whole.word_ends[3] + 10
    assert speaker.playback.played == "Your timer is set"


@pytest.mark.usefixtures("quick_machine")
def test_a_prepared_beginning_is_silent_until_the_reply_is_chosen(voice):
    link = Link.create()
    speaker = Speaker(link, RATE, load_locale("en"))
    list(speaker.obey(Prepare(SPEECH)))
    list(speaker.deliver(next(voice.stream(speaker.next_order()))))
    assert link.speech_written == 0
    list(speaker.obey(Speak(1, SPEECH)))
    list(speaker.advance())
    assert link.speech_written > 0
    assert (speaker.openings.hits, speaker.openings.misses) == (1, 0)


def test_a_slow_machine_does_not_start_what_it_cannot_keep_up(voice, monkeypatch):
    monkeypatch.setattr(synthesiser, "_SPENDABLE", 0)
    assert [clip.growing for clip in voice.stream(Order(TEXT, 1.0))] == [False]


def test_a_voice_that_cannot_be_split_sounds_the_same(voice, monkeypatch, tmp_path):
    monkeypatch.setattr(voice_graph, "models_dir", lambda: tmp_path / "models")
    monkeypatch.setattr(voice_graph, "_VOCODER", "/another export/")
    (clip,) = Synthesiser(ensure_voice(VOICE), RATE, locale=load_locale("en"), steady=True).stream(
        Order(TEXT, 1.0)
    )
    assert clip.samples == pytest.approx(voice.synthesise(Order(TEXT, 1.0)).samples, abs=0.002)


def test_a_rehearsed_reply_needs_no_synthesis(voice):
    link = Link.create()
    speaker = Speaker(link, RATE, load_locale("en"))
    speaker.rehearse([SPEECH])
    assert speaker.next_order() is None
    list(speaker.deliver(voice.synthesise(speaker.next_order(at_leisure=True))))
    list(speaker.obey(Speak(1, SPEECH)))
    list(speaker.advance())
    assert link.speech_written > 2 * RATE
