"""Running the language loop, beside the daemon or from a command."""
