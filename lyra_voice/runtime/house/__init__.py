"""Makes one house of the rooms on a broker: one of them answers, and all keep the same things."""
