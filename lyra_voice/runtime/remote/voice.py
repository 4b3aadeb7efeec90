"""`say` and `status`."""

import os
from dataclasses import asdict

from lyra_voice import __version__
from lyra_voice.adapters.control import Message
from lyra_voice.core.events import SayRequested
from lyra_voice.core.limits import sayable
from lyra_voice.core.mailbox import Priority
from lyra_voice.language.wording import timer_name
from lyra_voice.runtime.daemon import Daemon

_CAUTIOUS_BELOW = 0.5


def say(daemon: Daemon, message: Message) -> Message:
    wish = SayRequested(sayable(str(message.get("text", ""))))
    daemon.within_loop(lambda: daemon.conductor.mailbox.post(wish, Priority.LOW))
    return {}


def status(daemon: Daemon, _message: Message) -> Message:
    state, parts, condition = daemon.conductor.state, daemon.parts, daemon.condition
    now = state.now.elapsed
    return {
        "version": __version__,
        "pid": os.getpid(),
        "uptime_seconds": round(now, 1),
        "doing": "ringing" if state.ring else "speaking" if state.reply else "listening",
        "name": state.config.attention.name,
        "mode": state.config.attention.mode,
        "audio": {
            "microphone": asdict(parts.setup.microphone),
            "speaker": asdict(parts.setup.speaker),
            "level_db": round(daemon.level_db, 1),
            "dropouts": parts.link.dropouts,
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
            {"label": timer_name(timer), "seconds_left": round(timer.due - now, 1)}
            for timer in state.running_timers
        ],
        "affect": {name: round(level, 3) for name, level in asdict(state.affect).items()},
    }


COMMANDS = {"say": say, "status": status}
