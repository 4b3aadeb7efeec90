"""Whether the models are whole, and how fast this machine runs the recogniser."""

from collections.abc import Callable
from pathlib import Path

from lyra_voice.adapters import machine, models
from lyra_voice.adapters.control import Message
from lyra_voice.adapters.models import recognisers
from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.processes.run_isolated import run_isolated
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict

_SLOWEST_FIRST = ("pi4", "pi5", "laptop")
_SLOW_SECONDS = 2.0
_PATIENCE_SECONDS = 300
_FOR_SPEED = 'Set hearing.model = "auto", or hearing.server to a Wyoming server.'


def intact(config: Config) -> Finding:
    """`ensure_...` is asked only about what is there, which it checks without going online."""
    recogniser, voice = models.recogniser_of(config), config.speaking.voice
    embedder = load_locale(config.locale.language).embedder
    wanted: dict[str, tuple[bool, Callable[[], Path]]] = {
        recognisers.title(recogniser): (
            models.has_recogniser(recogniser),
            lambda: models.ensure_recogniser(recogniser),
        ),
        f"voice {voice}": (models.has_voice(voice), lambda: models.ensure_voice(voice)),
        embedder: (models.has_embedder(embedder), lambda: models.ensure_embedder(embedder)),
    }
    if size := config.chat.embedded:
        wanted[f"SmolLM2 {size}"] = (True, lambda: models.find_chat_model(size))
    for is_there, verify in wanted.values():
        if is_there:
            verify()
    if missing := [title for title, (is_there, _) in wanted.items() if not is_there]:
        fix = "Run `lyra models fetch`, or the first start will need the network."
        return Finding(Verdict.WARNING, f"Not downloaded yet: {', '.join(missing)}.", fix)
    return Finding(Verdict.OK, f"{', '.join(wanted)}.")


def speed(config: Config, status: Message | None) -> Finding:
    if status:  # a second recogniser would take the memory and the time that Lyra needs
        return Finding(Verdict.OK, f"Lyra runs the {status['profile']} profile.")
    if not _can_recognise(models.recogniser_of(config)):
        return Finding(Verdict.SKIPPED, "It needs the speech model.")
    try:
        suited, seconds = run_isolated("speed check", _PATIENCE_SECONDS, _measure, config)
    except TimeoutError:
        detail = f"The recogniser did not answer in {_PATIENCE_SECONDS} s."
        return Finding(Verdict.FAULT, detail, _FOR_SPEED)
    return judge_speed(config, suited, seconds)


def judge_speed(config: Config, suited: str, seconds: float) -> Finding:
    detail = (
        f"A short request takes {seconds:.2f} s to recognise on {machine.processor()}, "
        f"which suits the {suited} profile."
    )
    if seconds > _SLOW_SECONDS and not config.hearing.server:
        return Finding(Verdict.WARNING, detail, _FOR_SPEED)
    if (chosen := config.hearing.profile) in _SLOWEST_FIRST[_SLOWEST_FIRST.index(suited) + 1 :]:
        return Finding(Verdict.WARNING, detail, f'Change hearing.profile from {chosen} to "auto".')
    return Finding(Verdict.OK, detail)


def _measure(config: Config) -> tuple[str, float]:
    from lyra_voice.runtime.processes.model_workers import RecognitionOptions
    from lyra_voice.runtime.recognition.profiles import profiled

    options = RecognitionOptions.of(config)
    unforced = config.hearing.model_copy(update={"profile": "auto"})
    seconds = options.pass_seconds(options.load()[0])
    return profiled(unforced, seconds).profile, seconds


def _can_recognise(name: str) -> bool:
    try:
        return models.has_recogniser(name) and bool(models.ensure_recogniser(name))
    except LyraError:
        return False
