"""The errors that reach users as one plain message."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause."""


class KeptElsewhereError(InputError):
    """A file could not have the name that was asked for. The message says where it is."""


class KeptElsewhereWarning(UserWarning):
    """An earlier file was left as it was, and the new one was written beside it."""
