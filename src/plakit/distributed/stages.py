"""The steps of `auto`, for rows in partitions."""

from dataclasses import replace
from typing import Any

import numpy as np

from plakit.core.problem import Problem, pack
from plakit.distributed.cluster_backend import DistributedProblem
from plakit.distributed.cluster_search import DistributedSearchRows
from plakit.distributed.cluster_source import DistributedSource
from plakit.distributed.mixed_pocket import fit_pocket
from plakit.distributed.mixing import MixedRun
from plakit.fewest.passes import rows_in_a_sample
from plakit.fewest.scales import MOST_SCORES
from plakit.learn.fit import Fit, Linear
from plakit.learn.run import State
from plakit.learn.settings import Settings
from plakit.separability.deciding import decide_source
from plakit.separability.decision import Decision
from plakit.separability.gathering import stacked

# In place of the default budget of passes, once the check has given its verdict.
ROUNDS = 20


class DistributedStages:
    """The counterpart of `learn.stages.Stages`."""

    def begin(
        self, problem: DistributedProblem, settings: Settings, start: State, visits: float
    ) -> MixedRun:
        run = MixedRun(problem, settings, start)
        while not run.done and run.state.visits < visits and run.passes < ROUNDS // 2:
            run.step()
        return run

    def finish(self, run: MixedRun, separable: bool | None) -> None:
        if separable and run.settings.max_iter == Settings.max_iter:
            run.settings = replace(run.settings, max_iter=ROUNDS)
        run.finish()

    def decide(
        self, problem: DistributedProblem, x0: float, work_limit: float, hint: Any = None
    ) -> Decision:
        return decide_source(
            DistributedSource(problem.X, problem.map(_signs), x0), work_limit, hint
        )

    def pocket(self, problem: DistributedProblem, settings: Settings, start: State) -> Fit:
        return fit_pocket(problem, replace(settings, max_iter=ROUNDS), start)

    def table(self, problem: DistributedProblem, n_jobs: int | None) -> DistributedSearchRows:
        return DistributedSearchRows(problem, n_jobs)

    def standing(self, problem: DistributedProblem, plane: Linear, ties: str) -> tuple[int, float]:
        errors, cost = problem.standings([pack(plane.intercept, plane.coef)], 1.0, ties)[0]
        return int(errors), cost

    def at_hand(self, problem: DistributedProblem) -> Problem:
        rows = problem.X
        most = min(MOST_SCORES // problem.n_vectors, rows_in_a_sample(rows.shape, rows.entries))
        parts = problem.ask(_every, 1 + rows.shape[0] // most)
        return parts[0]._replace(
            X=stacked([part.X for part in parts]),
            labels=np.concatenate([part.labels for part in parts]),
            row_weights=np.concatenate([part.row_weights for part in parts]),
        )


def _signs(problem: Problem) -> np.ndarray:
    return problem.labels


def _every(problem: Problem, step: int) -> Problem:
    """Without the loops' view of the rows, which would be sent as a second copy."""
    return problem.take(np.arange(0, problem.X.shape[0], step))._replace(rows=np.empty(0))
