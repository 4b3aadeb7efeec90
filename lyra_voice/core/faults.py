"""The four ways in which a turn can fail. Lyra says so aloud, and goes on."""

from typing import ClassVar

from lyra_voice.core.errors import LyraError


class DialogueError(LyraError):
    """A turn could not be completed."""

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
