"""Notices, as events for the mind and commands from it."""


class NoticeEvent:
    """Only the communication loop reacts to these."""
