"""The errors that users can put right, and the warning of what reading did unasked."""

import contextlib
import sys
import warnings
from pathlib import Path

from plakit.support.doors import current_door

_PACKAGE = str(Path(__file__).parents[1])


class ReadingWarning(UserWarning):
    """Something in the data was guessed, left out or filled in, and you did not ask for that.

    To silence it, give the option that the message names, or filter it:

    >>> import warnings
    >>> warnings.simplefilter("ignore", ReadingWarning)
    """


def warn_of_reading(message: str) -> None:
    """Warn at the line that called plakit. A command prints the same notes itself."""
    if current_door() == "python":
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_code.co_filename.startswith((_PACKAGE, contextlib.__file__)):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, ReadingWarning, stacklevel=level)


class InputError(ValueError):
    """A problem in the data, the settings or a file. The message says what to change.

    It is a kind of `ValueError`.

    >>> from plakit import InputError, read_dataset
    >>> try:
    ...     read_dataset("examples/pumps.csv", poly=0)
    ... except InputError as error:
    ...     print(error)
    poly= must be a degree from 1 to 100, not 0.
    """


class UnknownOptionError(InputError, TypeError):
    """A keyword that does not exist here. The message names what takes its place."""


class RowError(InputError):
    """A fault in one row of an array. `row` counts from 0."""

    def __init__(self, fault: str, row: int, rest: str) -> None:
        super().__init__(fault, row, rest)
        self.row = row

    def __str__(self) -> str:
        return "{} in row {}{}".format(*self.args)

    def shifted(self, first: int) -> "RowError":
        """The same fault, for an array that starts at row `first` of a larger one."""
        return RowError(self.args[0], first + self.row, self.args[2])
