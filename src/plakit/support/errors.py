"""The errors that users can put right."""


class InputError(ValueError):
    """Bad data, settings or files. The message names the cause and the way out."""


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
