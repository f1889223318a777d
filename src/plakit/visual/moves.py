"""One update as arrows in a plane: w, x and the new w, with true lengths and angles."""

from typing import NamedTuple, cast

import numpy as np

from plakit.core.matrix import is_sparse
from plakit.learn.hyperplanes import Linear
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.visual.formulas import textbook_weights
from plakit.visual.history import History

_CANDIDATES = 20  # of each kind of mistake, among which a clear one is sought
_ONE_ROW = "The picture of an update shows a multiple of one row being added to w."
_LEAST_SINE = 0.2  # arrows closer than about 12 degrees cover each other's labels


class UpdatePlane(NamedTuple):
    basis: np.ndarray  # two columns of length 1, at right angles
    has_coordinates: bool  # whether those are two of the learner's own
    left_out_x0: float  # x0, if the basis leaves its coordinate out; else 0

    def line(self, w: np.ndarray) -> np.ndarray:
        """(c, a, b): a point (u, v) of the plane scores c + a*u + b*v."""
        return np.append(w[0] * self.left_out_x0, w @ self.basis)


class Move(NamedTuple):
    """Vectors as the learner has them: (x0, x1, ...) and (w0, w1, ...), or with no x0."""

    old: np.ndarray
    new: np.ndarray
    x: np.ndarray
    y: int
    scores: np.ndarray  # of x, under the old and the new weights, as the learner rounded them
    has_x0: bool
    update: int
    row: int

    @classmethod
    def of(cls, history: History, update: int) -> "Move":
        trace, row = history.trace, int(history.trace.rows[update - 1])
        x = history.subject.X[row : row + 1]
        both = cast(Linear, history.stack(np.array([update - 1, update])))
        (old, new), scores = textbook_weights(both, trace.x0), both.scores(x)[0]
        x = np.append([trace.x0] * bool(trace.x0), x.toarray() if is_sparse(x) else x)
        y = 1 if history.subject.codes[row] else -1
        return cls(old, new, x, y, scores, bool(trace.x0), update, row)

    @property
    def holds_w0(self) -> bool:
        return self.has_x0 and self.old[0] == self.new[0]

    @property
    def step(self) -> float:
        """The c for which new = old + c * x, apart from a weight of x0 that is held."""
        x, change = self.x[int(self.holds_w0) :], (self.new - self.old)[int(self.holds_w0) :]
        return float(change @ x / (x @ x or 1.0))

    @property
    def turns(self) -> bool:
        return _sine(self.old, self.new) > 1e-9

    @property
    def suits_features(self) -> bool:
        """Whether the plane of its two features tells the same story as all its coordinates.

        That plane leaves x0 out, so its arrows may be in line, or their angle on the other side of
        90 degrees.
        """
        w, x = self.old[int(self.has_x0) :], self.x[int(self.has_x0) :]
        if len(x) != 2 or not self.has_x0 or self.holds_w0:
            return len(x) == 2
        if not self.old.any():
            return bool(x.any())
        return _sine(w, x) > 1e-9 and (w @ x) * self.scores[0] > 0

    def plane(self, of_features: bool) -> UpdatePlane:
        """That of the two features or, failing that, the one that holds w and x."""
        size, first = len(self.x), int(self.has_x0 and (of_features or self.holds_w0))
        if size - first <= 2:
            return UpdatePlane(np.eye(size, 2, -first), True, self.x[0] * first)
        basis = np.linalg.qr(np.column_stack([self.x, self.old])[first:])[0]
        # Turn it to look as much like the plane of the last two features as it can.
        left, _, right = np.linalg.svd(basis[-2:].T)
        return UpdatePlane(
            np.vstack([np.zeros((first, 2)), basis @ left @ right]), False, self.x[0] * first
        )


def rule_of(history: History) -> str:
    """The update in symbols."""
    plain = (history.trace.steps == 1).all()
    own = history.subject.settings.traits.formulas.get("")
    return own[0] if own else "w ← w + y·x" if plain else "w ← w + η·y·x"


def chosen_moves(history: History, update: int | None) -> list[Move]:
    """That update or, by default, a clear one of each kind: for y = +1 and for y = -1."""
    trace = history.trace
    if not history.subject.is_linear:
        raise InputError("A kernel model has no vector w to draw. Draw its steps instead.")
    if trace.is_joint:
        raise InputError(
            "An update of a joint run moves two vectors. To draw one class's w, train with "
            f"{option('algorithm', 'pla')} and {option('multiclass', 'ovr')}."
        )
    if trace.is_batch or history.subject.settings.is_penalised:
        how = "sums many rows" if trace.is_batch else "also shrinks w, for the penalty"
        raise InputError(f"{_ONE_ROW} Each update of this run {how}. Draw its steps instead.")
    if not rule_of(history).startswith("w ← w +"):
        raise InputError(f"{_ONE_ROW} This rule multiplies the weights. Draw its steps instead.")
    if not history.total:
        raise InputError("This run made no update, so there is none to draw.")
    if update is None:
        kinds = (np.flatnonzero(trace.labels == y)[:_CANDIDATES] + 1 for y in (1, -1))
        groups = [kind.tolist() for kind in kinds if len(kind)]
    elif isinstance(update, int | np.integer) and 1 <= update <= history.total:
        groups = [[int(update)]]
    else:
        raise InputError(f"This run has updates 1 to {history.total:,}, and no update {update!r}.")
    return [max((Move.of(history, t) for t in group), key=_clearness) for group in groups]


def _clearness(move: Move) -> tuple[bool, ...]:
    """`max` takes the first of equals, and early weights are the simplest."""
    first = int(move.has_x0 and (move.suits_features or move.holds_w0))
    old, new, x = move.old[first:], move.new[first:], move.x[first:]
    turns, is_mistake = _sine(old, x) > _LEAST_SINE, move.y * move.scores[0] <= 0
    apart = min(_sine(new, x), _sine(old, new)) > _LEAST_SINE
    is_cured = move.y * move.scores[1] > 1e-9 * abs(move.scores[0])
    return bool(move.old.any()), is_mistake, turns, move.suits_features, apart, is_cured


def _sine(a: np.ndarray, b: np.ndarray) -> float:
    """Of the angle between two vectors; 0 if one is zero."""
    if not (a.any() and b.any()):
        return 0.0
    a, b = (v / np.linalg.norm(v) for v in (a / abs(a).max(), b / abs(b).max()))
    return float(np.linalg.norm(a - (a @ b) * b))
