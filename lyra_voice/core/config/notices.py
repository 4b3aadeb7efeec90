"""The settings for notices and other rooms."""

from lyra_voice.core.config.section import Section


class NoticeSettings(Section):
    pass
