"""The settings for the history and the skills that keep things."""

from lyra_voice.core.config.section import Section


class DialogueSettings(Section):
    pass
