import contextlib
import json
import shutil
import time
import zipfile
from pathlib import Path

import pytest

from lyra_voice import LyraError, load_config
from lyra_voice.adapters.store.database import Database
from lyra_voice.core.clock import RealClock, VirtualClock
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.learning import checkpoint
from lyra_voice.learning.loop import Loop
from lyra_voice.learning.passages import Passage
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.headless.silent import SilentLyra
from lyra_voice.runtime.learning.scheduler import LearningScheduler
from lyra_voice.runtime.learning.studying import catch_up
from tests.support.learning import lyra, sentences, words_in

SECRET = "Zanzibar"


def study(folder):
    catch_up(checkpoint.load(folder, load_locale("en")), folder, from_turns=True)


def on_disk(folder):
    if not (folder / checkpoint.FILE).exists():
        return b""
    with zipfile.ZipFile(folder / checkpoint.FILE) as file:
        return b"".join(map(file.read, file.namelist())).lower()


def learn(folder, lines):
    (file := folder / "notes.txt").write_text("\n".join(lines))
    lyra(folder, "learn", file)


def test_only_turns_that_were_meant_for_lyra_are_studied(talk, tmp_path):
    talk((0, f"Lyra, add {SECRET} spice to the shopping list"), (300, "Quentin went home early"))
    study(tmp_path)
    assert SECRET in words_in(tmp_path) and b"quentin" not in on_disk(tmp_path)
    assert b"spice to the" not in on_disk(tmp_path), "the sentence outlives the history"
    before = checkpoint.version(tmp_path)
    study(tmp_path)
    assert checkpoint.version(tmp_path) == before


@pytest.mark.parametrize("command", [("forget", SECRET), ("words", "--remove", SECRET)])
def test_forgetting_reaches_the_tables_the_replay_buffer_and_the_weights(talk, tmp_path, command):
    talk((0, f"Lyra, what time is it in {SECRET}"))
    learn(tmp_path, [line for each in sentences(150) for line in (each, f"Off to {SECRET}.")])
    secret, usual = ([Passage(f" {text}\n", 0)] for text in (SECRET, *sentences(1)))
    model = checkpoint.load(tmp_path, load_locale("en")).loop.model
    assert any(b"zanzibar" in piece for piece in model.tokens.pieces)
    lyra(tmp_path, *command)
    assert (
        b"zanz" not in on_disk(tmp_path)
        and checkpoint.load(tmp_path, load_locale("en")).loop.steps == 0
    )
    study(tmp_path)
    model = checkpoint.load(tmp_path, load_locale("en")).loop.model
    assert b"zanz" not in on_disk(tmp_path) and "kettle" in words_in(tmp_path)
    assert model.bits_per_char(usual) < 3 < 5 < model.bits_per_char(secret)


def test_forgetting_aloud_reaches_what_was_studied(talk, tmp_path):
    talk((0, f"Lyra, remember that the key is in {SECRET}"))
    study(tmp_path)
    assert b"zanzibar" in on_disk(tmp_path)
    talk((0, "Lyra, forget where the key is"), (6, "yes"), start="2027-03-02T09:00:00")
    study(tmp_path)
    assert b"zanzibar" not in on_disk(tmp_path)


def test_forgetting_everything_leaves_no_file_even_a_damaged_one(tmp_path):
    learn(tmp_path, [SECRET])
    lyra(tmp_path, "forget", "--all", "--user", "guest")
    assert words_in(tmp_path) == [SECRET]
    for name in (checkpoint.FILE, "learned.new"):
        (tmp_path / name).write_text(SECRET)
    lyra(tmp_path, "forget", "--all")
    assert {file.name for file in tmp_path.glob("learned*")} == {"learned.lock", "learned.erasures"}


@pytest.mark.parametrize("before", [[], ["Quentin", SECRET]])
def test_forgetting_wins_over_a_file_that_is_being_learned(tmp_path, monkeypatch, before):
    if before:
        learn(tmp_path, before)
    with monkeypatch.context() as patch, pytest.raises(LyraError, match="told to forget"):
        patch.setattr(Loop, "read", lambda *_: lyra(tmp_path, "forget", SECRET))
        learn(tmp_path, [SECRET, "Niamh"])
    assert b"zanz" not in on_disk(tmp_path) and words_in(tmp_path) == before[:1]
    learn(tmp_path, ["Niamh"])
    assert "Niamh" in words_in(tmp_path)


def test_a_name_of_several_words_can_be_removed(tmp_path):
    learn(tmp_path, ["Jean-Luc", "Niamh Okafor"])
    with pytest.raises(LyraError, match="has not learned"):
        lyra(tmp_path, "words", "--remove", "Niamh Smith")
    lyra(tmp_path, "words", "--remove", "Jean-Luc")
    assert set(words_in(tmp_path)) == {"Niamh", "Okafor"}


def test_an_export_has_the_words_and_the_phrases(talk, tmp_path):
    talk((0, "Lyra, when I say tea ahoy, what time is it"))
    learn(tmp_path, [SECRET])
    kept = json.loads(lyra(tmp_path, "export"))
    assert SECRET in [entry["word"] for entry in kept["words"]]
    assert kept["users"][HOUSEHOLD]["records"]["phrase"][0]["phrase"] == "tea ahoy"
    assert not json.loads(lyra(tmp_path, "export", "--user", "guest"))["words"]


def test_a_checkpoint_of_the_first_release_opens_whole(tmp_path):
    """Its weights were rounded, and their unused rows zeroed, to keep the sample small."""
    shutil.copy(Path(__file__).with_name("format_1.npz"), tmp_path / checkpoint.FILE)
    old = checkpoint.load(tmp_path, load_locale("en"))
    loop, words = old.loop, old.lexicon.confident()
    assert (len(words), len(loop.model.tokens), len(loop.replay.kept), loop.steps) == (
        29,
        292,
        6,
        3,
    )
    assert loop.model.bits_per_char([Passage(" The kettle is waiting upstairs.\n", 0)]) < 1.1
    assert words == checkpoint.load_confident(tmp_path) and "Zoë" in words
    learn(tmp_path, [SECRET])
    assert set(words_in(tmp_path)) == {*words, SECRET}


def test_a_turn_can_be_disowned_while_a_file_is_being_learned(talk, tmp_path):
    with checkpoint.locked(tmp_path):
        talk((0, f"Lyra, what time is it in {SECRET}"), (6, "I wasn't talking to you"))
    assert SECRET not in lyra(tmp_path, "history")


def test_surprisal_is_novelty(talk, tmp_path):
    def arousal(sentence):
        lyra(tmp_path, "reset-judgement")
        return talk((0, f"Lyra, {sentence}")).of("decision")[0]["affect"]["arousal"]

    usual, unusual = "what time is it", "what time is it in Reykjavik"
    assert arousal(usual) == pytest.approx(arousal(unusual), abs=0.01)
    learn(tmp_path, [line for each in sentences(100) for line in (each, usual)])
    assert arousal(usual) < arousal(unusual) - 0.1


def test_the_worker_runs_only_when_there_is_work_and_quiet(tmp_path):
    clock, events = VirtualClock(RealClock()().wall), []
    with contextlib.closing(Database(tmp_path)) as database:
        assistant = SilentLyra(load_config(None, ()), database, clock, events.append)
        scheduler = LearningScheduler(assistant.conductor)

        def is_studying_after(seconds, hearing=False):
            clock.elapsed += seconds
            assistant.play(seconds)
            scheduler.advance(hearing=hearing)
            return scheduler.studying

        assert not is_studying_after(500)
        assistant.hear(f"Lyra, what time is it in {SECRET}")
        assert not is_studying_after(10) and not is_studying_after(60)
        assert not is_studying_after(100, hearing=True)
        assert is_studying_after(1)
        assert not is_studying_after(0, hearing=True), "it did not give way"
        assert is_studying_after(130)
        while is_studying_after(0):
            time.sleep(0.05)
        assert not is_studying_after(5000)
    assert SECRET in words_in(tmp_path)
    assert not [event for event in events if event["event"] == "error"]
