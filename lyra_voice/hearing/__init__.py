"""From clean frames to words: voice activity, recognition and the end of a turn."""
