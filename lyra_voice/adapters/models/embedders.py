"""The sentence model, which no setting chooses: stored vectors and fitted weights depend on it."""

from pathlib import Path

from lyra_voice.adapters.models import manifest, store
from lyra_voice.files import paths

EMBEDDER = "all-MiniLM-L6-v2"


def ensure_embedder(*, repair: bool = False) -> Path:
    """The model's folder, fetched if missing. Damage is an error, unless `repair` is set."""
    store.ensure(
        _folder(),
        f"sentence model {EMBEDDER}",
        lambda: manifest.pinned("embedder")[EMBEDDER],
        repair,
    )
    return _folder()


def has_embedder() -> bool:
    return _folder().exists()


def _folder() -> Path:
    return paths.models_dir() / "embedder" / EMBEDDER
