"""Echo and interruption."""
