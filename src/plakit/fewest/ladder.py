"""Choose the searches of a proof.

A search that stops early proves nothing. So searches are run for higher and higher targets, each
several times as long as the last, and the highest that finished is the bound.
"""

import math
from functools import partial

from plakit.fewest.branching import Branching
from plakit.fewest.instance import Instance, Rung
from plakit.support.progress import Advance

# With up to the first of these numbers of weights, boxes were the faster on nearly all data, and
# with more than the second, witnesses were. In between, the two race.
ONLY_BOXES, MOST_FOR_BOXES = 5, 12
LEAD = 10  # the method that has proved more gets this many times the work of the other
FIRST_TRY = 5e6  # an easy proof is over by then, so the first target is the best cost itself
GROWTH = 5  # of the work from one target to the next
SURPRISE = 40  # a search that takes this many times as long as the last is given up for an easier


def raise_bound(
    instance: Instance, work: float, n_jobs: int | None, advance: Advance = lambda work: None
) -> int:
    """Add to the instance's steps until its minimum is proved or the work is done. Returns that."""
    if instance.proved >= instance.cost:
        return 0
    d, spent = instance.rows.width, 0
    methods = [True] * (d <= MOST_FOR_BOXES) + [False] * (d > ONLY_BOXES)
    ladders = [_Ladder(instance, by_boxes, work, n_jobs) for by_boxes in methods]
    while spent < work and (proved := instance.proved) < instance.cost:
        ladder = min(ladders, key=lambda it: it.work * (1 if it.proved == proved else LEAD))
        done = ladder.climb(work - spent)
        advance(min(done, work - spent))
        spent += done
    return spent


def branching(
    instance: Instance, target: int, by_boxes: bool, n_jobs: int | None, log_room: int = 0
) -> Branching:
    """A search that proves the minimum of a group of rows as that of the whole is proved."""
    return Branching(
        instance, target, by_boxes, partial(raise_bound, n_jobs=n_jobs), n_jobs, log_room
    )


class _Ladder:
    """The searches of one method."""

    def __init__(self, instance: Instance, by_boxes: bool, work: float, n_jobs: int | None) -> None:
        self._instance, self._by_boxes, self._n_jobs = instance, by_boxes, n_jobs
        self._steps = [Rung(0, 1, by_boxes)]
        self._search = branching(instance, instance.cost, by_boxes, n_jobs)
        self._patience = min(FIRST_TRY, work / 10)  # the most work for the present search
        self.work = self.proved = 0

    def climb(self, allowed: float) -> int:
        """One wave. Returns its work."""
        search, cost = self._search, self._instance.cost
        done = search.wave(allowed, self._patience)
        self.work += done
        if self._instance.cost < cost and self.proved:  # a better plane makes the rest easier
            self._patience += search.work
        if search.finished:
            self.proved = search.target
            self._steps.append(Rung(search.target, search.work, self._by_boxes))
            self._instance.steps.append(self._steps[-1])
            self._start(self._next_rise(allowed - done), allowed)
        elif search.work >= self._patience:
            self._start((search.target - self.proved) // (2 if self.proved else 8), allowed)
        return done

    def _start(self, rise: int, allowed: float) -> None:
        gap = self._instance.cost - self.proved
        least = max(int(self._instance.costs.min()), gap // 1000)
        target = self.proved + min(gap, max(least, rise))
        self._search = branching(self._instance, target, self._by_boxes, self._n_jobs)
        self._patience = (
            max(SURPRISE * self._steps[-1].work, allowed / 3) if rise > least else math.inf
        )

    def _next_rise(self, allowed: float) -> int:
        """The work is taken to grow exponentially with the target, as in the last step."""
        before, last = self._steps[-2:]
        if not before.target or last.target <= before.target:
            return last.target
        growth = max(math.log(last.work / before.work), math.log(GROWTH) / 2)
        rate = growth / (last.target - before.target)
        affordable = math.log(max(1, 0.7 * allowed / last.work)) / rate
        rise, gap = min(math.log(GROWTH) / rate, affordable), self._instance.cost - self.proved
        return gap if gap <= min(2 * rise, affordable) else int(rise)  # none just short of the end
