"""To be deleted: use `locale.numerals`."""

from lyra_voice.locale.en import is_numeric, number, ordinal, quantity
from lyra_voice.text.words import Read, skip

__all__ = ["Read", "is_numeric", "number", "ordinal", "quantity", "skip"]
