"""The steps that choose and try the microphone and the speaker."""

import sys
from pathlib import Path

import typer

from lyra_voice.adapters import control
from lyra_voice.adapters.control import Message
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.audio.devices import NOUNS, Kind
from lyra_voice.cli.setup.draft import Draft
from lyra_voice.core.errors import NoDeviceError
from lyra_voice.runtime.tools.device_list import Choice, choices
from lyra_voice.runtime.tools.doctor import echo, sound
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict, attempt

_UNCHANGED = "so nothing was changed. --no-sound goes on without."
_METER_SECONDS = 4.0
_METER_WIDTH, _METER_RANGE_DB = 40, 80


def status_of(folder: Path) -> Message | None:
    try:
        return control.ask(folder, {"command": "status"})
    except control.NotRunningError:
        return None


def choose_microphone(draft: Draft, named: str | None, folder: Path) -> None:
    """One that gives only zeros is never suggested."""
    draft.heading("Microphone")
    while True:
        status = status_of(folder)
        offered = _offered(draft, "input", named, status)
        found = {}
        for number, choice in enumerate(offered, 1):
            found[choice] = attempt(lambda: _listen(draft, choice, folder, status))  # noqa: B023
            print(f"{number:>3}  {choice.label}: {_brief(found[choice])}", flush=True)
        working = [each for each in offered if found[each].verdict is not Verdict.FAULT]
        if not (working or draft.asks):
            cause = f"{found[offered[0]].detail} {found[offered[0]].fix}"
            raise NoDeviceError(f"No microphone hears anything, so nothing was changed. {cause}")
        # What is chosen already stays, if it works at all.
        ranked = sorted(working, key=lambda c: not (c.chosen or found[c].verdict is Verdict.OK))
        choice = _pick(draft, "input", offered, (ranked or offered)[0])
        if not draft.asks or _try_microphone(draft, choice, found[choice]):
            draft.set({"audio.input_device": choice.setting})
            return
        named = None


def choose_speaker(draft: Draft, named: str | None, folder: Path) -> None:
    draft.heading("Speaker")
    silent: list[Choice] = []
    while True:
        offered = _offered(draft, "output", named, status_of(folder))
        for number, choice in enumerate(offered if draft.asks else (), 1):
            print(f"{number:>3}  {choice.label}")
        untried = [each for each in offered if each not in silent]
        if not (untried or draft.asks):
            raise NoDeviceError("No speaker opens, so nothing was changed. Plug one in.")
        choice = _pick(draft, "output", offered, (untried or offered)[0])
        finding = attempt(lambda: _chime(draft, choice, folder))  # noqa: B023
        if finding.verdict is Verdict.FAULT:
            draft.report(finding)
            if draft.asks and not draft.confirm("Try again, or another?", default=True):
                raise NoDeviceError(f"No speaker was chosen, {_UNCHANGED}")
        elif draft.confirm("Did you hear a chime?", default=True):
            draft.set({"audio.output_device": choice.setting})
            return
        else:
            print("Turn it up or unmute it, and try it again. Or try another.")
        silent.append(choice)
        named = None if draft.asks else named


def check_echo(draft: Draft, folder: Path) -> None:
    draft.heading("Echo")
    question = "Lyra speaks for ten seconds, to see if you can cut in. Keep quiet for it. Try it?"
    is_wanted = draft.confirm(question, default=True)
    while is_wanted:
        finding = attempt(lambda: _echo(draft, folder))
        draft.report(finding)
        is_wanted = finding.verdict is not Verdict.OK and draft.confirm("Again?", default=False)


def _echo(draft: Draft, folder: Path) -> Finding:
    ensure_voice(draft.config.speaking.voice)
    status = status_of(folder) if draft.config.audio == draft.saved.audio else None
    return echo.played_now(draft.config, folder, status)


def _offered(draft: Draft, kind: Kind, named: str | None, status: Message | None) -> list[Choice]:
    held = status["audio"][NOUNS[kind]] if status else None
    in_use = held["name"] if held and held["index"] >= 0 else None
    setting = getattr(draft.config.audio, f"{kind}_device")
    if named is None and setting != getattr(draft.saved.audio, f"{kind}_device"):
        named = None if draft.asks else setting
    while not (offered := choices(kind, setting, named, in_use)):
        cause = f"No {NOUNS[kind]} was found"
        if not draft.confirm(f"{cause}. Plug one in. Look again?", default=draft.asks):
            raise NoDeviceError(f"{cause}, {_UNCHANGED}")
    return offered


def _pick(draft: Draft, kind: Kind, offered: list[Choice], suggested: Choice) -> Choice:
    numbered = {str(number): choice for number, choice in enumerate(offered, 1)}
    usual = str(offered.index(suggested) + 1)
    while draft.asks and len(offered) > 1:
        if choice := numbered.get(typer.prompt(f"Which {NOUNS[kind]}?", usual).strip()):
            return choice
        print(f"Give a number from 1 to {len(offered)}.")
    return suggested


def _listen(draft: Draft, choice: Choice, folder: Path, status: Message | None) -> Finding:
    if choice.held:
        return sound.microphone(draft.config, folder, status)
    return sound.listen(choice.setting)


def _brief(finding: Finding) -> str:
    """Without the device's name and rate."""
    return finding.detail.rpartition(" Hz, ")[2].rstrip(".")


def _try_microphone(draft: Draft, choice: Choice, finding: Finding) -> bool:
    if not choice.held:
        print("Say something, from where you would stand.")
        finding = attempt(lambda: sound.listen(choice.setting, _METER_SECONDS, _show_level))
        print("\r\x1b[K" * sys.stdout.isatty(), end="")
    return draft.confirm("Use this microphone?", default=draft.report(finding))


def _show_level(level_db: float) -> None:
    if sys.stdout.isatty():
        lit = round(_METER_WIDTH * min(max(1 + level_db / _METER_RANGE_DB, 0), 1))
        print(f"\r[{'#' * lit:<{_METER_WIDTH}}] {level_db:4.0f} dB", end="", flush=True)


def _chime(draft: Draft, choice: Choice, folder: Path) -> Finding:
    """A script makes no noise. A Lyra that has the speaker to itself sounds the chime."""
    if not choice.held:
        return sound.sound_speaker(choice.setting, chime=draft.asks)
    if draft.asks:
        control.ask(folder, {"command": "listen"})
    return Finding(Verdict.OK, choice.label)
