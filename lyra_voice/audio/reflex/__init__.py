"""Echo cancellation, and the reflex that lowers Lyra's voice when a person cuts in.

    played ─► canceller ─► residual ─► detector ─► ducking ─► gain
               ▲     ▲        └──────────┴───────► suppressor ─► clean
      loudspeaker   survey ◄─► memory

`docs/echo.md` explains the whole, and has the measurements.
"""

from lyra_voice.audio.reflex.ducking import DUCKED_GAIN
from lyra_voice.audio.reflex.reflex import Reflex

__all__ = ["DUCKED_GAIN", "Reflex"]
