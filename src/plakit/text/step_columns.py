"""The columns of a table of steps, and how their numbers are written."""

from collections.abc import Sequence
from decimal import MAX_PREC, ROUND_DOWN, Context, Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from plakit.support.display import TextTable

if TYPE_CHECKING:
    from plakit.learn.stepping import Step, SteppedRun
    from plakit.workflows.step_tables import StepTable

_LONGEST = 12  # digits: a longer number is no longer hand arithmetic, and is cut for the reader
_CUT_TO = 6


class StepColumn(NamedTuple):
    title: str
    cells: list[Any]  # None where it does not apply
    parts: Sequence[str] = ()  # for a column of vectors, the name of each entry


def columns(table: "StepTable") -> list[StepColumn]:
    runs, settings = table.runs, table.exercise.settings
    classes = table.exercise.dataset.encoding.labels.names
    rows = [(run, step) for run in runs for step in run.steps]
    visits = [None if step.row is None else (run, step) for run, step in rows]
    first = int(len(table.point(0)) == table.exercise.dataset.n_features)  # 1 if there is no x0
    numbers = range(first, first + len(table.point(0)))
    places = [step.row for _, step in rows]
    points = {row: table.point(row) for row in set(places) if row is not None}
    is_joint = runs[0].problem.n_vectors > 1

    found = [
        StepColumn("update", [step.update for _, step in rows]),
        StepColumn("pass", [v and v[1].pass_number for v in visits]),
        StepColumn("point", [None if row is None else row + 1 for row in places]),
        StepColumn(
            "x",
            [None if row is None else points[row] for row in places],
            [f"x{j}" for j in numbers],
        ),
    ]
    if len(runs) > 1:
        names = [name for name, run in zip(classes, runs, strict=True) for _ in run.steps]
        found.insert(0, StepColumn("class", names))
    labels = [v and int(v[0].problem.labels[v[1].row]) for v in visits]
    if is_joint:
        found += [
            StepColumn("y", [None if label is None else classes[label] for label in labels]),
            StepColumn(
                "scores", [v and v[1].scores for v in visits], [f"score {c}" for c in classes]
            ),
            StepColumn("prediction", [v and _winner(v[1], settings.ties, classes) for v in visits]),
        ]
    else:
        found += [
            StepColumn("y", labels),
            StepColumn("score", [v and v[1].scores[0] for v in visits]),
            StepColumn("prediction", [v and _sign(v[1].scores[0], settings.ties) for v in visits]),
        ]

    if runs[0].rule.has_cost:
        found += [StepColumn("y - score", [v and _error(*v) for v in visits])]
    elif not runs[0].rule.additive and any(step.size not in (0, runs[0].eta) for _, step in rows):
        number = Decimal if table.is_exact else float
        found += [StepColumn("step", [v and number(str(v[1].size)) for v in visits])]

    def waits(step: "Step") -> bool:
        return settings.batch and step.row is not None

    def vectors(title: str, prefix: str, steps: list["Step"]) -> list[StepColumn]:
        return [
            StepColumn(
                title + name,
                [None if waits(step) else table.shown(step.weights[c]) for step in steps],
                [f"{prefix}w{j}{name}" for j in numbers],
            )
            for c, name in enumerate([f" {c}" for c in classes] if is_joint else [""])
        ]

    if table.is_dual:
        parts = [f"alpha{i + 1}" for i in range(len(table.exercise.X))]
        found += [StepColumn("new alpha", [a for run in runs for a in table.alphas(run)], parts)]
        if settings.x0:
            title = "b" if settings.x0 == 1 else "w0"
            found += [StepColumn(title, [step.weights[0, -1] for _, step in rows])]
    else:
        found += vectors("new w", "", [step for _, step in rows])
    if settings.traits.result == "pocket":
        pockets = [run.steps[step.pocket] for run, step in rows]
        found += [StepColumn("errors", [step.errors for _, step in rows])]
        found += vectors("pocket w", "pocket ", pockets)
        found += [StepColumn("pocket errors", [step.errors for step in pockets])]
    return found


def _error(run: "SteppedRun", step: "Step") -> Decimal | float:
    label, score = int(run.problem.labels[step.row]), step.scores[0]
    return Context(MAX_PREC).subtract(label, score) if isinstance(score, Decimal) else label - score


def _sign(score: float, ties: str) -> int:
    """0 for a score of 0 that is wrong for either label."""
    return (1 if score > 0 else -1) if score else {"negative": -1, "positive": 1}.get(ties, 0)


def _winner(step: "Step", ties: str, classes: list[str]) -> str:
    best = [c for c, score in zip(classes, step.scores, strict=True) if score == max(step.scores)]
    return "tie" if len(best) > 1 and ties == "mistake" else best[-(ties == "positive")]


def flattened(columns: list[StepColumn]) -> dict[str, list[Any]]:
    """With one number in each cell."""
    flat: dict[str, list[Any]] = {}
    for title, cells, parts in columns:
        each = {name: [cell and cell[j] for cell in cells] for j, name in enumerate(parts)}
        flat |= each or {title: cells}
    return flat


def for_reading(table: "StepTable") -> TextTable:
    """With a vector in one cell, as a textbook prints it."""
    titles = [column.title for column in table.columns]

    def text(title: str, row: dict[str, Any]) -> str:
        if title == "x" and row["x"] is None:
            return "batch" if row["update"] else "start"
        if title in ("y", "prediction") and row[title] == 1:
            return "+1"
        return briefly(row[title], table.shows_rounding)

    cells = zip(*(column.cells for column in table.columns), strict=True)
    rows = (dict(zip(titles, row, strict=True)) for row in cells)
    return TextTable(titles, [[text(title, row) for title in titles] for row in rows])


def in_full(cell: Any) -> str:
    """
    >>> in_full(Decimal("-0.250")), in_full(Decimal("-0.0")), in_full(0.1 + 0.2), in_full(3.0)
    ('-0.25', '0', '0.30000000000000004', '3')
    """
    if isinstance(cell, Decimal | float):
        text = f"{cell:f}" if isinstance(cell, Decimal) else repr(float(cell))
        return (
            (text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text)
            if cell
            else "0"
        )
    return "" if cell is None else str(cell)


def briefly(cell: Any, every_digit: bool = False) -> str:
    """A long decimal is cut and ends in dots. A float is rounded.

    >>> briefly([Decimal(2) / 3, 0.1 + 0.2, Decimal(10**15 + 1)])
    '(0.666666..., 0.3, 1000000000000001)'
    """
    if isinstance(cell, list):
        return f"({', '.join(briefly(entry, every_digit) for entry in cell)})"
    text = in_full(cell)
    if every_digit or not isinstance(cell, Decimal | float):
        return text
    whole, _, fraction = text.lstrip("-").partition(".")
    digits = max(_CUT_TO, len(whole) + 1)
    if isinstance(cell, float):
        return f"{cell + 0.0:.{digits}g}"
    if len((whole + fraction).lstrip("0")) <= _LONGEST or len(fraction) < 2:
        return text
    return f"{Context(digits, ROUND_DOWN).plus(cell):f}..."
