"""Whether and when to speak unprompted."""
