"""The user's systemd and login settings, through `systemctl`, `loginctl` and `journalctl`."""

import grp
import os
import pwd
import re
import shlex
import subprocess
from pathlib import Path

from lyra_voice.adapters.machine import process_stat
from lyra_voice.adapters.systemd.unit_file import NAME
from lyra_voice.core.errors import LyraError

_ANSWER_SECONDS = 30
_START_SECONDS = 300
_PRIORITY_NEEDED = 11  # the highest that the audio process asks for
_PROCESSES = Path("/proc")
_PARENT, _REAL_TIME_PRIORITY = 1, 37  # among the fields after the name, in proc_pid_stat(5)
_SOUND_CARDS = Path("/dev/snd")


class ManagerError(LyraError):
    def __init__(self, command: tuple[str, ...], reason: str) -> None:
        super().__init__(
            f"`{shlex.join(command)}` failed: {reason.rstrip('.')}. Put that right, and try again."
        )


def user() -> str:
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())


def is_running() -> bool:
    return _answer("systemctl", "--user", "show", "--property=Version") is not None


def systemctl(*arguments: str) -> None:
    _run("systemctl", "--user", *arguments, seconds=_START_SECONDS)


def properties(*names: str) -> dict[str, str]:
    """Those of Lyra's unit. One that this systemd does not know is empty."""
    lines = _run("systemctl", "--user", "show", NAME, f"--property={','.join(names)}").splitlines()
    return dict.fromkeys(names, "") | dict(line.partition("=")[::2] for line in lines)


def lingers() -> bool:
    return _answer("loginctl", "show-user", user(), "--property=Linger", "--value") == "yes"


def ask_to_linger() -> bool:
    return _answer("loginctl", "--no-ask-password", "enable-linger", user()) is not None


def lacks_audio_group() -> bool:
    """Without it, sound cards are open only to whoever is logged in at the machine itself."""
    try:
        group = grp.getgrnam("audio")
    except KeyError:
        return False
    member = user() in group.gr_mem or group.gr_gid in (os.getgid(), *os.getgroups())
    return _SOUND_CARDS.exists() and os.getuid() != 0 and not member


def allows_real_time() -> bool:
    """Without rtkit. A unit cannot exceed its manager's limit; with none, go by this login's."""
    if os.getuid() == 0:
        return True
    manager = f"user@{os.getuid()}.service"
    pid = _answer("systemctl", "show", manager, "--property=MainPID", "--value")
    try:
        limits = (_PROCESSES / (pid if pid and pid != "0" else "self") / "limits").read_text()
    except OSError:
        return False
    hard = re.search(r"^Max realtime priority +\S+ +(\S+)", limits, re.MULTILINE)
    return hard is not None and (hard[1] == "unlimited" or int(hard[1]) >= _PRIORITY_NEEDED)


def runs_in_real_time(daemon: str) -> bool:
    """Whether a child of that process has real-time priority now, by whichever route."""
    running = filter(None, map(process_stat, _PROCESSES.glob("[0-9]*")))
    return any(each[_PARENT] == daemon and each[_REAL_TIME_PRIORITY] != "0" for each in running)


def real_time_fix() -> str:
    """Shell commands that raise the limit, for the service and for terminals."""
    folder = f"/etc/systemd/system/user@{os.getuid()}.service.d"
    limit = shlex.quote(f"{user()} - rtprio 95")
    return (
        f"sudo mkdir -p {folder}\n"
        f"printf '[Service]\\nLimitRTPRIO=95\\n' | sudo tee {folder}/realtime.conf\n"
        f"echo {limit} | sudo tee /etc/security/limits.d/lyra.conf\n"
        "sudo reboot"
    )


def show_log(lines: int, *, follow: bool) -> int:
    """Returns journalctl's exit status."""
    # Not `--user --unit`, which finds nothing where the journal is kept only in memory.
    command = ["journalctl", f"--user-unit={NAME}", f"--lines={lines}", "--no-pager"]
    try:
        return subprocess.run(command + ["--follow"] * follow).returncode
    except OSError as error:
        raise LyraError(
            f"Cannot run journalctl: {error.strerror}. Without systemd, `lyra run` prints its log."
        ) from None


def _answer(*command: str) -> str | None:
    try:
        return _run(*command)
    except ManagerError:
        return None


def _run(*command: str, seconds: float = _ANSWER_SECONDS) -> str:
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=seconds,
        )
    except OSError as error:
        raise ManagerError(command, str(error.strerror)) from None
    except subprocess.TimeoutExpired:
        raise ManagerError(command, f"no answer in {seconds:g} seconds") from None
    if result.returncode:
        raise ManagerError(command, " ".join(result.stderr.split()) or "it gave no reason")
    return result.stdout.strip()
