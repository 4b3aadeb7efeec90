"""How well this speaker and microphone let a person cut in, and what to move if they don't."""

import contextlib
import time
from pathlib import Path
from typing import TYPE_CHECKING

from lyra_voice.adapters import control, models
from lyra_voice.adapters.control import Message
from lyra_voice.adapters.store.database import FILE, Database
from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.core.meaning import Act
from lyra_voice.language.wording import word
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.processes.run_isolated import run_isolated
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict
from lyra_voice.skills import BUILT_IN

if TYPE_CHECKING:
    from lyra_voice.audio.echo_measurement import EchoMeasurement

_LATEST_ECHO_MS = 300
_BLARING_DB = -14.0  # speech at this mean level has its peaks cut off
_LEAST_TRUST = 0.5
_PATIENCE_SECONDS, _POLL_SECONDS = 90, 0.5
_TRY_IT = "Run `lyra doctor --play` in a quiet room."


def as_last_heard(folder: Path, status: Message | None) -> Finding:
    reflex = status["reflex"] if status else {}
    if reflex.get("trust") or reflex.get("echo_delay_ms"):
        return judge(_reported(reflex))
    if (delay_ms := _remembered_delay_ms(folder)) is None:
        return Finding(Verdict.SKIPPED, "Lyra has not heard its own voice yet.", _TRY_IT)
    detail = f"When it was last measured, it came {delay_ms:.0f} ms late."
    return _too_late(detail) if delay_ms > _LATEST_ECHO_MS else Finding(Verdict.OK, detail)


def played_now(config: Config, folder: Path, status: Message | None) -> Finding:
    """A running Lyra says the sentences itself, since it may have the devices to itself."""
    text = word([Act("sound_check")], load_locale(config.locale.language), BUILT_IN)
    if status and status["muted"]:
        return Finding(Verdict.SKIPPED, "Lyra is muted, so it hears nothing.", "Run `lyra unmute`.")
    if status:
        return judge(_said_by_the_daemon(folder, text))
    if not models.has_voice(config.speaking.voice):
        return Finding(Verdict.SKIPPED, "It needs the voice.", "Run `lyra models fetch`.")
    try:
        return judge(run_isolated("echo check", _PATIENCE_SECONDS, _measure, config, text))
    except TimeoutError:
        fix = "Plug it in again, or restart the sound server."
        return Finding(Verdict.FAULT, "The speaker does not play.", fix)


def judge(heard: "EchoMeasurement") -> Finding:
    if not heard.delay_ms and heard.trust >= _LEAST_TRUST and not heard.ducks:
        detail = "None reaches the microphone, as with headphones or a device that cancels it."
        return Finding(Verdict.OK, detail)
    detail = f"{heard.removed_db:z.0f} dB removed, {heard.delay_ms:.0f} ms late."
    if not heard.delay_ms:
        detail = "No echo could be told from the room's noise, or it comes far too late."
    if heard.delay_ms > _LATEST_ECHO_MS:
        return _too_late(detail)
    if heard.echo_db is not None and heard.echo_db > _BLARING_DB:
        fix = "Move the microphone away from the speaker, or turn one of them down."
        return Finding(Verdict.WARNING, f"{detail} It overloads the microphone.", fix)
    if heard.ducks > 1:
        fix = (
            "If nobody spoke, stand the speaker on something soft, off the microphone's table or "
            "shelf, and turn it down until nothing buzzes."
        )
        return Finding(
            Verdict.WARNING, f"{detail} Lyra lowered its voice {heard.ducks} times.", fix
        )
    if heard.trust < _LEAST_TRUST:
        fix = (
            "Move the microphone nearer to people than to the speaker, and away from fans. Turn "
            "off the system's own noise and gain control, and use a wired speaker."
        )
        return Finding(Verdict.WARNING, f"{detail} Only a loud voice can interrupt.", fix)
    return Finding(Verdict.OK, detail)


def _too_late(detail: str) -> Finding:
    fix = f"Use a wired speaker: Lyra is built for an echo within {_LATEST_ECHO_MS} ms."
    return Finding(Verdict.WARNING, detail, fix)


def _reported(reflex: Message) -> "EchoMeasurement":
    from lyra_voice.audio.echo_measurement import EchoMeasurement

    return EchoMeasurement(reflex["echo_removed_db"], reflex["echo_delay_ms"], reflex["trust"])


def _said_by_the_daemon(folder: Path, text: str) -> "EchoMeasurement":
    control.ask(folder, {"command": "say", "text": text})
    for _ in range(int(_PATIENCE_SECONDS / _POLL_SECONDS)):
        time.sleep(_POLL_SECONDS)
        if (status := control.ask(folder, {"command": "status"}))["doing"] != "speaking":
            break
    return _reported(status["reflex"])


def _measure(config: Config, text: str) -> "EchoMeasurement":
    from lyra_voice.audio.echo_measurement import measure_echo
    from lyra_voice.core.sound import RATE
    from lyra_voice.speaking.clip import Order
    from lyra_voice.speaking.synthesiser import Synthesiser

    locale = load_locale(config.locale.language)
    voice = Synthesiser(models.ensure_voice(config.speaking.voice), RATE, locale=locale)
    reply = voice.synthesise(Order(text, 1.0)).samples
    return measure_echo(reply * config.speaking.volume, config.audio)


def _remembered_delay_ms(folder: Path) -> float | None:
    from lyra_voice.audio.path_memory import decode
    from lyra_voice.core.sound import RATE
    from lyra_voice.runtime.daemon.loop import ECHO_MEMORY

    memory = None
    with contextlib.suppress(LyraError, OSError):  # the state folder's own check tells of that
        if (folder / FILE).exists():
            with contextlib.closing(Database(folder, only_reading=True)) as database:
                memory = database.recall(ECHO_MEMORY)
    response = decode(memory or b"")
    return None if response is None else int(abs(response).argmax()) * 1000 / RATE
