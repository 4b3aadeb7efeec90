"""Runs the checks in order, each whatever became of the others."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from lyra_voice import __version__
from lyra_voice.adapters import control
from lyra_voice.config import Config
from lyra_voice.config.loading import load_config
from lyra_voice.files.paths import default_config_file
from lyra_voice.runtime.tools.doctor import echo, installation, models, services, sound
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict, attempt, explained

_NO_SETTINGS = Finding(Verdict.SKIPPED, "It depends on the settings.")


class Examination:
    def __init__(
        self, file: Path | None, overrides: Sequence[str], folder: Path, *, play: bool = False
    ) -> None:
        self._play = play
        self._file, self._overrides, self._folder = file, overrides, folder
        self._config: Config | None = None
        self._status: control.Message | None = None

    def findings(self) -> Iterator[tuple[str, Finding]]:
        for name, check in self._checks():
            yield name, attempt(check)

    def _checks(self) -> Iterator[tuple[str, Callable[[], Finding]]]:
        """Lazy, as the later ones use what the earlier ones found."""
        yield "libraries", installation.libraries
        yield "config", self._read_settings
        yield "state", partial(installation.state_folder, self._folder)
        yield "daemon", self._ask_daemon
        config, status = self._config, self._status
        if config is None:
            for name in ("models", "speaker", "microphone", "priority", "speed", "services"):
                yield name, lambda: _NO_SETTINGS
            yield "echo", partial(echo.as_last_heard, self._folder, status)
            return
        yield "models", partial(models.intact, config)
        yield "speaker", partial(sound.speaker, config, status)
        yield "microphone", partial(sound.microphone, config, self._folder, status)
        if self._play:
            yield "echo", partial(echo.played_now, config, self._folder, status)
        else:
            yield "echo", partial(echo.as_last_heard, self._folder, status)
        yield "priority", partial(sound.priority, config, status)
        yield "speed", partial(models.speed, config, status)
        yield from services.checks(config, status)

    def _read_settings(self) -> Finding:
        self._config = load_config(self._file, self._overrides)
        return installation.settings(
            (self._file or default_config_file()).expanduser(), self._config
        )

    def _ask_daemon(self) -> Finding:
        try:
            status = control.ask(self._folder, {"command": "status"})
        except control.NotRunningError:
            return Finding(Verdict.SKIPPED, "Lyra is not running on this state folder.")
        self._status = status
        if status["version"] != __version__:
            detail = f"Lyra {status['version']} is running, but {__version__} is installed."
            return Finding(Verdict.WARNING, detail, "Restart Lyra.")
        if status.get("problems"):  # a daemon from before an upgrade may not list them
            return explained(status["problems"][0])
        return Finding(Verdict.OK, "Lyra is {doing}, as process {pid}.".format(**status))
