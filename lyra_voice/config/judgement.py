"""The settings for judgement."""

from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from lyra_voice.config.section import Section


def _phrases(value: object) -> object:
    """`--set` gives one text, which may be written like a TOML list."""
    if isinstance(value, list | tuple):
        return value
    if not isinstance(value, str):
        raise ValueError('give a list of phrases, such as ["homework"]')
    return [phrase for part in value.split(",") if (phrase := part.strip(" []\"'"))]


class Persona(Section):
    brief: bool = False
    learning_rate: float = Field(default=0.1, ge=0, le=0.5)
    limitations: Annotated[tuple[str, ...], BeforeValidator(_phrases)] = Field(
        default=(), max_length=200
    )

    @field_validator("limitations")
    @classmethod
    def _can_be_said(cls, phrases: tuple[str, ...]) -> tuple[str, ...]:
        if not all(any(map(str.isalnum, phrase)) and len(phrase) <= 100 for phrase in phrases):
            raise ValueError('give short phrases that can be said, such as ["homework"]')
        return phrases


class JudgementSettings(Section):
    judgement: Persona = Persona()
