"""The examples in docs/notices.md."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from lab.processes import LYRA, PATIENCE
from lab.rooms import PASSWORD, USER, Mosquitto, TextRoom, until
from lab.servers import free_port, installed
from lyra_voice.adapters import control
from lyra_voice.runtime.daemon.remote.notices import COMMANDS

ROOT = Path(__file__).parents[3]
TOKEN = "only-for-this-test"


def examples(language):
    manual = (ROOT / "docs" / "notices.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", manual, re.DOTALL)


def run(command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert result.returncode == 0, result.stderr
    return result


def test_the_commands_for_cron_and_systemd_are_spoken(tmp_path):
    (tmp_path / ".local" / "bin").mkdir(parents=True)
    (tmp_path / ".local" / "bin" / "lyra").symlink_to(LYRA)
    folder = tmp_path / ".local" / "state" / "lyra"
    bare = {"HOME": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    unit = examples("ini")[0].replace("%h", str(tmp_path)).replace("%i", "backup")
    with (
        TextRoom(folder, [], speed=10) as room,
        control.serving(folder, lambda ask: COMMANDS[ask["command"]](room, ask)),
    ):
        run(["/bin/sh", "-c", examples("crontab")[0].split(maxsplit=5)[5]], env=bare)
        path = {"PATH": re.search("PATH=(.*)", unit)[1]}
        run(shlex.split(re.search("ExecStart=(.*)", unit)[1]), env=bare | path)
        until(lambda: room.said == "The bins go out tonight The job backup has failed")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    (tmp_path / "lyra-failure@.service").write_text(examples("ini")[0])
    job = "[Unit]\nOnFailure=lyra-failure@%N.service\n[Service]\nExecStart=/bin/false\n"
    (tmp_path / "backup.service").write_text(job)
    units = [tmp_path / "backup.service", tmp_path / "lyra-failure@backup.service"]
    assert str(tmp_path) not in run(["systemd-analyze", "verify", *units]).stderr


def test_a_real_home_assistant_finds_lyra_mutes_it_and_sends_notices(tmp_path):
    python, port = installed("LYRA_TEST_HOME_ASSISTANT") / "bin" / "python", free_port()
    (tmp_path / "configuration.yaml").write_text(
        "".join(examples("yaml")).replace("8765", f"{port}")
    )
    (tmp_path / "secrets.yaml").write_text(f"lyra_token: Bearer {TOKEN}")
    http = [f"notices.http_port={port}", f"notices.http_token={TOKEN}"]
    with (
        Mosquitto(tmp_path / "broker") as broker,
        TextRoom(tmp_path / "kitchen", [*broker.settings("kitchen"), *http], speed=5) as kitchen,
    ):
        entry = {"broker": "127.0.0.1", "port": broker.port, "username": USER, "password": PASSWORD}
        script = ROOT / "tests" / "support" / "home_assistant_mqtt.py"
        found = run([python, "-P", script, tmp_path, str(free_port()), json.dumps(entry)])
        assert json.loads(found.stdout) == [
            "sensor.lyra_kitchen_state",
            "sensor.lyra_kitchen_waiting",
            "switch.lyra_kitchen_mute",
        ]
        until(lambda: "The washing is done" in kitchen.said and 'Say "cheese"' in kitchen.said)
