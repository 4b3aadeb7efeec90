"""Until its last importer has moved."""

from lyra_voice.skills.timers.choosing import *  # noqa: F403
