"""Until its last importer has moved."""

from lyra_voice.skill.plan import *  # noqa: F403
