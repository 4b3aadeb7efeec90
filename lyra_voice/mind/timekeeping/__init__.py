"""Timers going off, and a wall clock that may be wrong."""
