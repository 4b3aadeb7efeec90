"""The settings for the household's own wording."""

from pydantic import Field, field_validator

from lyra_voice.config.section import Section

_LONGEST = 200  # characters


class PhraseSettings(Section):
    phrases: dict[str, str] = Field(default_factory=dict)
    """A phrase of the household's, and the sentence that it stands for."""

    @field_validator("phrases")
    @classmethod
    def _are_words(cls, phrases: dict[str, str]) -> dict[str, str]:
        for text in (*phrases, *phrases.values()):
            if len(text) > _LONGEST or not any(map(str.isalnum, text)):
                raise ValueError(f"{text[:40]!r} must be words, of at most {_LONGEST} characters")
        return phrases
