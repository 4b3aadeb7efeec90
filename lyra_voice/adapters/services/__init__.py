"""One module for each `Call.service`, with an `open(config)` that returns the service."""
