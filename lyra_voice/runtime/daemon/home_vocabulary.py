"""Keeps Home Assistant's names at hand for recognition, and never makes the loop wait for them."""

import hashlib
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from lyra_voice.config import Config
from lyra_voice.config.services import HomeAssistant
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.errors import named
from lyra_voice.core.reports import Failed
from lyra_voice.runtime.background import Background
from lyra_voice.runtime.conductor import Conductor

REFRESH_SECONDS = 900.0
RETRY_SECONDS = 60.0  # after a power cut, Lyra is up before Home Assistant
_PATIENCE_SECONDS = 60.0
_REFUSED = "home_assistant_refused"
_MOST_NAMES, _MOST_WORDS, _MOST_LETTERS = 300, 4, 60


class _Fetched(NamedTuple):
    settings: HomeAssistant
    names: tuple[str, ...] | None = None
    trouble: str = ""
    refused: bytes = b""
    """A digest of the address and the token."""


class HomeVocabulary:
    def __init__(self, conductor: Conductor) -> None:
        self.names: tuple[str, ...] = ()
        self._conductor = conductor
        self._settings = conductor.state.config.home_assistant
        # Stored, or each start with a revoked token would be one more step toward a ban.
        self._refused = conductor.database.recall(_REFUSED) or b""
        self._fetch = Background[_Fetched]()
        self._due, self._retry, self._trouble = 0.0, RETRY_SECONDS, ""

    @property
    def busy(self) -> bool:
        return self._fetch.busy

    def reconfigure(self, config: Config) -> None:
        if config.home_assistant != self._settings:
            self._settings, self.names = config.home_assistant, ()
        self._due, self._retry, self._trouble = 0.0, RETRY_SECONDS, ""

    def advance(self, now: float) -> None:
        if fetched := self._fetch.take():
            self._take(fetched.result(), now)
        if self._settings.url and now >= self._due and not self.busy:
            self._due = now + REFRESH_SECONDS
            settings, refused = self._settings, self._refused
            self._fetch.begin(lambda: _fetch(settings, refused))

    def _take(self, fetched: _Fetched, now: float) -> None:
        conductor = self._conductor
        if fetched.refused not in self._refused:
            self._refused += fetched.refused
            conductor.attempt(lambda: conductor.database.remember(_REFUSED, self._refused))
        if fetched.settings != self._settings:
            return
        if fetched.names is None:
            self._due = min(self._due, now + self._retry)
            self._retry = min(2 * self._retry, REFRESH_SECONDS)
        else:
            self.names, self._retry = fetched.names, RETRY_SECONDS
        if fetched.trouble not in ("", self._trouble):
            conductor.report(Failed(f"Cannot read Home Assistant's names: {fetched.trouble}"))
        self._trouble = fetched.trouble


def _fetch(settings: HomeAssistant, refused: bytes) -> _Fetched:
    digest = b""
    try:
        # Only a household with Home Assistant spends memory on these.
        from lyra_voice.adapters.home_names import exposed_names
        from lyra_voice.adapters.http.client import token_of
        from lyra_voice.adapters.services.home import base_of

        url, token = base_of(settings.url), token_of(settings.token, "home_assistant.token")
        if not token:
            return _Fetched(settings, trouble="home_assistant.token is not set")
        if (digest := hashlib.sha256(f"{url} {token}".encode()).digest()) in refused:
            return _Fetched(settings, trouble="home_assistant.token was refused; replace it")
        return _Fetched(settings, _speakable(exposed_names(url, token, _PATIENCE_SECONDS)))
    except ServiceError as error:
        return _Fetched(settings, None, str(error), digest if error.kind == "refused" else b"")
    except Exception as error:
        return _Fetched(settings, trouble=named(error))


def _speakable(names: Iterable[str]) -> tuple[str, ...]:
    plain = (unicodedata.normalize("NFC", name).replace("\u2019", "'") for name in names)
    split = (name.replace("_", " ").split() for name in plain if len(name) <= _MOST_LETTERS)
    short = (" ".join(words) for words in split if len(words) <= _MOST_WORDS)
    return tuple(dict.fromkeys(name for name in short if any(map(str.isalpha, name))))[:_MOST_NAMES]
