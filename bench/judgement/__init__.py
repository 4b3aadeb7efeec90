"""Answering, and staying silent."""
