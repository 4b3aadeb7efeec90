"""Keeps the lists and the calendar in step with a CalDAV server."""
