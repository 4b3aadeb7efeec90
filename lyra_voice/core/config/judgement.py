"""The settings for judgement."""

from lyra_voice.core.config.section import Section


class JudgementSettings(Section):
    pass
