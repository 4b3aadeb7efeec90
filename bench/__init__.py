"""Measurements, and comparisons with other systems."""
