"""What is judged from a sentence as a whole."""
