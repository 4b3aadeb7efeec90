"""Words, numbers and times, in whichever language is given."""
