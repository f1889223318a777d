"""The work limit. Its unit is one floating-point multiply-add, of which a core does 1e9 a second
or a few times more. A pass over the data costs `matrix.entry_count(X)`; exact arithmetic is
charged by the time it is expected to take, before it starts."""

from plakit.threads import checkpoint

WORK_LIMIT = 1e12

# The most numbers in any dense matrix that the search builds.
DENSE_LIMIT = 1 << 26


class OutOfWork(Exception):
    """The next step would pass the work limit."""


class Budget:
    def __init__(self, limit: float) -> None:
        self.left = limit

    def spend(self, work: float) -> None:
        checkpoint()
        if work > self.left:
            raise OutOfWork
        self.left -= work

    def make_room(self, rows: int, columns: int, cost: float = 4) -> None:
        """Pay for a dense matrix, at `cost` an entry."""
        if rows * columns > DENSE_LIMIT:
            raise OutOfWork
        self.spend(cost * rows * columns)
