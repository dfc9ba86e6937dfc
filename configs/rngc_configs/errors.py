"""Apart from the settings, so that catching the error needs no import of pydantic."""


class SettingsError(ValueError):
    """A wrong setting. The message says where it was given (exit code 2)."""
