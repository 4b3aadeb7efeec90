"""Failures that a user can put right, and the four ways in which a turn can fail."""

import traceback
from pathlib import PurePath
from typing import ClassVar


def named(error: BaseException) -> str:
    """Its type, and where it was raised. Never its arguments, which may quote what was said."""
    places = traceback.extract_tb(error.__traceback__)[-1:]
    where = "".join(f" at {PurePath(place.filename).name}:{place.lineno}" for place in places)
    return type(error).__name__ + where


class LyraError(Exception):
    """A failure whose message is one line that names the cause and the fix."""

    exit_code = 1


class ConfigError(LyraError):
    """A setting is wrong, so starting again would not help."""

    exit_code = 78  # EX_CONFIG, on which the systemd unit does not restart


class NoDeviceError(LyraError):
    """A microphone or speaker is missing or busy."""


class DialogueError(LyraError):
    """A turn could not be completed. Lyra says so aloud, and goes on."""

    phrase: ClassVar[str]


class DialoguePolicyError(DialogueError):
    """Lyra could not work out what to do with a sentence."""

    phrase = "fault.policy"


class ActionExecutionError(DialogueError):
    """A skill or a service failed, or does not exist."""

    phrase = "fault.action"


class NLGGenerationError(DialogueError):
    """The reply could not be put into words."""

    phrase = "fault.wording"


class ContextUpdateError(DialogueError):
    """The state folder could not be read or written."""

    phrase = "not_stored"
