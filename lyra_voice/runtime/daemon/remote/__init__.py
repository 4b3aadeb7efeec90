"""What the daemon answers to other commands, in a thread beside its loop.

Each module here names its `COMMANDS`. One with a `summary` adds that to `status`.
"""

import importlib
import pkgutil

from lyra_voice.adapters.control import Message
from lyra_voice.core.errors import LyraError
from lyra_voice.runtime.daemon.loop import Daemon

_MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.iter_modules(__path__, f"{__name__}.")
]
_COMMANDS = {name: command for module in _MODULES for name, command in module.COMMANDS.items()}


def answer(daemon: Daemon, message: Message) -> Message:
    name = str(message.get("command"))
    if name not in _COMMANDS:
        raise LyraError("The running Lyra does not know that command. Restart it after an upgrade.")
    reply: Message = _COMMANDS[name](daemon, message)
    for module in _MODULES if name == "status" else ():
        reply |= module.summary(daemon) if hasattr(module, "summary") else {}
    return reply
