"""What the commands that try or examine Lyra do."""
