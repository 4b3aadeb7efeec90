"""Until its last importer has moved."""

from lyra_voice.skills.lists.items import *  # noqa: F403
