"""Music: being heard over it, finding it, and what playing it costs."""
