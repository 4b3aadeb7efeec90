"""A conversation with the daemon in each translation.

Lyra speaks with espeak-ng, which Whisper cannot follow, so the person has a voice of py-nanotts.
"""

import numpy as np

from lyra_voice.core.sound import from_pcm
from tests.support.daemon import SteppedSession
from tests.support.languages import each_translation, sentences, with_their_models


@with_their_models
@each_translation
def test_a_timer_a_correction_an_interruption_a_reminder_and_a_list(code):
    from py_nanotts import NanoTTS

    own = sentences(code)
    settings = (f"locale.language={code}", "speaking.voice=espeak", "notices.remarks=false")
    with SteppedSession(options=[f"--set={each}" for each in settings], steady=False) as daemon:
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
