"""Until its last importer has moved."""

from lyra_voice.skills.memory.conversations import *  # noqa: F403
