"""The settings for the language loop."""

from pydantic import Field

from lyra_voice.config.section import Section


class Learning(Section):
    from_turns: bool = True
    idle_seconds: float = Field(default=120, ge=1, le=86_400)


class LearningSettings(Section):
    learning: Learning = Learning()
