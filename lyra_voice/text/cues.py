"""To be deleted: use a `Locale`."""

from lyra_voice.locale.loading import load_locale
from lyra_voice.text.locale import LONGEST_REQUEST as LONGEST_REQUEST

has_cue = load_locale("en").has_cue
