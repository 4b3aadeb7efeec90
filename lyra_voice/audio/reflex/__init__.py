"""Echo cancellation, and the reflex that lowers Lyra's voice when a person cuts in."""

from lyra_voice.audio.reflex.reflex import DUCKED_GAIN, Reflex

__all__ = ["DUCKED_GAIN", "Reflex"]
