"""From text to a request, and from a dialogue act to words."""
