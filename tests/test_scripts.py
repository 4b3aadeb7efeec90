"""scripts/run and scripts/test, on a pretend machine whose commands only record their calls."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent.parent / "scripts"
REAL_TOOLS = ["bash", "cat", "cksum", "cp", "dirname", "env", "mkdir", "readlink"]
PYTHON = """
case "$1 $2 $3" in
"-m venv "*) mkdir -p "$4/bin"; cp "$0" "$4/bin/python" ;;
"-m pip install") cat >/dev/null; echo noise; [[ -z $OFFLINE ]] && cp "$HOME/lyra" .venv/bin/ ;;
esac
"""


class Machine:
    def __init__(self, home):
        self.home = home
        self.bin = home / "bin"
        self.checkout = home / "my lyra"
        self.bin.mkdir()
        shutil.copytree(SCRIPTS, self.checkout / "scripts")
        (self.checkout / "pyproject.toml").write_text("one")
        for tool in REAL_TOOLS:
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.fake("python3", PYTHON)
        self.fake("id", "echo 0")
        self.fake("ldconfig", "echo libportaudio.so.2")
        self.fake("lyra", '[[ $1 != run ]] || { pwd; printf "<%s>" "$@"; cat; }').rename(
            home / "lyra"
        )

    def fake(self, name, body=""):
        path = self.bin / name
        path.write_text(f'#!/usr/bin/env bash\necho "{name} $*" >>"$HOME/calls"\n{body}\n')
        path.chmod(0o755)
        return path

    def run(self, script, *arguments, **variables):
        (self.home / "calls").write_text("")
        home = str(self.home)
        return subprocess.run(
            [self.checkout / "scripts" / script, *arguments],
            env={"PATH": str(self.bin), "HOME": home, "XDG_RUNTIME_DIR": home, **variables},
            cwd=self.home,
            input="sound",
            capture_output=True,
            text=True,
        )

    def calls(self, words):
        return [call for call in (self.home / "calls").read_text().splitlines() if words in call]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())


def test_run_sets_up_and_hands_lyra_the_folder_options_and_pipes_untouched(machine):
    run = machine.run("run", "--config", "my config.toml")
    assert run.returncode == 0, run.stderr
    assert run.stdout == f"{machine.home}\n<run><--or-demo><--config><my config.toml>sound"


def test_it_installs_again_only_when_pyproject_changes_or_the_checkout_moves(machine):
    machine.run("run")
    again = machine.run("run", OFFLINE="1")
    assert (again.returncode, again.stderr, machine.calls("pip")) == (0, "", [])

    (machine.checkout / "pyproject.toml").write_text("two")
    machine.run("run")
    assert machine.calls("pip install")
    assert not machine.calls("-m venv")

    machine.checkout = machine.checkout.rename(machine.home / "moved")
    machine.run("run")
    assert machine.calls("pip install")


def test_a_failed_install_is_explained_and_tried_again(machine):
    failed = machine.run("run", OFFLINE="1")
    assert failed.returncode == 1
    assert "check the network" in failed.stderr
    assert machine.run("run").returncode == 0


def test_an_old_python_is_refused_and_a_newer_one_is_found(machine):
    machine.fake("python3", "exit 1")
    refused = machine.run("run")
    assert refused.returncode == 1
    assert refused.stderr.count("\n") == 1
    assert "Python 3.11 or newer" in refused.stderr
    machine.fake("python3.12", PYTHON)
    assert machine.run("run").returncode == 0


@pytest.mark.parametrize(("user", "uses_sudo"), [(0, False), (1000, True)])
def test_apt_installs_only_what_is_missing_with_sudo_unless_root(machine, user, uses_sudo):
    machine.fake("id", f"echo {user}")
    machine.fake("sudo", '"$@"')
    machine.fake("apt-get")
    machine.run("run")
    assert machine.calls("apt-get") == []

    machine.fake("ldconfig")
    assert "libportaudio2" in machine.run("run").stderr
    assert machine.calls("install -y")[-1].endswith("--no-remove libportaudio2")
    assert bool(machine.calls("sudo")) == uses_sudo


@pytest.mark.parametrize(
    ("manager", "advice"),
    [
        ("apt-get", "as root, run: apt-get install libportaudio2"),
        ("dnf", "sudo dnf install portaudio"),
        ("pacman", "sudo pacman -S portaudio"),
        ("brew", "brew install portaudio"),
        ("other", "equivalent of: libportaudio2"),
    ],
)
def test_where_it_cannot_install_it_names_the_packages_and_goes_on(machine, manager, advice):
    machine.fake("id", "echo 1000")
    machine.fake("ldconfig")
    machine.fake(manager)
    run = machine.run("run")
    assert advice in run.stderr
    assert machine.calls(manager) == []
    assert machine.calls("lyra run")


def test_test_adds_the_dev_extra_and_fetches_models_before_pytest(machine):
    machine.run("run")
    run = machine.run("test", "-k", "timer")
    assert run.returncode == 0, run.stderr
    assert machine.calls("--editable .[dev]")
    assert machine.calls("")[-4:] == [
        "lyra models fetch --demo --set chat.embedded=135M",
        "lyra models fetch --set hearing.model=base",
        "python3 -m compileall -q lyra_voice lab",
        "python3 -m pytest --numprocesses=auto --maxprocesses=4 -k timer",
    ]


def test_in_ci_missing_packages_stop_the_tests(machine):
    run = machine.run("test", CI="true")
    assert run.returncode == 1
    assert "pulseaudio pulseaudio-utils systemd" in run.stderr
    assert machine.calls("-m pytest") == []
