"""The settings and their limits. `configs/default.toml` explains each one."""

from lyra_voice.config.dialogue import DialogueSettings
from lyra_voice.config.judgement import JudgementSettings
from lyra_voice.config.learning import LearningSettings
from lyra_voice.config.locale import LocaleSettings
from lyra_voice.config.media import MediaSettings
from lyra_voice.config.notices import NoticeSettings
from lyra_voice.config.phrases import PhraseSettings
from lyra_voice.config.services import ServiceSettings
from lyra_voice.config.voice import VoiceSettings


class Config(
    MediaSettings,
    LocaleSettings,
    LearningSettings,
    NoticeSettings,
    JudgementSettings,
    ServiceSettings,
    PhraseSettings,
    DialogueSettings,
    VoiceSettings,
):
    """Every setting, checked. `Config()` holds the defaults."""
