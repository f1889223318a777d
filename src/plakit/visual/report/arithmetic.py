"""The arithmetic of each update, written out for the report's player."""

from collections.abc import Iterator

import numpy as np

from plakit.core.matrix import is_sparse
from plakit.data import Dataset
from plakit.learn.backends import LocalExamples
from plakit.learn.hyperplanes import Linear
from plakit.text.equations import score_equation
from plakit.text.phrases import counted
from plakit.visual.history import History, Step
from plakit.visual.report.markup import number
from plakit.workflows.review import review

_MOST_TERMS = 4  # in a score that is written out
_MOST_COORDINATES = 5

# One of {"say": text}, {"sum": [lines]} and {"table": [head, *rows]}.
WorkingItem = dict[str, object]


class WorkedSteps:
    """For the steps of one run."""

    def __init__(self, history: History, dataset: Dataset, updates: np.ndarray) -> None:
        self._history, self._dataset = history, dataset
        self._subject, self._trace = history.subject, history.trace
        self._needed = np.union1d(updates, updates[updates > 0] - 1)
        self._stack = history.stack(self._needed)
        self._corrected = np.unique(self._trace.rows[updates[updates > 0] - 1])
        self._scores = self._stack.scores(self._subject.X[self._corrected])

    def working(self, step: Step) -> list[WorkingItem]:
        if step.update is None:
            return list(self._result())
        if not self._trace.is_additive:
            return []  # the working below is that of w + y·x
        items = list(self._update(step.update) if step.update else self._start())
        if step.update == self._history.total and self._history.ends_in_result:
            items.append({"say": "The run ends here, and these are the model's weights."})
        return items

    def _start(self) -> Iterator[WorkingItem]:
        from_zero = not self._subject.is_linear or not self._trace.weights([0]).any()
        if from_zero:
            yield {
                "say": "The weights start at zero. Every score is 0, so there is no boundary yet."
            }
        else:
            yield {"say": "This run starts from weights that were given or fitted beforehand."}
        times = _times(self._trace.eta)
        if self._trace.is_joint:
            rule = [f"own class: w ← w + {times}x", f"best rival: w ← w − {times}x"]
            yield {"say": "A row is a mistake unless its own class scores highest. Then:"}
        elif self._subject.is_linear:
            rule = [f"w ← w + {times}y·x"]
            yield {
                "say": "A row is a mistake when its score, w·x, does not have the sign of y. Then:"
            }
        else:
            rule = [f"score(z) ← score(z) + {times}y·K(x, z)"]
            yield {"say": "A row is a mistake when its score does not have the sign of y. Then:"}
        yield {"sum": rule}

    def _result(self) -> Iterator[WorkingItem]:
        subject, entered = self._subject, self._trace.pocket_updates
        steps = counted(self._history.total, "update")
        yield {"say": f"These weights are not where the run's {steps} ended."}
        if subject.settings.averages:
            yield {
                "say": "They are the mean of the run's weights, each counted by how long it lasted."
            }
        elif subject.fit.stop_reason == "separator":
            yield {"say": "They are those of the separator with the widest margin."}
        elif subject.fit.stop_reason == "margin":
            yield {
                "say": "They come from the averaged perceptron with a margin, on scaled columns."
            }
        elif subject.fit.stop_reason == "search":
            yield {"say": "They come from a search for the fewest errors."}
        elif entered is not None:
            yield {"say": f"They went into the pocket at update {entered[-1]:,}, and stayed there."}
        if subject.is_linear and subject.n_vectors == 1:
            intercept, coef = subject.fit.plane
            examples = LocalExamples(subject.X, subject.codes, 2)
            digits = review(subject.fit, subject.settings.ties, subject.encoding, examples).digits
            score = score_equation(self._dataset, intercept[0], coef[0], digits, _MOST_TERMS)
            yield {"sum": [f"score = {score}"]}

    def _update(self, t: int) -> Iterator[WorkingItem]:
        subject, trace = self._subject, self._trace
        row, step = int(trace.rows[t - 1]), float(trace.steps[t - 1])
        code, place = int(subject.codes[row]), int(np.searchsorted(self._needed, t))
        scores = self._scores[np.searchsorted(self._corrected, row)].reshape(-1, subject.n_vectors)
        before, after = scores[place - 1], scores[place]
        label = self._dataset.classes[self._dataset.codes[row]]
        meeting = f"Pass {trace.passes[t - 1]:,} reaches {self._dataset.where(row)}"
        times = _times(step)

        if trace.is_joint:
            rival = int(trace.rivals[t - 1])
            yield {"say": f"{meeting}, labelled {label}, which is not ahead of its rival:"}
            yield {
                "sum": [f"{subject.classes[c]} scores {number(before[c])}" for c in (code, rival)]
            }
            yield {"say": f"So {label} gains {times}x, and {subject.classes[rival]} loses it."}
            moves = {f"own w + {times}x": (place, code), f"rival w − {times}x": (place, rival)}
            if subject.is_linear:
                x = self._row(row)
                columns = {"x": x} | {name: self._weights(*at) for name, at in moves.items()}
                yield from self._table(x, columns)
            lead = number(after[code] - after[rival])
            now = f"Its lead over {subject.classes[rival]} is now {lead}."
        else:
            y, sign = (1, "+1") if code else (-1, "−1")
            named = "" if label.lstrip("+") == str(y) else f" ({label})"
            yield {"say": f"{meeting}, where y = {sign}{named}."}
            margin = subject.settings.margin
            fault = f"≤ {number(margin)}: " + ("too close" if y * before[0] > 0 else "a mistake")
            verdict = f"y × score = {number(y * before[0])} {fault}"
            if subject.is_linear:
                x, old, new = self._row(row), self._weights(place - 1), self._weights(place)
                yield {"sum": [*_written_out(old, x, before[0]), verdict]}
                yield from self._table(
                    x, {"old w": old, f"+ {times}y·x": step * y * x, "= new w": new}
                )
            else:
                yield {"sum": [f"score = {number(before[0])}", verdict]}
                yield {"say": f"So the score of every point z gains {times}y·K(x, z)."}
            now = f"The row now scores {number(after[0])}."
        yield {"say": " ".join([now, *self._pocket(t)])}

    def _pocket(self, t: int) -> list[str]:
        entered, record = self._trace.pocket_updates, self._trace.pocket_record
        if entered is None or record is None:
            return []
        held = self._history.pocketed(np.array(t))
        if entered[held] == t:
            return ["These weights are the best so far, so they go into the pocket."]
        return [
            f"The pocket keeps update {entered[held]:,}, with {counted(record[held], 'error')}."
        ]

    def _row(self, row: int) -> np.ndarray:
        """(x0, x)"""
        x = self._subject.X[row : row + 1]
        return np.append(self._trace.x0, x.toarray() if is_sparse(x) else x)

    def _weights(self, place: int, vector: int = 0) -> np.ndarray:
        """(w0, w)"""
        assert isinstance(self._stack, Linear)
        k = place * self._subject.n_vectors + vector
        return np.append(self._stack.intercept[k] / (self._trace.x0 or 1.0), self._stack.coef[k])

    def _table(self, x: np.ndarray, columns: dict[str, np.ndarray]) -> Iterator[WorkingItem]:
        """Every coordinate, or if they are many, those that move the most."""
        shown = np.arange(int(self._trace.x0 == 0), len(x))
        hidden = len(shown) - _MOST_COORDINATES
        if hidden > 0:
            moved = np.flatnonzero(x)
            shown = np.sort(moved[np.argsort(-abs(x[moved]), kind="stable")[:_MOST_COORDINATES]])
            hidden = len(moved) - len(shown)
        names = self._dataset.feature_names
        rows = [
            [names[j - 1][:40] if j else "x0", *(number(each[j], 5) for each in columns.values())]
            for j in shown.tolist()
        ]
        rest = [[f"{hidden:,} more", *["…"] * len(columns)]] * (hidden > 0)
        yield {"table": [["", *columns], *rows, *rest]}


def _times(step: float) -> str:
    return "" if step == 1 else f"{number(step)}·"


def _written_out(w: np.ndarray, x: np.ndarray, score: float) -> list[str]:
    def factor(value: float) -> str:
        return f"({number(value, 3)})" if value < 0 else number(value, 3)

    first = int(x[0] == 0)  # with no intercept there is no such term
    if len(x) - first > _MOST_TERMS:
        return [f"score = w·x = {number(score)}"]
    terms = (f"{factor(a)}×{factor(b)}" for a, b in zip(w[first:], x[first:], strict=True))
    return [f"score = {' + '.join(terms)} = {number(score)}"]
