from types import SimpleNamespace

import pytest

from lab import processes
from lab.voices import frames, silence, spoken
from lyra_voice import Config
from lyra_voice.core.sayable import Context, Sayable
from lyra_voice.language.familiar import is_familiar
from lyra_voice.learning import sounds
from lyra_voice.learning.spelling import Speller
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.daemon import wyoming_engines
from lyra_voice.runtime.recognition.respelling import Respelling
from lyra_voice.runtime.tools.transcribe import Transcriber
from tests.support.daemon import SteppedSession
from tests.support.learning import learned, lyra

_EVERYDAY = "add and some mac to the list call at we need more radical set a timer for minutes"
REQUEST = "Lyra, remind me to call Ngozi and Kwabena tomorrow."


def respelled(text, again=None):
    def ask_again(_words):
        assert again is not None, "it need not have asked"
        return again

    words = ["Zsofia", "harissa", "radicchio", "Lira", "tempeh", "timers", "Caoimhe", "matcha"]
    speller = Speller(
        _EVERYDAY.split().__contains__,
        lambda word: is_familiar(word, load_locale("en")),
        "lyra",
        load_locale("en"),
    )
    speller.listen_for([*words, "Senna", "tamari"])
    return speller.respelled(text, 0.9, ask_again)


@pytest.mark.parametrize(
    ("heard", "again", "meant"),
    [
        ("Lyra, add harrisser.", None, "Lyra, add harissa."),
        ("Lyra, set a timer for 5 minutes.", None, None),
        ("Lyra, what's the date tomorrow? Cancel all timers.", None, None),
        ("Lyra, call Keeva.", None, "Lyra, call Caoimhe."),
        ("We need more mocha.", "We need more mocha.", None),
        ("When is Sophia's party?", "When is Zsofia's party?", "When is Zsofia's party?"),
        ("We need more radical.", "We need more radickio.", "We need more radicchio."),
        ("Lyra, call Zsofia.", None, None),
        ("We need more radical.", "We need more radicchio.", "We need more radicchio."),
        ("We need more radical.", "We need more radical.", None),
        ("We need more radical.", "Radicchio. We need more radical, radicchio.", None),
        ("Call Sophia at 15.", "Call zsofia at 50 tomorrow.", "Call Zsofia at 15."),
        ("Add Tempeon Friday.", "Add tempeh on Friday.", "Add tempeh on Friday."),
    ],
)
def test_only_what_sounds_like_a_learned_word_is_changed(heard, again, meant):
    assert respelled(heard, again) == (meant or heard)


def test_no_heard_word_is_kept_past_its_turn(monkeypatch):
    asked, espeak = [], sounds._espeak()
    spy = SimpleNamespace(phonemize=lambda *args: asked.append(args[1]) or espeak.phonemize(*args))
    monkeypatch.setattr(sounds, "_espeak", lambda: spy)
    for turns in (1, 2):
        respelled("Call Bartholomew at the clinic.", "")
        assert asked.count("Bartholomew") == turns


def teach(folder):
    (file := folder / "contacts.csv").write_text("Kwabena\nNgozi\n")
    assert processes.lyra("learn", file, "--state-dir", folder).returncode == 0


def test_names_are_heard_from_when_they_are_learned_until_they_are_removed(tmp_path):
    transcriber = Transcriber(Config(), tmp_path)

    def heard():
        (words,) = transcriber.turns(frames(silence(0.5), spoken(REQUEST), silence(1.5)))
        return words.text

    teach(tmp_path)
    assert "Kwabena" in heard()
    lyra(tmp_path, "words", "--remove", "kwabena")
    assert "Kwabena" not in heard()


def test_a_clear_word_does_not_give_way_to_a_name_that_is_only_like_it(tmp_path):
    (file := tmp_path / "contacts.csv").write_text("Anjali\nMarisol\n")
    assert processes.lyra("learn", file, "--state-dir", tmp_path).returncode == 0
    transcriber = Transcriber(Config(), tmp_path)
    for thing, place in (("parasol", "shed"), ("angel", "attic")):
        sound = spoken(f"Lyra, make a note that the {thing} is in the {place}.")
        (words,) = transcriber.turns(frames(silence(0.5), sound, silence(1.5)))
        assert thing in words.text


def test_a_wyoming_servers_transcript_is_repaired(tmp_path, monkeypatch):
    teach(tmp_path)
    server = SimpleNamespace(transcribe=lambda *_: "Lyra, call Quabena.")
    monkeypatch.setattr(wyoming_engines, "RemoteRecogniser", lambda *_: server)
    locally = SimpleNamespace(vocabulary=Respelling(tmp_path, "call".__eq__, Sayable("lyra", "en")))
    transcribe = wyoming_engines.transcribing("", "en", "", locally, print)
    assert transcribe(silence(1), Context(), thorough=False).text == "Lyra, call Kwabena."


def test_a_running_daemon_learns_and_unlearns():
    lesson = "Lyra, when I say good grief, tell me the time."
    with SteppedSession(
        options=["--set=learning.idle_seconds=1", "--set=hearing.speculate=false"]
    ) as room:
        folder = room.folder
        teach(folder)
        for sentence in (REQUEST, lesson):
            room.person(spoken(sentence))
            room.wait_until("closure")
        assert "Kwabena" in room.since(0, "heard")[0]["text"]
        processes.wait_for(
            lambda: room.wait(1) or any(word["heard"] for word in learned(folder)["words"])
        )
        (phrase,) = learned(folder)["phrases"]
        lyra(folder, "words", "--remove", phrase["phrase"])
        assert "1 word" in lyra(folder, "forget", "Kwabena")
        start, _ = room.person(spoken("Lyra, good grief."))
        assert room.wait_until("decision", since=start)["intent"] != "time.now"
        assert not learned(folder)["phrases"] and not room.since(0, "error")
