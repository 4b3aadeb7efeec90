"""From a reply's text to samples, and back to what was really played."""
