"""What reads numbers and times, and pronounces words, for a language that has only tables."""
