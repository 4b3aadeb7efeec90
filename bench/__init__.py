"""Comparisons with other systems, and the simulated room that they run in."""
