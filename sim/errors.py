"""The error that reaches users as one plain message."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause."""
