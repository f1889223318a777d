"""The error that users can put right."""


class InputError(ValueError):
    """Bad data, settings or files. The message names the cause and the way out."""
