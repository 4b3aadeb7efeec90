"""The models that `models/manifest.toml` pins."""

import tomllib
from typing import Literal

from lyra_voice.adapters.models.source import RemoteFile, Source
from lyra_voice.files import paths


def pinned(
    family: Literal["moonshine", "whisper", "piper", "embedder", "smollm2"],
) -> dict[str, Source]:
    manifest = tomllib.loads(paths.bundled("models/manifest.toml").read_text(encoding="utf-8"))
    return {
        name: Source(
            repo=entry["source"],
            revision=entry["revision"],
            files=tuple(RemoteFile(f["path"], f["size"], f["sha256"]) for f in entry["files"]),
            convert=family if entry.get("convert") else None,
        )
        for name, entry in manifest[family].items()
    }
