"""The two ways in which a job fails. Their messages are shown to the user as they are."""


class InputError(Exception):
    """Bad input or settings, which no retry will cure (exit code 2)."""


class RunError(Exception):
    """A failure that a retry may cure (exit code 1)."""
