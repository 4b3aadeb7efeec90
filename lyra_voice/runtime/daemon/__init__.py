"""The live assistant. `launch.py` starts it, and `loop.py` runs it."""
