"""To be deleted: use a `Locale`."""

from lyra_voice.locale.loading import load_locale

vocabulary = load_locale("en").vocabulary
plain_words = load_locale("en").plain_words
singular = load_locale("en").singular
stem = load_locale("en").stem
key_words = load_locale("en").key_words
said_back = load_locale("en").said_back
