"""The daemon's child processes, and their supervision."""
