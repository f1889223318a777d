"""The work limit, counted in floating-point multiply-adds.

A pass over the data costs `matrix.entry_count(X)`. Exact arithmetic is charged, before it starts,
as the multiply-adds that would take as long.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from plakit.support.threads import checkpoint

WORK_LIMIT = 1e12  # about ten minutes of one core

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

    @contextmanager
    def share(self, work: float) -> Iterator["Budget"]:
        """Lend some work to an attempt, which just ends if it runs out."""
        lent = min(work, self.left)
        share = Budget(lent)
        with suppress(OutOfWork):
            yield share
        self.spend(lent - share.left)

    def make_room(self, rows: int, columns: int, cost: float = 4) -> None:
        """Pay for a dense matrix, at `cost` an entry."""
        if rows * columns > DENSE_LIMIT:
            raise OutOfWork
        self.spend(cost * rows * columns)
