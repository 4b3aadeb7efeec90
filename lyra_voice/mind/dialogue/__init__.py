"""What a sentence means in this conversation, and what Lyra would do about it."""
