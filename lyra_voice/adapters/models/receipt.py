"""The checksums recorded when a model was fetched, in the format of `sha256sum`."""

import os
import re
from pathlib import Path

from lyra_voice.adapters.models.source import sha256_of

NAME = "SHA256SUMS"
_END = "# end\n"  # without it, a receipt cut between two lines would vouch for half a model
_LINE = re.compile(r"^([0-9a-f]{64})  (.+)$", re.MULTILINE)


def write(folder: Path) -> None:
    """Record every file in the folder, and flush them all so that a power cut loses none."""
    files = sorted(path for path in folder.iterdir() if path.name != NAME)
    lines = [f"{sha256_of(path)}  {path.name}\n" for path in files]
    (folder / NAME).write_text("".join(lines) + _END, encoding="utf-8")
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())


def read(folder: Path) -> dict[str, str]:
    """Each file's SHA-256 by name; empty if the receipt itself is lost or damaged."""
    try:
        text = (folder / NAME).read_text(encoding="utf-8")
    except (FileNotFoundError, UnicodeDecodeError):
        return {}
    checksums = {name: checksum for checksum, name in _LINE.findall(text)}
    whole = text.endswith(_END) and len(checksums) == text.count("\n") - 1
    return checksums if whole else {}


def damaged_files(folder: Path) -> list[str]:
    recorded = read(folder)
    if not recorded:
        return [NAME]
    return [
        name
        for name, checksum in recorded.items()
        if not (folder / name).is_file() or sha256_of(folder / name) != checksum
    ]
