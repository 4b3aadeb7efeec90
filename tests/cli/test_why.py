import json

from lab.processes import lyra, refusal
from lab.voices import spoken
from tests.support.daemon import SteppedSession

OPEN = ["attention.mode=open"]


def why(folder, *options):
    return lyra("why", "--state-dir", folder, *options).stdout


def test_with_no_daemon_it_reads_the_store_and_a_reset_empties_it(talk, tmp_path):
    gossip = [(60 + 5 * n, "she says that the swordfish was dreadful") for n in range(8)]
    talk((0, "what time is it"), (3, "I wasn't talking to you"), *gossip, settings=OPEN)
    shown = why(tmp_path, "--last", 20)
    for part in ("Answered (time.now)", "REFLECT 0.", "PROCEED", "cortisol 0.15", "time WAIT"):
        assert part in shown
    assert shown.count("Stayed silent") == 8
    assert not any(b"swordfish" in path.read_bytes() for path in tmp_path.glob("lyra.db*"))

    assert lyra("reset-judgement", "--state-dir", tmp_path).returncode == 0
    assert json.loads(why(tmp_path, "--json")) == {"decisions": [], "notices": [], "learned": {}}


def test_a_new_folder_is_left_as_it_is(tmp_path):
    assert why(tmp_path / "new") == "Lyra has decided nothing yet.\n"
    assert not (tmp_path / "new").exists()


def test_a_damaged_store_is_named(tmp_path):
    (tmp_path / "lyra.db").write_text("not a database " * 100)
    assert "damaged" in refusal(lyra("why", "--state-dir", tmp_path))


def test_a_running_daemon_answers_for_itself():
    with SteppedSession() as session:
        session.person(spoken("We drove all the way round the lake."))
        session.wait_until("decision", since=0)
        lyra("notify", "The washing is done", "--state-dir", session.folder)
        session.wait_until("notice", since=0)
        shown = why(session.folder)
        assert "Stayed silent. Left alone: the name wasn't called." in shown
        assert "'The washing is done'" in shown
        lyra("reset-judgement", "--state-dir", session.folder)
        assert "Stayed silent" not in why(session.folder)
