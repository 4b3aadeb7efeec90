"""Plain data that the parts share. Imports nothing else of Lyra's."""
