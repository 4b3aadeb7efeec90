"""The settings for conversations, the history and alarms."""

from pydantic import Field

from lyra_voice.config.section import Section


class Conversation(Section):
    timeout_seconds: float = Field(default=300.0, ge=10, le=86_400)


class History(Section):
    days: float = Field(default=30.0, ge=0, le=3650)


class Alarms(Section):
    snooze_minutes: int = Field(default=9, ge=1, le=120)


class DialogueSettings(Section):
    conversation: Conversation = Conversation()
    history: History = History()
    alarms: Alarms = Alarms()
