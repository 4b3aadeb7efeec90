"""English: the part of it that is grammar and not a table."""

from lyra_voice.locale.en.days import weekday_of
from lyra_voice.locale.en.lengths import length
from lyra_voice.locale.en.numbers import is_numeric, number, ordinal, quantity
from lyra_voice.locale.en.times import times

__all__ = ["is_numeric", "length", "number", "ordinal", "quantity", "times", "weekday_of"]
