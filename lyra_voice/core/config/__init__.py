"""The settings and their limits. `configs/default.toml` explains each one."""

from lyra_voice.core.config.dialogue import DialogueSettings
from lyra_voice.core.config.judgement import JudgementSettings
from lyra_voice.core.config.learning import LearningSettings
from lyra_voice.core.config.locale import LocaleSettings
from lyra_voice.core.config.notices import NoticeSettings
from lyra_voice.core.config.phrases import PhraseSettings
from lyra_voice.core.config.services import ServiceSettings
from lyra_voice.core.config.voice import VoiceSettings


class Config(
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
