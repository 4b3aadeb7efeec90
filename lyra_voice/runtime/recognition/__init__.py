"""What the recogniser is told, and what is made of its guesses."""
