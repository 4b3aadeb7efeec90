"""The ways by which notices and other rooms reach the mind."""
