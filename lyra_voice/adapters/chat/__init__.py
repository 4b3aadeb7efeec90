"""Language models, and what of their words is fit to be spoken."""

Message = dict[str, str]
"""A `role` and its `content`."""


class OutOfTokens(Exception):
    """The model was stopped in the middle of a sentence."""
