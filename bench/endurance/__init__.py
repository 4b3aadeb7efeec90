"""Long runs, crashes and limits."""
