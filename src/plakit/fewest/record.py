"""The best plane so far. Only a count on the raw data can put a plane here."""

from typing import NamedTuple

import numpy as np

from plakit.fewest.passes import Neighbourhood, Plane, SearchData, Tally, WeightedSample


class Standing(NamedTuple):
    plane: Plane
    tally: Tally


class Record:
    """What the steps of one search share. The best is one attribute, so Ctrl-C leaves it whole."""

    def __init__(self, rows: SearchData, start: Plane, x0: float, effort: float, seed: int) -> None:
        self.rows, self.x0, self.effort = rows, x0, effort
        self.rng = np.random.default_rng(seed)
        self.best = Standing(start, Tally(np.inf, 0, np.inf, False))
        self.near: WeightedSample | None = None  # the latest survey's
        self.enough = 0.0

    def prove(self, lower_bound: float) -> None:
        """No plane has fewer errors than this. Sums of the same weights can differ by rounding."""
        self.enough = max(self.enough, lower_bound * (1 + 1e-12))

    @property
    def settled(self) -> bool:
        return self.best.tally.errors <= self.enough

    def offer(self, plane: Plane, tally: Tally | None = None) -> None:
        tally = tally or self.rows.tally(plane)
        if tally.errors <= self.best.tally.errors and np.isfinite(plane.coef).all():
            self.best = Standing(plane, tally)

    def survey(self, plane: Plane, blur: float = 0.0) -> Neighbourhood:
        survey = self.rows.survey(self.rng, plane, blur)
        self.offer(plane, survey.tally)
        self.near = survey.sample
        return survey
