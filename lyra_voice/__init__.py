"""Lyra, an offline voice assistant."""

import os

# onnxruntime reports usage over the network unless this is set before its first import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"
