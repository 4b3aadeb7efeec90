"""From sound to words: a network, and the search over what it makes of the sound."""
