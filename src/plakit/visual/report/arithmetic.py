"""The arithmetic of each update, for the report's player. web/working.js writes out the sums."""

from collections.abc import Iterator

import numpy as np

from plakit.core.matrix import is_sparse
from plakit.data import Dataset
from plakit.learn.hyperplanes import Linear
from plakit.support.doors import by_door, option
from plakit.text.phrases import counted
from plakit.text.places import places
from plakit.visual.history import History, Snapshot
from plakit.visual.report.markup import names, number, without_noise
from plakit.visual.report.remarks import WorkingItem, about_result, about_start

_MOST_TERMS = 5  # in a score that is written out
_MOST_COORDINATES = 10  # in a table, which every step of the page has


class WorkedSteps:
    """For the steps of one run. Every number is read from the run, so it is true of any rule."""

    def __init__(self, history: History, dataset: Dataset, updates: np.ndarray) -> None:
        self._history, self._dataset = history, dataset
        self._subject, self._trace = history.subject, history.trace
        self._classes = names(dataset.encoding.labels.names)
        self._needed = np.union1d(updates, updates[updates > 0] - 1)
        stack = history.stack(self._needed)
        if isinstance(stack, Linear):
            w = np.column_stack([stack.intercept / (self._trace.x0 or 1), stack.coef])
            w = without_noise(w, np.abs(w).max(axis=0)) if self._trace.is_additive else w
            self._weights = w.reshape(len(self._needed), self._subject.n_vectors, -1)
        else:
            rows = np.unique(self._trace.rows[updates[updates > 0] - 1])
            self._kernel_scores = dict(
                zip(rows.tolist(), stack.scores(self._subject.X[rows]), strict=True)
            )

    def fields(self, step: Snapshot) -> dict[str, object]:
        """All that the player says of a step."""
        return {
            "update": step.update,
            "corrected": step.corrected,
            "title": step.title,
            "errors": f"{step.wrong}\n{step.pocket}".strip(),
            "working": self._working(step),
        }

    def _working(self, step: Snapshot) -> list[WorkingItem]:
        if step.update is None:
            return list(about_result(self._history, self._dataset))
        items = list(self._update(step.update) if step.update else about_start(self._history))
        if step.update and step.scene.remark:
            items.append({"say": step.scene.remark})
        if step.update == self._history.total and self._history.ends_in_result:
            items.append({"say": "The run ends here, and these are the model's weights."})
        return items

    def _update(self, t: int) -> Iterator[WorkingItem]:
        row, place = int(self._trace.rows[t - 1]), int(np.searchsorted(self._needed, t))
        meeting = f"Pass {self._trace.passes[t - 1]:,}, {places(self._dataset, [row])}"
        if self._trace.is_batch:
            yield from self._batch_update(t, place)
        elif self._trace.is_joint:
            yield from self._joint_update(t, row, place, meeting)
        else:
            yield from self._binary_update(t, row, place, meeting)

    def _batch_update(self, t: int, place: int) -> Iterator[WorkingItem]:
        rows = counted(len(self._trace.rows_of(t)), "row")
        yield {"say": f"Pass {self._trace.passes[t - 1]:,} adds up the updates of {rows}."}
        for code in range(self._subject.n_vectors):
            if self._trace.is_joint:
                yield {"say": f"The weights of class {self._classes[code]}:"}
            old, new = self._weights[place - 1 : place + 1, code]
            yield from self._move(place, code, new - old, "+ change")

    def _binary_update(self, t: int, row: int, place: int, meeting: str) -> Iterator[WorkingItem]:
        y, sign = (1, "+1") if self._subject.codes[row] else (-1, "−1")
        label, step = self._classes[self._dataset.codes[row]], float(self._trace.steps[t - 1])
        named = "" if label.lstrip("+") == str(y) else f" ({label})"
        yield {"say": f"{meeting}: y = {sign}{named}."}
        before, after = self._scores(row, place - 1)[0], self._scores(row, place)[0]
        why = self._why("y × score", y * before)
        if not self._subject.is_linear:
            yield {"lines": [f"score = {number(before)}", why]}
            gain = f"{_times(step)}y·{_kernel_term(self._trace.x0)}"
            yield {"say": f"So the score of every point z gains {gain}."}
        else:
            x, old = self._row(row), self._weights[place - 1, 0]
            terms = np.column_stack([old, x])[int(self._trace.x0 == 0) :]
            if len(terms) <= _MOST_TERMS:
                score = {"name": "score", "terms": terms.tolist(), "total": before}
                yield {"score": score, "lines": [why]}
            else:
                yield {"lines": [f"score = w·x = {number(before)}", why]}
            formula = f"{'−' if step < 0 else '+'} {_times(abs(step))}y·x"
            yield from self._move(place, 0, step * y * x, formula)
        yield {"say": f"The row now scores {number(after)}."}

    def _joint_update(self, t: int, row: int, place: int, meeting: str) -> Iterator[WorkingItem]:
        own, rival = int(self._subject.codes[row]), int(self._trace.rivals[t - 1])
        before, after = self._scores(row, place - 1), self._scores(row, place)
        step, classes = float(self._trace.steps[t - 1]), self._classes
        yield {"say": f"{meeting}:"}
        roles = {own: "own class", rival: "best other class"}
        lines = [f"{role}, {classes[c]}: score = {number(before[c])}" for c, role in roles.items()]
        yield {"lines": [*lines, self._why("own − other", _lead(before, own, rival))]}
        if self._subject.is_linear:
            for code, sign, word in [(own, 1, "+"), (rival, -1, "−")]:
                yield {"say": f"The weights of class {classes[code]}:"}
                move = sign * step * self._row(row)
                yield from self._move(place, code, move, f"{word} {_times(step)}x")
        else:
            gain = _times(step) + _kernel_term(self._trace.x0)
            yield {
                "say": f"So at every point z, the score of {classes[own]} gains {gain}, and that "
                f"of {classes[rival]} loses as much."
            }
        yield {"say": f"Now own − other = {number(_lead(after, own, rival))}."}

    def _why(self, name: str, lead: float) -> str:
        """What the row's lead says of it."""
        margin = self._subject.settings.margin
        if lead < 0:
            return f"{name} < 0: a mistake"
        if lead == 0:
            return f"{name} = 0: on the boundary"
        if lead <= margin:
            return f"{name} ≤ {number(margin)}: right, but within the margin"
        return f"{name} > 0: right"

    def _row(self, row: int) -> np.ndarray:
        """(x0, x)"""
        x = self._subject.X[row : row + 1]
        x = np.append(self._trace.x0, x.toarray() if is_sparse(x) else x)
        return without_noise(x, 1) if self._subject.encoding.features.scale == "standard" else x

    def _scores(self, row: int, place: int) -> np.ndarray:
        """Of a row, under each weight vector."""
        if self._subject.is_linear:
            x, w = self._row(row), self._weights[place]
            return without_noise(w @ x, np.abs(w) @ np.abs(x))
        # An update is made of the scores' own terms, so the one after it shows their size.
        scores = self._kernel_scores[row].reshape(-1, self._subject.n_vectors)
        return without_noise(scores[place], np.abs(scores[place : place + 2]).max())

    def _move(
        self, place: int, vector: int, expected: np.ndarray, formula: str
    ) -> Iterator[WorkingItem]:
        """A table of old and new weights. The change is called `formula` only if it is that."""
        old, new = self._weights[place - 1 : place + 1, vector]
        change = expected.copy()
        change[0] *= not self._trace.fixed_intercept
        if without_noise(old + change - new, np.abs(old) + np.abs(change)).any():
            change, formula = new - old, "+ change"
        shown = np.arange(int(self._trace.x0 == 0), len(new))
        if is_cut := len(shown) > _MOST_COORDINATES:
            moved = np.flatnonzero(change)
            shown = np.sort(
                moved[np.argsort(-abs(change[moved]), kind="stable")[:_MOST_COORDINATES]]
            )
        features = self._dataset.feature_names
        own = names(features[j - 1] if 0 < j <= len(features) else "x0" for j in shown.tolist())
        rows = np.column_stack([old, change, new])[shown].tolist()
        yield {
            "head": ["old w", formula, "= new w"],
            "rows": [[name, *row] for name, row in zip(own, rows, strict=True)],
        }
        if is_cut and (others := int(np.count_nonzero(change)) - len(shown)):
            way = by_door(command=option("trace", "FILE.csv"), python="write_trace")
            yield {"say": f"{counted(others, 'other weight')} moved too. For all, use {way}."}
        if self._trace.fixed_intercept and self._trace.x0:
            yield {"say": "The weight of x0 is held fixed."}
        if not self._trace.is_joint:
            for note in intercept_note(new[0] * self._trace.x0, self._trace.x0):
                yield {"say": note}


def intercept_note(intercept: float, x0: float) -> list[str]:
    """Unless x0 is 1, its weight is not the intercept."""
    if x0 in (0, 1):
        return []
    product = f"{number(intercept / x0, 6)} × {number(x0, 6)} = {number(intercept, 6)}"
    return [f"x0 is {number(x0, 6)}, so the intercept is the weight of x0 times that: {product}."]


def _lead(scores: np.ndarray, own: int, rival: int) -> float:
    return float(without_noise(scores[own] - scores[rival], abs(scores[own])))


def _times(step: float) -> str:
    return "" if step == 1 else f"{number(step)}·"


def _kernel_term(x0: float) -> str:
    return "(K(x, z) + x0²)" if x0 else "K(x, z)"
