"""Notices and rooms."""
