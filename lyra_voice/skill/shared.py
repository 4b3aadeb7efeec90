"""Data that the rest of Lyra keeps or fetches, and that a skill may read or change too."""

from lyra_voice.core.forecast import Conditions, Forecast
from lyra_voice.core.messaging import dyads
from lyra_voice.core.messaging.dyads import Dyad
from lyra_voice.core.messaging.messages import ANONYMOUS
from lyra_voice.core.messaging.notices import NOTICE_KIND, QUIET_KIND, Fate, quiet_until, words_of
from lyra_voice.text import phrasings
from lyra_voice.text.phrasings import Phrasing

__all__ = [
    "ANONYMOUS",
    "NOTICE_KIND",
    "QUIET_KIND",
    "Conditions",
    "Dyad",
    "Fate",
    "Forecast",
    "Phrasing",
    "dyads",
    "phrasings",
    "quiet_until",
    "words_of",
]
