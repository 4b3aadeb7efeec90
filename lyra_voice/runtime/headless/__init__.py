"""Lyra with no sound: typed, or replayed on a virtual clock."""
