"""Finds music, and turns it into samples for the mixer."""
