"""Understanding and recall."""
