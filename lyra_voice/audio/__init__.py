"""The audio process: devices, rings, the echo canceller, the reflex and the mixer."""
