"""From the value of `chat.embedded` to a folder that CTranslate2 can load."""

from pathlib import Path

from lyra_voice.adapters.models import manifest, store
from lyra_voice.adapters.models.source import Source
from lyra_voice.core.errors import LyraError
from lyra_voice.files import paths


def ensure_chat_model(size: str) -> Path:
    """The model's folder, fetched or repaired if need be."""
    store.ensure(_folder(size), f"SmolLM2 {size}", lambda: manifest.pinned("smollm2")[size], True)
    return _folder(size)


def find_chat_model(size: str) -> Path:
    """Never fetches: nobody who has just asked a question wants to wait for that."""

    def refuse() -> Source:
        raise LyraError(f"SmolLM2 {size} has not been downloaded; run `lyra models fetch`.")

    store.ensure(_folder(size), f"SmolLM2 {size}", refuse, False)
    return _folder(size)


def _folder(size: str) -> Path:
    return paths.models_dir() / "smollm2" / size
