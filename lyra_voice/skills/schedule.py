"""Until its last importer has moved."""

from lyra_voice.skill.schedule import *  # noqa: F403
