"""A conversation with the daemon in each translation, which it changes to while it runs.

Lyra speaks with espeak-ng, which Whisper cannot follow, so the person has a voice of py-nanotts.
"""

import signal

import numpy as np

from lab.processes import wait_for
from lyra_voice.core.sound import from_pcm
from tests.support.daemon import SteppedSession
from tests.support.languages import each_translation, sentences, with_their_models


@with_their_models
@each_translation
def test_a_timer_a_correction_an_interruption_a_reminder_and_a_list(code, tmp_path):
    from py_nanotts import NanoTTS

    own = sentences(code)
    (config := tmp_path / "config.toml").touch()
    options = [f"--config={config}", "--set=speaking.voice=espeak", "--set=notices.remarks=false"]
    with SteppedSession(options=options, steady=False) as daemon:
        config.write_text(f'locale.language = "{code}"')
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: daemon.since(0, "reloaded"))
        daemon.wait(1)
        for said, expected in own["spoken"]:
            sound = from_pcm(NanoTTS().speak(said, voice=own["person"]))
            began, _ = daemon.person(np.float32(0.5) * sound)
            reply = daemon.wait_until("say", limit=10, since=began)
            told = "\n".join(str(each) for each in daemon.events if each["t"] >= began)
            assert reply, told
            assert expected in reply["text"], told
            if expected:
                daemon.wait_until("closure", since=reply["t"] + 0.01)
            daemon.wait(0.3 if expected else 1.5)
        assert "TRUNCATED" in {event["status"] for event in daemon.since(0, "closure")}
