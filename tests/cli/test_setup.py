"""`lyra setup`, on a real sound server whose usual microphone is dead."""

import contextlib
import os
import pty
import select
import shutil
import signal
import tomllib
from pathlib import Path
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

from lab.processes import LYRA, PATIENCE, read_events, wait_for
from lab.servers import Reply, StandIn, dead_address, free_port
from lab.sound_server import PipeWire, Pulse, sound_server
from lab.voices import spoken
from lyra_voice import LyraError, load_config
from lyra_voice.adapters import control
from lyra_voice.adapters.systemd import unit_file
from lyra_voice.cli.app import app
from lyra_voice.cli.setup import household, sound
from lyra_voice.cli.setup.draft import Draft
from lyra_voice.cli.upkeep import models
from lyra_voice.runtime.tools.device_list import Choice
from lyra_voice.runtime.tools.server_devices import nodes
from tests.support import esphome

OURS = """# Ours.
[attention]
name = "lyra"  # the children chose it

[speaking]
volume = 0.5
"""
TOKEN = 's3cret "token"'


@contextlib.contextmanager
def two_microphones(kind, **options):
    with sound_server(kind, **options) as server:
        server.pactl("load-module", "module-null-sink", "sink_name=nothing")
        dead = "source_name=dead", "master=nothing.monitor"
        server.pactl("load-module", "module-remap-source", *dead)
        wait_for(lambda: server.pactl("set-default-source", "dead") or is_dead(server))
        server.hiss()
        yield server


def is_dead(server):
    return b"Source: dead" in server.pactl("info")


class Terminal:
    def __init__(self, server, *options):
        command = [LYRA, "setup", "--no-service", "--state-dir", server.folder, *options]
        self.screen, self._seen = "", 0
        self._pid, self._keys = pty.fork()
        if not self._pid:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored
            os.execve(LYRA, list(map(str, command)), server.environment)

    def answer(self, question, keys="\n"):
        while question not in self.screen[self._seen :]:
            assert self._read(), self.screen
        self._seen = len(self.screen)
        os.write(self._keys, keys.encode())

    def exit_code(self):
        while self._read():
            pass
        os.close(self._keys)
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])

    def _read(self):
        if not select.select([self._keys], [], [], PATIENCE)[0]:
            os.kill(self._pid, signal.SIGKILL)
        with contextlib.suppress(OSError):
            self.screen += (more := os.read(self._keys, 4096).decode(errors="replace"))
            return more


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "settings/lyra.toml").parent.mkdir()
    file.write_text(OURS)
    return file


def test_it_ends_with_a_daemon_that_hears_and_if_stopped_changes_nothing(file, setup):
    with two_microphones(Pulse) as server:
        stopped = Terminal(server, "--config", file, "--input=microphone", "--set=mqtt.room=hall")
        stopped.answer(" dB\r[", "\x03")  # while the meter moves
        assert stopped.exit_code() == 130 and "Traceback" not in stopped.screen, stopped.screen
        assert list(file.parent.iterdir()) == [file] and file.read_text() == OURS

        terminal = Terminal(server, "--config", file)
        terminal.answer("Which microphone? [2]", "7\n")
        terminal.answer("Which microphone? [2]")
        terminal.answer("Use this microphone? [Y/n]")
        played = server.record()
        for question in ("Which speaker? [1]", "Did you hear a chime?", "Language"):
            terminal.answer(question)
        assert abs(played()).max() > 0.05
        terminal.answer("answers to", "Juno\n")
        terminal.answer("Your town")
        terminal.answer("Try it?", "n\n")
        for question in ("Home Assistant? [y/N]", "broker? [y/N]", "Save these?"):
            terminal.answer(question)
        assert terminal.exit_code() == 0 and "only zeros" in terminal.screen, terminal.screen
        chosen = '\n[audio]\ninput_device = "pulse:microphone"\n'
        assert file.read_text().lower() == OURS.replace("lyra", "juno").lower() + chosen

        server.start_lyra("--config", file, "--set=speaking.volume=0.6")
        server.play(spoken("Juno, what time is it?"))
        assert wait_for(lambda: read_events(server.events, "say"))[0]["text"].startswith("It's")
        assert is_dead(server)  # the system's own choice is left alone

        again = ["--yes", "--state-dir", server.folder]
        said = setup(*again).output
        assert "has taken the settings, but keeps its own --set for speaking.volume" in said
        said = setup(*again, "--config", file.with_name("other.toml")).output
        assert f"reads {file} instead" in said and "taken" not in said and "`lyra run" in said


@pytest.mark.skipif(not os.environ.get("LYRA_TEST_SETUP"), reason="set LYRA_TEST_SETUP to run it")
def test_a_script_on_pipewire_gets_the_live_microphone_and_never_the_dead_one(file):
    with two_microphones(PipeWire) as server:
        refused = Terminal(server, "--config", file, "--yes", "--input=dead")
        assert refused.exit_code() and "only zeros" in refused.screen, refused.screen
        assert file.read_text() == OURS
        script = Terminal(server, "--config", file, "--yes")
        assert script.exit_code() == 0, script.screen
        assert load_config(file).audio.input_device == "pipewire:microphone"

        def hears():
            return control.ask(server.folder, {"command": "status"})["audio"]["level_db"] > -90

        server.start_lyra("--config", file)
        wait_for(hears)
        again = Terminal(server, "--config", file, "--yes", "--set=speaking.volume=0.4")
        assert again.exit_code() == 0 and "Lyra has taken" in again.screen, again.screen
        with server.microphone_unplugged():
            wait_for(lambda: read_events(server.events, "error"))
        server.pactl("set-default-source", "dead")
        wait_for(hears)
        assert "zeros" not in str(read_events(server.events, "error"))


def test_pipewire_is_asked_itself_where_there_is_no_pactl(tmp_path, monkeypatch):
    with two_microphones(PipeWire) as server, monkeypatch.context() as patch:
        (tmp_path / "pw-dump").symlink_to(shutil.which("pw-dump"))
        patch.setenv("PIPEWIRE_RUNTIME_DIR", str(server.folder))
        patch.setenv("PATH", str(tmp_path))
        found = {node.name: node.default for node in nodes("input")}
    assert found == {"dead": True, "microphone": False}


@pytest.fixture
def setup(file, tmp_path, monkeypatch):
    """With no sound, in this process."""
    monkeypatch.setattr(models, "fetch", lambda **_: None)
    monkeypatch.delenv("SUDO_USER", raising=False)

    def run(*options, keys=None, catch_exceptions=False):
        fixed = ["setup", "--no-sound", "--config", file, "--state-dir", tmp_path / "state"]
        typed = keys and "\n".join(keys) + "\n"
        arguments = list(map(str, [*fixed, *options]))
        return CliRunner().invoke(app, arguments, typed, catch_exceptions=catch_exceptions)

    return run


def test_home_assistant_is_tried_and_its_secrets_are_kept_apart(setup, file, monkeypatch):
    def answer(request):
        is_right = request.headers["Authorization"] == f"Bearer {TOKEN}"
        return {"message": "API running."} if is_right else Reply([b""], 401)

    monkeypatch.setattr(household, "_USUAL_SATELLITE_PORT", str(free_port()))
    with StandIn(answer) as home:
        file.write_text(f'{OURS}\n[satellite]\naddress = "127.0.0.1"\n')
        keys = ["", "", "", "y", home.url, "wrong", "y", "", TOKEN, "y", "kitchen", "n"]
        assert setup("--no-service", keys=[*keys, "n"]).exit_code == 130
        assert list(file.parent.iterdir()) == [file]
        screen = setup("--no-service", keys=[*keys, "y"]).output
    config = load_config(file)
    assert config.home_assistant.token.reveal("") == TOKEN and config.mqtt.room == "kitchen"
    assert config.satellite.shared_key() and config.satellite.key.reveal("") in screen
    assert "s3cret" not in file.read_text() and file.read_text().startswith(OURS)
    secrets = set(file.parent.iterdir()) - {file}
    assert [each.stat().st_mode & 0o777 for each in secrets] == [0o600] * 2

    before = {each: each.read_bytes() for each in file.parent.iterdir()}
    assert "No setting needs to change" in setup("--no-service", keys=[""] * 5).output
    assert {each: each.read_bytes() for each in file.parent.iterdir()} == before


def test_a_wrong_answer_is_asked_for_again(setup, file):
    with dead_address() as nowhere:
        weather = [f"--set=weather.{name}_url={nowhere}" for name in ("forecast", "geocoding")]
        keys = ["klingon", "en_gb", "", 'St "Ives"', "n", "", "", ""]
        screen = setup("--no-service", *weather, keys=keys).output
    assert "'klingon'" in screen and "Correct it?" in screen
    config = load_config(file)
    assert (config.locale.language, config.weather.place) == ("en-GB", 'St "Ives"')


def test_a_script_saves_each_kind_of_setting_or_none(setup, file):
    given = ["speaking.volume=0.7", "judgement.brief=yes", "judgement.limitations=homework,news"]
    given += ["quiet.hours=10pm to 7am", "commands.feed the cat=true", "chat.api_key=env:HOME"]
    options = ["--yes", "--no-service", *(f"--set={each}" for each in given)]
    with pytest.raises(LyraError, match=r"speaking\.rate"):
        setup(*options, "--set=speaking.rate=fast")
    assert "--yes" in setup("--no-service").output and file.read_text() == OURS
    expected = load_config(file, given)
    assert setup(*options).exit_code == 0 and load_config(file) == expected
    assert tomllib.loads(file.read_text())["speaking"] == {"volume": 0.7}


def test_a_path_is_saved_whole(setup, file, monkeypatch):
    monkeypatch.chdir(file.parent.parent)
    Path("key").write_text("s3cret")
    setup("--yes", "--no-service", "--set=media.folder=settings", "--set=chat.api_key=file:key")
    monkeypatch.chdir("/")
    config = load_config(file)
    assert (config.media.folder, config.chat.api_key.reveal("")) == (str(file.parent), "s3cret")


def test_the_key_is_told_even_if_the_models_cannot_be_fetched(setup, file, monkeypatch):
    monkeypatch.setattr(models, "fetch", Mock(side_effect=LyraError("No network.")))
    given = [f"--set={each}" for each in esphome.settings(free_port())]
    result = setup("--no-service", *given, keys=[""] * 6, catch_exceptions=True)
    assert str(result.exception) == "No network." and esphome.KEY in result.output


def test_an_only_speaker_that_does_not_open_is_not_tried_for_ever(file, tmp_path, monkeypatch):
    monkeypatch.setattr(sound, "choices", lambda *_: [Choice("HDMI", "HDMI", "", True, False)])
    monkeypatch.setattr(sound, "_chime", Mock(side_effect=[LyraError("Busy.")] * 2 + [SystemExit]))
    with CliRunner().isolation("y\nn\n"), pytest.raises(LyraError, match="--no-sound"):
        sound.choose_speaker(Draft(file, (), asks=True), None, tmp_path)


def test_the_service_is_started_with_the_saved_settings(setup, file, tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    for name in ("systemctl", "loginctl"):
        (programs / name).symlink_to(Path(__file__).parents[1] / "adapters/systemd/stand_ins.sh")
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    for variable in ("STAND_INS", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert setup(keys=["", "Juno", "", "", "", "y", "n"]).exit_code == 130
    assert not unit_file.path().exists()
    assert setup("--yes", "--set=attention.name=Juno").exit_code == 0
    assert str(file) in (tmp_path / "running").read_text() and "Juno" in file.read_text()

    (tmp_path / "running").unlink()
    unit_file.write(own := unit_file.text_for(["lyra", "run", "--set", "mqtt.room=hall"], {}))
    assert "left as it is" in setup("--yes").output and unit_file.path().read_text() == own
