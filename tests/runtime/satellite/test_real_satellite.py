"""The whole daemon, with sound, and a current Home Assistant. See docs/testing.md."""

import time

import numpy as np
import pytest

from lab.processes import wait_for
from lab.voices import spoken, transcript
from lyra_voice.core.sound import FRAME_SECONDS, RATE, from_pcm
from tests.support import daemon, esphome
from tests.support.real_home import RealHome

PITCH = 700


@pytest.fixture
def home(tmp_path):
    if not (home := RealHome(tmp_path / "home")).is_current:
        pytest.skip("this Home Assistant has no satellites")
    (home.folder / "tone.wav").write_bytes(esphome.tone(4, PITCH))
    return home


def until(lyra, condition):
    """The room's sound goes on meanwhile, no faster than it would."""

    def holds():
        lyra.wait(0.1)
        time.sleep(0.08)
        return condition()

    return wait_for(holds)


def outcome(lyra, call):
    until(lyra, call.done)
    return call.result()


def seconds_of_tone(frames):
    spectra = np.abs(np.fft.rfft(np.array(frames))) ** 2
    at_pitch = spectra[:, round(PITCH * FRAME_SECONDS)]
    return FRAME_SECONDS * np.sum(at_pitch > 0.9 * spectra.sum(axis=1) + 1e-6)


def add(home):
    """As its owner would: it is offered, a wrong key is turned down, and the right one taken."""

    def offered():
        flows = home.ask("config_entries/flow/progress")
        return [flow for flow in flows if "Lyra kitchen" in str(flow["context"])]

    (flow,) = wait_for(offered)
    path = f"config/config_entries/flow/{flow['flow_id']}"
    assert home.rest(path, {})["step_id"] == "encryption_key"
    assert home.rest(path, {"noise_psk": esphome.ANOTHER_KEY})["errors"] == {"base": "invalid_psk"}
    assert home.rest(path, {"noise_psk": esphome.KEY})["type"] == "create_entry"

    def entities():
        found = [each["entity_id"] for each in home.rest("states") if "lyra" in each["entity_id"]]
        kinds = {entity.partition(".")[0]: entity for entity in found}
        return {"assist_satellite", "media_player", "switch", "number"} <= kinds.keys() and kinds

    return wait_for(entities)


def test_a_day_with_home_assistant(home, port, stack):
    settings = [*esphome.settings(port, discoverable=True), *home.settings("user-token")]
    options = [f"--set={each}" for each in (*settings, "mqtt.room=kitchen", "notices.remarks=no")]
    with home.running():
        lyra = stack.enter_context(daemon.SteppedSession(options=options))
        own = add(home)
        satellite, player = own["assist_satellite"], own["media_player"]
        until(lyra, lambda: home.state(satellite) == "idle")

        lyra.person(spoken("Lyra, turn on the lights."))
        until(lyra, lambda: lyra.since(0, "closure"))
        lights = [home.state(f"light.{area}_pendant") for area in ("kitchen", "bedroom")]
        assert lights == ["on", "off"], lyra.since(0, "say")

        start, tone = len(lyra.played), "media-source://media_source/local/tone.wav"
        chosen = {"media_content_id": tone, "media_content_type": "audio/wav"}
        announced = home.call("assist_satellite.announce", satellite, media_id=chosen)
        assert "code" not in outcome(lyra, announced)
        assert seconds_of_tone(lyra.played[start:]) == pytest.approx(4, abs=0.3)
        outcome(lyra, home.call("assist_satellite.announce", satellite, message="Dinner is ready"))
        assert lyra.since(0, "closure")[-1]["played"] == "Dinner is ready"

        question = {"start_message": "Shall I close the blinds?", "extra_system_prompt": "at dusk"}
        outcome(lyra, home.call("assist_satellite.start_conversation", satellite, **question))
        until(lyra, lambda: home.state(satellite) == "listening")
        began, _ = lyra.person(spoken("Yes, but only in the kitchen."))
        (reply,) = until(lyra, lambda: lyra.since(began, "closure"))
        assert reply["played"].startswith("I heard something at dusk.")
        sent = from_pcm((home.folder / "heard.raw").read_bytes())
        assert "kitchen" in transcript(sent) and len(sent) < 4 * RATE
        until(lyra, lambda: home.state(satellite) == "idle")

        ask = {"question": "Tea or coffee?", "answers": True}
        asked = home.call("assist_satellite.ask_question", satellite, **ask)
        until(lyra, lambda: home.state(satellite) == "listening")
        lyra.person(spoken("Coffee."))
        assert outcome(lyra, asked)["response"]["sentence"] == "something"
        until(lyra, lambda: home.state(satellite) == "idle")
        asked = home.call("assist_satellite.ask_question", satellite, **ask)
        until(lyra, lambda: home.state(satellite) == "listening")
        lyra.wait(20)
        assert outcome(lyra, asked)["translation_key"] == "no_answer"

        start = len(lyra.played)
        outcome(lyra, home.call("media_player.play_media", player, **chosen))
        until(lyra, lambda: home.state(player) == "playing")
        until(lyra, lambda: home.state(player) == "idle")
        assert seconds_of_tone(lyra.played[start:]) == pytest.approx(4, abs=0.3)
        outcome(lyra, home.call("number.set_value", own["number"], value=40))
        until(lyra, lambda: home.state(own["number"]) == "40.0")
        outcome(lyra, home.call("switch.turn_on", own["switch"]))
        until(lyra, lambda: home.state(own["switch"]) == "on" and lyra.status()["muted"])
        outcome(lyra, home.call("switch.turn_off", own["switch"]))
        until(lyra, lambda: home.state(own["switch"]) == "off")
        lyra.wait(3)

        # Home Assistant is killed in the middle of an announcement.
        before = lyra.seconds
        home.call("assist_satellite.announce", satellite, message="The gate", media_id=chosen)
        until(lyra, lambda: lyra.since(before, "say"))

    lyra.wait_until("closure")
    lyra.person(spoken("Lyra, what time is it?"))
    lyra.wait_until("closure")
    with home.running():
        up = time.monotonic()
        until(lyra, lambda: home.state(satellite) == "idle")
        print(f"Joined again {time.monotonic() - up:.1f} s after Home Assistant had started.")
        outcome(lyra, home.call("assist_satellite.announce", satellite, message="Back again"))
    gate, clock, back = (event["text"] for event in lyra.since(before, "say"))
    assert (gate, clock[:4], back) == ("The gate", "It's", "Back again")
    assert not lyra.since(0, "error")
