"""Reads the text files that users write, however their editor saved them."""

import codecs
from pathlib import Path

from lyra_voice.core.errors import LyraError


def read_text(path: Path, *, max_bytes: int, error: type[LyraError] = LyraError) -> str:
    """The file's text with Unix line ends: UTF-8, UTF-16 with its mark, else Windows-1252."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as cause:
        raise error(f"Cannot read {path}: {cause.strerror}. Check the path.") from cause
    if len(data) > max_bytes:
        raise error(f"{path} is over the limit of {max_bytes:,} bytes. Is it the right file?")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise error(f"{path} is not plain text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
