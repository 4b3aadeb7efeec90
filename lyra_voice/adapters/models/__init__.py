"""Model files: find them, fetch them once, and check that they are intact."""

from lyra_voice.adapters.models.chat_models import ensure_chat_model, find_chat_model
from lyra_voice.adapters.models.embedders import ensure_embedder
from lyra_voice.adapters.models.recognisers import ensure_recogniser
from lyra_voice.adapters.models.voices import ensure_voice

__all__ = [
    "ensure_chat_model",
    "ensure_embedder",
    "ensure_recogniser",
    "ensure_voice",
    "find_chat_model",
]
