"""Where Lyra keeps things, and how it reads and replaces a file."""
