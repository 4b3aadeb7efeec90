"""Who may connect, and what they find."""

import base64
import queue
import socket
import subprocess
import sys

import pytest
import zeroconf
from aioesphomeapi import (
    InvalidEncryptionKeyAPIError,
    MediaPlayerCommand,
    RequiresEncryptionAPIError,
)
from noise.connection import NoiseConnection

from lab.processes import PATIENCE, wait_for
from lyra_voice import load_config
from lyra_voice.adapters.esphome.mdns import SERVICE
from lyra_voice.core.errors import ConfigError, LyraError
from tests.support import esphome
from tests.support.esphome import ANOTHER_KEY


def frame(body):
    return b"\1" + len(body).to_bytes(2) + bytes(body)


def shake_hands(line):
    noise = NoiseConnection.from_name(b"Noise_NNpsk0_25519_ChaChaPoly_SHA256")
    noise.set_as_initiator()
    noise.set_psks(base64.b64decode(esphome.KEY))
    noise.set_prologue(b"NoiseAPIInit\0\0")
    noise.start_handshake()
    line.sendall(frame(b"") + frame(b"\0" + noise.write_message()))
    with line.makefile("rb") as file:
        _hello, answer = (file.read(int.from_bytes(file.read(3)[1:])) for _ in range(2))
    noise.read_message(answer[1:])
    return noise


def test_only_the_key_gets_in_and_nothing_else_disturbs_a_client(room_with, join, port, capfd):
    room, home = room_with("mqtt.room=ada's room"), join()
    for key, refusal in (
        (None, RequiresEncryptionAPIError),
        (ANOTHER_KEY, InvalidEncryptionKeyAPIError),
    ):
        with pytest.raises(refusal), esphome.client_of(port, key):
            pass
    before_the_handshake = (
        b"GET / HTTP/1.1\r\n\r\n",
        frame(b"") + frame(b""),
        frame(b"") + frame(b"\0short"),
        frame(b"") + frame(bytes(49)),
        frame(b"") + frame(b"\xff" * 65_535),
    )
    for junk in before_the_handshake:
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as line:
            line.sendall(junk)
            assert line.makefile("rb").read().endswith((b"indicator byte", b"MAC failure"))
    for malformed in (
        lambda _: b"\0\0\0",
        lambda _: frame(b""),
        lambda _: frame(b"not encrypted with the key"),
        lambda noise: frame(noise.encrypt(b"\0")),
        lambda noise: frame(noise.encrypt(b"\0\1\0\2\xff\xff")),
    ):
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as line:
            line.sendall(malformed(shake_hands(line)))
            assert line.recv(1) == b""
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as line:
        noise = shake_hands(line)
        unknown, ping = b"\xff\xff\0\0", b"\0\7\0\0"
        line.sendall(frame(noise.encrypt(unknown)) + frame(noise.encrypt(ping)))
        assert noise.decrypt(line.recv(100)[3:]) == b"\0\x08\0\0"

    device = home.device_info()
    assert (device.friendly_name, device.suggested_area) == ("Lyra ada's room", "Ada's Room")
    assert not room.of("error") and "Traceback" not in capfd.readouterr().err


def test_no_key_no_port(room_with, port):
    with pytest.raises(ConfigError, match=r"needs a satellite\.key"):
        load_config(None, [f"satellite.port={port}"])
    for key in ("hunter2", "AAAA", base64.b64encode(bytes(32)).decode(), "é" * 44):
        with pytest.raises(ConfigError, match="not 32 random bytes") as refusal:
            room_with(f"satellite.key={key}")
        assert key not in str(refusal.value)
    with socket.create_server(("127.0.0.1", port)), pytest.raises(LyraError, match="in use"):
        room_with()


def test_a_new_key_puts_the_old_clients_out_and_is_the_same_device(room_with, join, port):
    room, home = room_with(), join()
    before = home.device_info().mac_address
    changed = [*esphome.settings(port), f"satellite.key={ANOTHER_KEY}"]
    room.ways.reconfigure(load_config(None, changed))
    wait_for(lambda: not home._api.is_connected)
    with esphome.client_of(port, ANOTHER_KEY) as again:
        assert again.device_info().mac_address == before


def test_the_controls_and_the_voice_agree(room_with, join):
    room, home = room_with(), join()
    home.number_command(home.keys["voice_volume"], 40)
    wait_for(lambda: home.state("voice_volume").state == 40)
    room.hear("Lyra, speak louder")
    wait_for(lambda: home.state("voice_volume").state == 60)

    player = home.keys["media_player"]
    home.media_player_command(player, volume=0.3)
    home.media_player_command(player, command=MediaPlayerCommand.MUTE)
    wait_for(lambda: home.state("media_player").muted)
    home.media_player_command(player, command=MediaPlayerCommand.UNMUTE)
    wait_for(lambda: round(home.state("media_player").volume, 2) == 0.3)

    home.switch_command(home.keys["mute"], True)
    wait_for(lambda: home.state("mute").state and room.conductor.state.muted)
    home.switch_command(home.keys["mute"], False)
    wait_for(lambda: not home.state("mute").state)

    home.media_player_command(player, media_url=__file__)
    home.number_command(home.keys["voice_volume"], float("nan"))
    wait_for(lambda: len(room.of("error")) == 2)
    assert not room.of("media") and home.state("voice_volume").state == 60


def test_it_is_advertised_until_it_ends(room_with, join, port):
    news = queue.SimpleQueue()
    with zeroconf.Zeroconf(["127.0.0.1"]) as network:
        room = room_with("satellite.discoverable=true")
        device = join().device_info()
        own = f"{device.name}.{SERVICE}"

        def note(name, state_change, **_):
            if name == own and state_change.name != "Updated":
                news.put(state_change.name)

        zeroconf.ServiceBrowser(network, SERVICE, handlers=[note])
        assert news.get(timeout=PATIENCE) == "Added"
        found = network.get_service_info(SERVICE, own, PATIENCE * 1000)
        assert (found.parsed_addresses(), found.port) == (["127.0.0.1"], port)
        assert found.decoded_properties["mac"] == device.mac_address.replace(":", "").lower()
        room.__exit__()
        assert news.get(timeout=PATIENCE) == "Removed"


def test_nothing_of_it_is_imported_while_it_is_off(tmp_path):
    program = """
import pathlib, sys, lab.rooms, lyra_voice.cli.app, lyra_voice.runtime.daemon.launch
import lyra_voice.adapters.services.home
with lab.rooms.TextRoom(pathlib.Path(sys.argv[1]), []):
    print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    assert not any(part in loaded for part in ("esphome", "zeroconf", "runtime.satellite"))
