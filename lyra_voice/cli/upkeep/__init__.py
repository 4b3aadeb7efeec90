"""The commands that set up, check and measure an installation."""
