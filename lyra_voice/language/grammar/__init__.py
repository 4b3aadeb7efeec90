"""Sentence templates, and matching words to them."""
