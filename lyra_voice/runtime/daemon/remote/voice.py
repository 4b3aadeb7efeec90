"""`say`, `listen`, `mute`, `reload` and `status`."""

import os
from dataclasses import asdict

from lyra_voice import __version__
from lyra_voice.adapters.control import Message
from lyra_voice.audio.devices import Device
from lyra_voice.core.errors import LyraError
from lyra_voice.core.events import Event, MuteSwitched, SayRequested, Summoned
from lyra_voice.core.limits import sayable
from lyra_voice.core.mailbox import Priority
from lyra_voice.language.wording import timer_name
from lyra_voice.runtime.daemon.loop import Daemon

_CAUTIOUS_BELOW = 0.5
_LONGEST_MUTE = 30 * 86_400
_RELOAD_SECONDS = 30
_NO_DEVICE = Device(index=-1, name="none", rate=0, channels=0)


def say(daemon: Daemon, message: Message) -> Message:
    return _tell(daemon, SayRequested(sayable(str(message.get("text", "")))))


def listen(daemon: Daemon, _message: Message) -> Message:
    return _tell(daemon, Summoned())


def mute(daemon: Daemon, message: Message) -> Message:
    match message.get("seconds"):
        case None:
            return _tell(daemon, MuteSwitched(on=True))
        case int(seconds) | float(seconds) if 1 <= seconds <= _LONGEST_MUTE:
            return _tell(daemon, MuteSwitched(on=True, seconds=seconds))
    raise LyraError("A timed mute lasts from 1 second to 30 days. Correct --for, or leave it out.")


def unmute(daemon: Daemon, _message: Message) -> Message:
    return _tell(daemon, MuteSwitched(on=False))


def reload(daemon: Daemon, _message: Message) -> Message:
    try:
        daemon.ask_to_reload().result(_RELOAD_SECONDS)
    except TimeoutError:
        return {"done": False}
    return {"done": True}


def _tell(daemon: Daemon, event: Event) -> Message:
    def deliver() -> None:
        daemon.conductor.mailbox.post(event, Priority.LOW)
        daemon.conductor.think()

    daemon.within_loop(deliver)
    return {}


def status(daemon: Daemon, _message: Message) -> Message:
    state, sound = daemon.conductor.state, daemon.parts.sound
    now, condition = state.now.elapsed, sound.condition
    at_rest = "muted" if state.muted else "listening" if daemon.watchdog.all_well else "recovering"
    return {
        "version": __version__,
        "pid": os.getpid(),
        "config": {"file": str(daemon.config_file), "overridden": daemon.overridden},
        "uptime_seconds": round(now, 1),
        "doing": "ringing"
        if state.timekeeping.ring
        else "speaking"
        if state.floor.reply
        else at_rest,
        "muted": state.muted,
        "problems": daemon.problems,
        "profile": daemon.ear.settings.profile,
        "speculation": {
            "recognition": asdict(daemon.ear.listener.early_passes),
            "speech": asdict(daemon.speaker.openings),
        },
        "name": state.config.attention.name,
        "mode": state.config.attention.mode,
        "audio": {
            "microphone": asdict(sound.setup.microphone or _NO_DEVICE),
            "speaker": asdict(sound.setup.speaker or _NO_DEVICE),
            "level_db": round(daemon.level_db, 1),
            "dropouts": sound.link.dropouts,
            "realtime_priority": condition.realtime_priority,
        },
        "reflex": {
            "cautious": condition.trust < _CAUTIOUS_BELOW,
            "trust": round(condition.trust, 2),
            "wary": state.wary,
            "echo_removed_db": round(condition.echo_removed_db, 1),
            "echo_delay_ms": round(condition.echo_delay_ms, 1),
        },
        "timers": [
            {"label": timer_name(timer, state.locale), "seconds_left": round(timer.due - now, 1)}
            for timer in state.running_timers
        ],
        "affect": {name: round(level, 3) for name, level in asdict(state.affect).items()},
    }


COMMANDS = {
    "say": say,
    "listen": listen,
    "mute": mute,
    "unmute": unmute,
    "reload": reload,
    "status": status,
}
