"""Whether to respond at all, and what Lyra learns from how that went."""
