"""Every file of the state folder is searched, after retention and after forgetting."""

import gc
import json
import os
import pty
import subprocess
import sys
import zipfile
from datetime import datetime

import pytest

from lab.processes import PATIENCE
from lyra_voice import load_config, replay
from lyra_voice.learning import checkpoint
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.learning import studying
from lyra_voice.runtime.storage import forgetting
from tests.support.household import household

DAY = 86_400
# Each is in one kind of thing that the history takes with it.
PASSING = ["Reykjavik", "marmoset", "ocelot", "flurble", "pangolin", "quokka"]
LASTING = ["swordfish", "halibut", "turbot"]
A_DAY = [
    {"hear": "Lyra, what time is it in Reykjavik"},
    {"notify": {"text": "The marmoset has been fed", "from": "keeper", "priority": "high"}},
    {"notify": {"text": "The ocelot is asleep", "from": "camera", "priority": "low", "ttl": 1}},
    {"hear": "Lyra, flurble the wurble"},
    {"hear": "Lyra, set a quokka timer for five seconds"},
    {"hear": "Lyra, stop"},
    {"hear": "Lyra, what is a pangolin"},
    {"hear": "Lyra, remember that the wifi password is swordfish"},
    {"hear": "Lyra, add halibut to the list"},
    {"hear": "Lyra, make a note that the turbot is off"},
]


def found(folder, words):
    """The words that are in any file, or in anything that is packed in one."""
    contents = []
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        contents.append(path.read_bytes())
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as packed:
                contents += map(packed.read, packed.namelist())
    return [w for w in words if any(w.lower().encode() in each.lower() for each in contents)]


def run(folder, lines=(), *, until=0, start="2027-03-01T09:00:00", settings=()):
    rows = [{"at": 20 * n, **line} for n, line in enumerate(lines)]
    scenario = folder.parent / "scenario.jsonl"
    scenario.write_text("\n".join(map(json.dumps, [*rows, {"at": 20 * len(rows) + until}])))
    config, moment = load_config(None, settings), datetime.fromisoformat(start)
    return list(replay(scenario, config=config, state_dir=folder, start=moment))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def lived_in(folder):
    run(folder, A_DAY)
    studying.catch_up(checkpoint.load(folder, load_locale("en")), folder, from_turns=True)
    assert found(folder, PASSING + LASTING) == PASSING + LASTING
    assert {"lyra.db", "lyra.db.backup", "learned.npz"} <= {path.name for path in folder.iterdir()}
    return folder


def test_with_no_history_only_what_was_to_be_kept_is_kept(folder):
    run(folder, A_DAY, settings=["history.days=0"])
    assert found(folder, PASSING + LASTING) == LASTING


def test_history_that_is_turned_off_goes_at_the_next_start(lived_in):
    run(lived_in, start="2027-03-01T10:00:00", settings=["history.days=0"])
    assert found(lived_in, PASSING + LASTING) == LASTING


@pytest.mark.parametrize("running", [False, True])
def test_after_45_days(lived_in, running):
    if running:
        with household(lived_in, start="2027-03-01T10:00:00") as home:
            home.jump(45 * DAY)
            assert found(lived_in, PASSING + LASTING) == LASTING
    else:
        run(lived_in, start="2027-04-15T09:00:00")
        assert found(lived_in, PASSING + LASTING) == LASTING


def test_nothing_expires_early(lived_in):
    run(lived_in, start="2027-03-30T09:00:00")
    assert found(lived_in, PASSING) == PASSING


def test_each_word_that_is_forgotten_goes_and_takes_no_lasting_thing_with_it(lived_in):
    for number, word in enumerate(PASSING + LASTING):
        forgetting.forget(forgetting.Wish(load_locale("en"), word), lived_in)
        left = [each for each in (PASSING + LASTING)[number + 1 :] if each in LASTING]
        assert found(lived_in, [word, *left]) == left


def test_forgetting_leaves_the_other_words_that_were_learned_by_ear(folder):
    lines = [{"hear": f"Lyra, what time is it in {place}"} for place in ("Lima", "Quito") * 3]
    run(folder, lines)
    studying.catch_up(checkpoint.load(folder, load_locale("en")), folder, from_turns=True)
    run(folder, lines[1:2], start="2027-04-15T09:00:00")
    assert {"Lima", "Quito"} <= set(checkpoint.load_confident(folder))
    studying.catch_up(checkpoint.load(folder, load_locale("en")), folder, from_turns=True)
    forgetting.forget(forgetting.Wish(load_locale("en"), last=True), folder)
    assert found(folder, ["Lima", "Quito"]) == ["Lima"]


@pytest.mark.parametrize("word", ["quiet", "medium", "silenced", "taught"])
def test_lyras_own_notes_on_a_thing_are_not_among_its_words(folder, word):
    lines = ["when I say tea time, set a timer for four minutes", "do not disturb"]
    run(folder, [*({"hear": f"Lyra, {line}"} for line in lines), {"notify": {"text": "Feed Tib"}}])
    lost = forgetting.forget(forgetting.Wish(load_locale("en"), word), folder)
    assert set(lost) <= {"turn"}


def test_forgetting_everything(lived_in):
    forgetting.forget(forgetting.Wish(load_locale("en"), everything=True), lived_in)
    assert found(lived_in, PASSING + LASTING) == []


def test_a_conversation_takes_its_guessed_phrases_with_it(folder):
    run(folder, [*A_DAY[3:6], {"hear": "Lyra, forget this conversation"}])
    assert found(folder, ["flurble"]) == []


def test_a_forgotten_sentence_is_not_left_in_the_embedding_cache(folder):
    with household(folder) as home:
        cache = home.conductor.understander._cache
        home.ask("tell me why the pangolin sleeps in my shed")
        assert "pangolin" in str(gc.get_referents(cache))
        home.ask("forget this conversation")
        assert "pangolin" not in str(gc.get_referents(cache))


@pytest.mark.parametrize(("answer", "left"), [("n", ["halibut"]), ("y", [])])
def test_at_a_terminal_forget_shows_what_will_go_and_asks(folder, answer, left):
    run(folder, A_DAY[8:9])
    terminal, its_end = pty.openpty()
    os.write(terminal, f"{answer}\n".encode())
    command = [sys.executable, "-m", "lyra_voice", "forget", "shopping", "--state-dir", folder]
    done = subprocess.run(command, stdin=its_end, stdout=its_end, timeout=PATIENCE, check=False)
    os.close(its_end)
    shown = b""
    while b"for good?" not in shown:
        shown += os.read(terminal, 4096)
    os.close(terminal)
    assert b"1 list\r\n    shopping: halibut" in shown and b"1 turn" in shown
    assert found(folder, ["halibut"]) == left and bool(done.returncode) == bool(left)
