"""The sentence model, which no setting chooses: stored vectors and fitted weights depend on it."""

from pathlib import Path

from lyra_voice.adapters.models import manifest, store
from lyra_voice.core import paths

_NAME = "all-MiniLM-L6-v2"


def ensure_embedder(*, repair: bool = False) -> Path:
    """The model's folder, fetched if missing. Damage is an error, unless `repair` is set."""
    folder = paths.models_dir() / "embedder" / _NAME
    store.ensure(
        folder, f"sentence model {_NAME}", lambda: manifest.pinned("embedder")[_NAME], repair
    )
    return folder
