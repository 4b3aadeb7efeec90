"""Reads the text files that users write, however their editor saved them."""

import logging
from pathlib import Path

from lyra_voice.core.errors import LyraError

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of an empty file


def read_text(path: Path, *, max_bytes: int, error: type[LyraError] = LyraError) -> str:
    """The file's text with Unix line ends: as its mark says, else UTF-8, else Windows-1252."""
    # It follows rules. chardet and charset-normalizer go by statistics, and misread short files.
    from bs4 import UnicodeDammit

    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as cause:
        raise error(f"Cannot read {path}: {cause.strerror}. Check the path.") from cause
    if len(data) > max_bytes:
        raise error(f"{path} is over the limit of {max_bytes:,} bytes. Is it the right file?")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise error(f"{path} is not plain text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
