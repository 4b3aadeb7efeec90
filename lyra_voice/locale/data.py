"""The language's data files."""

from functools import cache
from typing import Any

from lyra_voice.locale.loading import tables_of


@cache
def english() -> dict[str, Any]:
    """To be deleted: use a `Locale`."""
    return {name: table for name, table in tables_of("en").items() if name != "vocabulary"}
