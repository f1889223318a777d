"""Slow, obvious versions of each algorithm, in plain Python floats: the oracles."""

import math
from dataclasses import dataclass, field
from itertools import count

MASK = 2**64 - 1


def splitmix(state, step):
    z = (state + (step + 1) * 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & MASK
    return z ^ (z >> 31)


def passes(order, n, seed):
    """The rows of each pass."""
    rows, stream = list(range(n)), splitmix(seed, 0)

    def below(time, limit):
        return (splitmix(stream, time) >> 32) * limit >> 32

    for done in count():
        if order == "random":
            rows = [below(done * n + k, n) for k in range(n)]
        elif order == "shuffle" or (order == "random-cycle" and done == 0):
            for k in range(n):
                other = k + below(done * n + k, n - k)
                rows[k], rows[other] = rows[other], rows[k]
        yield rows


def score(w, x, x0):
    """w is (w0, *coefficients)."""
    total = 0.0
    for weight, value in zip(w[1:], x, strict=True):
        total += weight * value
    return total + w[0] * x0


def rival(scores, label, ties, margin=0.0):
    """None if the row is right. With one score the label is +1 or -1, else a class from 0."""
    if len(scores) == 1:
        other, lead, later = 0, label * scores[0], label > 0
    else:
        others = [c for c in range(len(scores)) if c != label]
        other = max(reversed(others) if ties == "positive" else others, key=scores.__getitem__)
        lead, later = scores[label] - scores[other], label > other
    if lead == 0 and margin == 0 and ties == ("positive" if later else "negative"):
        return None
    return other if lead <= margin else None


@dataclass
class History:
    weights: list  # at the start and after each update: a vector for each class, or just one
    rows: list = field(default_factory=list)
    pass_of_update: list = field(default_factory=list)
    after_visit: list = field(default_factory=list)
    passes: int = 0
    stop_reason: str = ""


def perceptron(
    X,
    labels,
    *,
    vectors=1,
    max_iter=1000,
    max_updates=None,
    order="cyclic",
    patience=None,
    ties="mistake",
    eta0=1.0,
    x0=1.0,
    repeat=False,
    margin=0.0,
    random_state=0,
    row_weights=None,
    start=None,
    similarities=None,
):
    """PLA. Given `similarities`, the kernel matrix, the weights are one for each row of it."""
    scored = X = [[float(value) for value in row] for row in X]
    n = len(X)
    if similarities is not None:
        scored, X = similarities, [[float(i == j) for j in range(n)] for i in range(n)]
    row_weights = [1.0] * n if row_weights is None else row_weights
    history = History([start or [[0.0] * (len(X[0]) + 1)] * vectors])

    def judge(i):
        scores = [score(w, scored[i], x0) for w in history.weights[-1]]
        return rival(scores, labels[i], ties, margin) if row_weights[i] else None

    def update(i, other):
        moves = {0: labels[i]} if vectors == 1 else {labels[i]: 1, other: -1}
        new = list(history.weights[-1])
        for c, sign in moves.items():
            step = eta0 * sign * row_weights[i]
            new[c] = [w + step * x for w, x in zip(new[c], [x0, *X[i]], strict=True)]
        history.weights.append(new)
        history.rows.append(i)
        history.pass_of_update.append(history.passes)

    def run():
        quiet = 0
        for rows in passes(order, n, random_state):
            history.passes += 1
            before = len(history.rows)
            for i in rows:
                quiet += 1
                while (other := judge(i)) is not None:
                    update(i, other)
                    quiet = 0
                    if not repeat or len(history.rows) == max_updates:
                        break
                history.after_visit.append(history.weights[-1])
                if len(history.rows) == max_updates:
                    return "max_updates"
                if patience and quiet >= math.ceil(patience * n):
                    return "patience"
                if order == "first-mistake" and quiet == 0:
                    break
            clean = len(history.rows) == before and not patience
            if clean and all(judge(i) is None for i in range(n)):
                return "converged"
            if history.passes == max_iter:
                return "max_iter"
        raise AssertionError

    history.stop_reason = run()
    return history


def errors(weights, X, labels, x0=1.0, ties="mistake", row_weights=None):
    """The total weight of the rows that are wrong."""
    wrong = [
        rival([score(w, list(map(float, x)), x0) for w in weights], label, ties) is not None
        for x, label in zip(X, labels, strict=True)
    ]
    return (
        sum(wrong)
        if row_weights is None
        else sum(map(float.__mul__, row_weights, map(float, wrong)))
    )


def pocket(history, X, labels, **rule):
    """The update whose weights end in the pocket, and the errors after each update."""
    curve = [errors(weights, X, labels, **rule) for weights in history.weights]
    return curve.index(min(curve)), curve


def _sign(value):
    return int(value > 0) - int(value < 0)


def descent(
    X,
    labels,
    *,
    adaline=False,
    vectors=1,
    max_iter,
    order="cyclic",
    ties="mistake",
    eta0=1.0,
    x0=1.0,
    margin=0.0,
    fixed_intercept=False,
    batch=False,
    decay=0.0,
    penalty=None,
    alpha=0.0001,
    l1_ratio=0.15,
    row_weights=None,
):
    """Adaline or PLA, with every weight penalised at every visit.

    Returns the weights after each update, whether its rows were wrong, and each pass's cost.
    """
    n, width = len(X), len(X[0]) + 1
    share = {"l2": 0, "l1": 1}.get(penalty, l1_ratio)
    l2, l1 = ((1 - share) * alpha, share * alpha) if penalty else (0, 0)
    W, sums = ([[0.0] * width for _ in range(vectors)] for _ in range(2))
    path, mistakes, costs, owed, taken = [], [], [], 0.0, [0.0] * width

    for done, rows in zip(range(max_iter), passes(order, n, 0), strict=False):
        costs.append(0.0)
        moved = wrong = 0
        for k, i in enumerate(rows):
            eta = eta0 / (1 + (done if batch else done * n + k)) ** decay
            weight = 1.0 if row_weights is None else row_weights[i]
            scores = [score(w, X[i], x0) for w in W]
            other = rival(scores, labels[i], ties, margin) if weight else None
            pull = (1 - labels[i] * scores[0]) * (weight > 0) if adaline else other is not None
            costs[-1] += weight * pull * pull / 2
            if not (pull or penalty):
                continue
            moved, wrong = moved + 1, wrong + (other is not None)
            if not batch:
                W[0][1:] = [w * max(0, 1 - eta * l2) for w in W[0][1:]]
            for c, sign in ({0: labels[i]} if vectors == 1 else {labels[i]: 1, other: -1}).items():
                for j, x in enumerate([x0 * (not fixed_intercept), *X[i]]):
                    (sums if batch else W)[c][j] += eta * pull * weight * sign * x
            if not batch:
                owed += eta * l1
                for j, w in enumerate(W[0][1:] if l1 else [], 1):
                    W[0][j] = _sign(w) * max(0, abs(w) - (owed + _sign(w) * taken[j]))
                    taken[j] += W[0][j] - w
                path.append([list(w) for w in W])
                mistakes.append(int(other is not None))
        if not moved:
            break
        if batch:
            for w, change in zip(W, sums, strict=True):
                new = [v * max(0, 1 - n * eta * l2) + s for v, s in zip(w, change, strict=True)]
                w[:] = [
                    w[0] + change[0],
                    *(_sign(v) * max(0, abs(v) - n * eta * l1) for v in new[1:]),
                ]
                change[:] = [0.0] * width
            path.append([list(w) for w in W])
            mistakes.append(wrong)
    return path, mistakes, costs


def passive_aggressive(
    X, labels, *, max_iter, order="cyclic", variant="I", C=1.0, row_weights=None
):
    """The weights after each update."""
    path = [[0.0] * (len(X[0]) + 1)]
    row_weights = [1.0] * len(X) if row_weights is None else row_weights
    for _, rows in zip(range(max_iter), passes(order, len(X), 0), strict=False):
        for i in rows:
            loss = 1 - labels[i] * score(path[-1], X[i], 1.0)
            if loss > 0 and row_weights[i]:
                square, weight = score([0, *X[i]], X[i], 0), row_weights[i]
                if variant == "plain":
                    step = loss / (square + 1) * (weight / max(1, *row_weights))
                elif variant == "I":
                    step = min(C, loss / square) * weight if square else 0
                else:
                    step = loss / (square + 0.5 / C) * weight
                path.append(
                    [w + step * labels[i] * x for w, x in zip(path[-1], [1, *X[i]], strict=True)]
                )
    return path[1:]


def winnow(
    X,
    labels,
    *,
    max_iter,
    order="cyclic",
    promotion=2,
    demotion=None,
    threshold=None,
    row_weights=None,
):
    """The weights after each update."""
    path = [[-(threshold or len(X[0]))] + [1.0] * len(X[0])]
    for _, rows in zip(range(max_iter), passes(order, len(X), 0), strict=False):
        for i in rows:
            w, weight = (
                path[-1],
                1.0 if row_weights is None else row_weights[i] / max(1, *row_weights),
            )
            if weight and (score(w, X[i], 1.0) >= 0) != (labels[i] > 0):
                factor = (
                    promotion if labels[i] > 0 else 1 / promotion if demotion is None else demotion
                )
                path.append(
                    [w[0], *(v * factor ** (weight * x) for v, x in zip(w[1:], X[i], strict=True))]
                )
    return path[1:]
