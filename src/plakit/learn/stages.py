"""Each step of `auto` that reads the data. A cluster has its own version of each.

They import what they need when called, since most runs end after the first.
"""

from typing import Any

from plakit.core.problem import Problem, pack
from plakit.learn.fit import Fit, Linear
from plakit.learn.run import Run, State
from plakit.learn.settings import Settings


class Stages:
    def begin(self, problem: Problem, settings: Settings, start: State, visits: float) -> Run:
        """A run of PLA that has made about so many visits."""
        run = Run(problem, settings, start)
        while not run.done and run.state.visits < visits:
            run.step()
        return run

    def finish(self, run: Run, separable: bool | None) -> None:
        run.finish()

    def decide(self, problem: Problem, x0: float, work_limit: float, hint: Any = None) -> Any:
        from plakit.separability import decide

        return decide(problem.X, problem.labels, x0, work_limit=work_limit, hint=hint)

    def pocket(self, problem: Problem, settings: Settings, start: State) -> Fit:
        from plakit.learn.pocket import fit_pocket

        return fit_pocket(problem, settings, start)

    def table(self, problem: Problem, n_jobs: int | None, sample_size: int | None = None) -> Any:
        from plakit.fewest.passes import SearchRows

        weights = problem.row_weights if len(problem.row_weights) else None
        return SearchRows(problem.X, problem.labels, weights, n_jobs, sample_size)

    def standing(self, problem: Problem, plane: Linear, ties: str) -> tuple[int, float]:
        """The errors of a hyperplane, and their weighted cost."""
        from plakit.learn.pocket import row_costs
        from plakit.loops.rules import run_count_mistakes

        rule = problem.rule(pack(plane.intercept, plane.coef), 1.0, ties)
        return run_count_mistakes(problem.rows, rule, row_costs(problem), 0, problem.X.shape[0])

    def at_hand(self, problem: Problem) -> Problem:
        """The rows in this process: all of them, or enough to compare the classes' scales by."""
        return problem
