"""What outlasts a restart, and the changes that can be made to it."""
