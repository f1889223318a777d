"""The work limit, counted in floating-point multiply-adds.

A pass over the data costs `matrix.entry_count(X)`. Exact arithmetic is charged, before it starts,
as the multiply-adds that would take as long.
"""

from plakit.support.threads import checkpoint

WORK_LIMIT = 1e12  # about ten minutes of one core
# Once the main answer is known, the work spent on its last details: a few seconds.
FINISHING_WORK = 5e9
CALL_WORK = 1.5e6  # the Python of even the smallest search takes about a millisecond

# The most numbers in any dense matrix that the search builds: 512 MB.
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
