"""The sentence model. A language names it, since stored vectors and fitted weights depend on it."""

from pathlib import Path

from lyra_voice.adapters.models import manifest, store
from lyra_voice.files import paths


def ensure_embedder(name: str, *, repair: bool = False) -> Path:
    """The model's folder, fetched if missing. Damage is an error, unless `repair` is set."""
    folder = _folder(name)
    store.ensure(
        folder, f"sentence model {name}", lambda: manifest.pinned("embedder")[name], repair
    )
    return folder


def has_embedder(name: str) -> bool:
    return _folder(name).exists()


def _folder(name: str) -> Path:
    return paths.models_dir() / "embedder" / name
