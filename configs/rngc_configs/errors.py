"""The error of wrong settings."""


class SettingsError(ValueError):
    """A wrong setting. The message says where it was given (exit code 2)."""
