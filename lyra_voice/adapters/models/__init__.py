"""Model files: find them, fetch them once, and check that they are intact."""

from lyra_voice.adapters.models.chat_models import ensure_chat_model, find_chat_model
from lyra_voice.adapters.models.embedders import ensure_embedder, has_embedder
from lyra_voice.adapters.models.recognisers import ensure_recogniser, has_recogniser, recogniser_of
from lyra_voice.adapters.models.voices import ensure_voice, has_voice

__all__ = [
    "ensure_chat_model",
    "ensure_embedder",
    "ensure_recogniser",
    "ensure_voice",
    "find_chat_model",
    "has_embedder",
    "has_recogniser",
    "has_voice",
    "recogniser_of",
]
