"""Recognition, and the gap before an answer."""
