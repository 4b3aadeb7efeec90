"""The household's language and country."""

import re

from pydantic import field_validator

from lyra_voice.config.section import Section

_LANGUAGES = ("en",)


class LocaleSection(Section):
    language: str = "en"

    @field_validator("language")
    @classmethod
    def _is_known(cls, tag: str) -> str:
        found = re.fullmatch(r"([a-z]{2})(?:[-_]([a-z]{2}))?", tag.lower())
        if not found or found[1] not in _LANGUAGES:
            raise ValueError(f"give {', '.join(_LANGUAGES)}, or that and a region, as in en-GB")
        return f"{found[1]}-{found[2].upper()}" if found[2] else found[1]

    @property
    def code(self) -> str:
        """Without the region."""
        return self.language.partition("-")[0]

    @property
    def region(self) -> str | None:
        return self.language.partition("-")[2] or None


class LocaleSettings(Section):
    locale: LocaleSection = LocaleSection()
