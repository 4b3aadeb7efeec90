"""Notices through the whole daemon, with sound."""

import numpy as np

from lab.processes import lyra
from lab.voices import spoken
from lyra_voice.adapters import control
from tests.support.daemon import SteppedSession

TALK = "We drove all the way round the lake, and then it began to rain."


def test_notices_wait_for_the_talk_and_a_crash_repeats_only_the_one_being_spoken(tmp_path):
    options = ["--state-dir", tmp_path, "--set", "notices.pause_seconds=2"]
    texts = {"a": "The washing is done.", "b": "The postman has left a parcel at the door."}
    with SteppedSession(options=options) as session:
        session.person(spoken(TALK)[:16_000])
        for name, text in texts.items():
            control.ask(tmp_path, {"command": "notify", "text": text, "id": name})
        _, end = session.person(spoken(TALK)[16_000:])
        assert not np.any(session.played)
        assert session.wait_until("say")["t"] > end + 2
        assert session.wait_until("notice")["outcome"] == "spoken"
        session.process.kill()
    with SteppedSession(options=options) as session:
        assert session.wait_until("closure")["played"] == texts["b"]
        assert "0 waiting, 2 spoken" in lyra("status", "--state-dir", tmp_path).stdout
    assert np.any(session.played)
