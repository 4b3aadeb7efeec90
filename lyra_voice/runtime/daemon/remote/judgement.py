"""`why` and `reset-judgement`."""

from lyra_voice.adapters.control import Message
from lyra_voice.core.events import JudgementReset
from lyra_voice.mind.judgement import reflection
from lyra_voice.runtime.daemon.loop import Daemon


def why(daemon: Daemon, _message: Message) -> Message:
    return daemon.within_loop(lambda: reflection.account(daemon.conductor.state))


def reset(daemon: Daemon, _message: Message) -> Message:
    def at_once() -> None:
        daemon.conductor.mailbox.post(JudgementReset())
        daemon.conductor.think()

    daemon.within_loop(at_once)
    return {}


def summary(daemon: Daemon) -> Message:
    return {"affect": reflection.mood(daemon.conductor.state)}


COMMANDS = {"why": why, "reset-judgement": reset}
