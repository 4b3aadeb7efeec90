"""Failures that a user can put right."""


class LyraError(Exception):
    """A failure whose message is one line that names the cause and the fix."""

    exit_code = 1


class ConfigError(LyraError):
    """A setting is wrong, so starting again would not help."""

    exit_code = 78  # EX_CONFIG, on which the systemd unit does not restart


class NoDeviceError(LyraError):
    """A microphone or speaker is missing or busy."""
