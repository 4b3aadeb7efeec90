"""The daemon on Wyoming servers. LYRA_TEST_WYOMING names an environment that holds real ones."""

import numpy as np

from lab.servers import free_port, installed, running
from lab.voices import spoken, transcript
from lyra_voice.adapters.models import ensure_recogniser, ensure_voice
from tests.support.daemon import SteppedSession


def on_servers(ears, mouth):
    settings = {"hearing.server": ears, "speaking.server": mouth}
    return SteppedSession(
        options=[f"--set={key}=tcp://127.0.0.1:{n}" for key, n in settings.items()]
    )


def is_answered(session):
    session.wait(2)
    session.person(spoken("Lyra, set a timer for seven minutes."))
    before = len(session.played)
    session.wait_until("closure")
    return "minutes" in transcript(np.concatenate(session.played[before:]))


def test_servers_that_are_down_are_reported_once_and_the_local_models_answer():
    with on_servers(free_port(), free_port()) as session:
        assert is_answered(session)
        errors = [event["message"] for event in session.since(0, "error")]
    assert len(errors) == 2
    assert all("stands in" in error for error in errors)


def test_real_servers_answer_until_they_stop(tmp_path):
    python, ears, mouth = installed("LYRA_TEST_WYOMING") / "bin/python", free_port(), free_port()
    whisper = [python, "-m", "wyoming_faster_whisper", "--uri", f"tcp://127.0.0.1:{ears}"]
    whisper += ["--model", ensure_recogniser("base"), "--stt-library", "faster-whisper"]
    whisper += ["--language", "en", "--local-files-only", "--initial-prompt", "Lyra"]
    piper = [python, "-m", "wyoming_piper", "--uri", f"tcp://127.0.0.1:{mouth}"]
    piper += ["--voice", ensure_voice("en_US-john-medium")]
    folder = ["--data-dir", tmp_path]
    with running(whisper + folder, ears), running(piper + folder, mouth):
        session = on_servers(ears, mouth)
        answered, errors = is_answered(session), session.since(0, "error")
    with session:
        assert (answered, errors) == (True, [])
        assert is_answered(session)
        assert session.since(0, "error")
