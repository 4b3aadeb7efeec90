"""The settings for outside services."""

from lyra_voice.core.config.section import Section


class ServiceSettings(Section):
    pass
