"""The settings for the household's own wording."""

from lyra_voice.core.config.section import Section


class PhraseSettings(Section):
    pass
