"""Sound devices that are missing, silent or particular, on real servers."""

from lab.faulty_daemon import Patient
from lab.processes import wait_for
from lab.sound_server import PipeWire, sound_server
from lab.voices import transcript
from tests.support.daemon import steady_voice

USB = 'pcm.usb {{ type pulse; server "unix:{}/socket" }}\n'


def test_with_its_usb_microphone_unplugged_it_still_speaks_and_then_hears_again():
    with sound_server() as speaker, sound_server(started=False) as usb:
        speaker.add_alsa_devices(USB.format(usb.folder))
        lyra = Patient(
            speaker, steady_voice(), "--set=audio.input_device=usb", room=usb, until="error"
        )
        for _ in ("at boot", "later"):
            lyra.wait_for_problem("No microphone matches 'usb'")
            recording, before = speaker.record(), len(lyra.events("closure"))
            lyra.command("say", text="Your tea is ready.")
            wait_for(lambda before=before: lyra.events("closure")[before:])
            assert "is ready" in transcript(recording(more=0.5))
            usb.start()
            lyra.must_tell_the_time()
            usb.stop()


def test_it_still_speaks_beside_a_microphone_that_opens_but_gives_nothing():
    with sound_server() as server:
        lyra = Patient(server)
        server.pactl("suspend-source", "microphone", "1")
        lyra.wait_for_problem("gives nothing")
        lyra.command("say", text="Your tea is ready.")
        assert wait_for(lambda: lyra.events("closure"))[0]["status"] == "COMPLETED"
        server.pactl("suspend-source", "microphone", "0")
        lyra.must_tell_the_time()


def test_it_takes_no_card_from_a_sound_server_that_is_restarting():
    with sound_server() as server, sound_server() as card:
        server.add_alsa_devices(USB.format(card.folder))
        lyra = Patient(server)
        with server.stopped():
            lyra.wait_for_problem("sound server has gone")
        lyra.wait_until_well()
        assert lyra.status()["audio"]["microphone"]["name"] == "default"


def test_devices_that_take_only_their_own_rate_and_channels():
    with sound_server(PipeWire) as server:
        server.add_alsa_devices(
            "pcm.array { type pipewire; rate 44100; channels 4; format S16_LE }\n"
            "pcm.hdmi_out { type pipewire; rate 48000; channels 2; format S16_LE }\n"
        )
        lyra = Patient(
            server,
            steady_voice(),
            "--set=audio.input_device=array",
            "--set=audio.output_device=hdmi_out",
        )
        assert b"s16le 4ch 44100Hz" in server.pactl("list", "short", "source-outputs")
        assert b"s16le 2ch 48000Hz" in server.pactl("list", "short", "sink-inputs")
        recording = server.record()
        lyra.answer_to("Lyra, set a timer for seven minutes.")
        assert "minutes" in transcript(recording(more=0.5))
