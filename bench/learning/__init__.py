"""The language loop."""
