"""The outside world: SQLite, model files, sound files, sockets and systemd."""
