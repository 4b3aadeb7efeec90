"""The commands that run Lyra or talk to it."""
