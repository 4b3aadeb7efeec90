"""What a model is made of, and where its files come from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

_GIT_BLOB_ID_LENGTH = 40


@dataclass(frozen=True)
class RemoteFile:
    path: str
    size: int
    """0 for a small file outside the manifest, whose size the Hub does not give."""
    checksum: str
    """SHA-256, or a git blob id, which is all that the Hub publishes for a small file."""

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def matches(self, local: Path) -> bool:
        if len(self.checksum) == _GIT_BLOB_ID_LENGTH:
            blob = b"blob %d\0" % local.stat().st_size + local.read_bytes()
            return hashlib.sha1(blob, usedforsecurity=False).hexdigest() == self.checksum
        return sha256_of(local) == self.checksum


@dataclass(frozen=True)
class Source:
    repo: str
    revision: str
    files: tuple[RemoteFile, ...]
    convert: str | None = None
    """The family of a Transformers checkpoint, which CTranslate2 cannot load as it is."""


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
