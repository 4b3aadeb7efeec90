"""The words that are said in place of what is written."""

from lyra_voice.locale.loading import tables_of

ENGLISH = tables_of("en")["vocabulary"]["pronunciation"]
WORDS = ENGLISH["words"]
