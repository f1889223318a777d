"""The picture that explains the rule: w, x, and w + y x turning towards x or away from it."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from plakit.core.ties import mistakes
from plakit.visual.figures import captions, style
from plakit.visual.figures.arrows import draw_arrow, draw_turn, write_names
from plakit.visual.figures.boundaries import draw_lines
from plakit.visual.figures.canvas import Canvas, Look, grown
from plakit.visual.figures.drawing import marker
from plakit.visual.figures.shared_docs import picture
from plakit.visual.formulas import figure as number
from plakit.visual.formulas import vector
from plakit.visual.history import History
from plakit.visual.moves import Move, UpdatePlane, chosen_moves, rule_of
from plakit.visual.palette import marker_radius
from plakit.visual.scenes import BOUNDARY, OLD, Axis, Scene, shading_of
from plakit.visual.short_names import cut
from plakit.visual.subject import Drawn, Subject, Trained, evenly_drawn

_PANEL = (5.4, 6.9)  # inches
_MOST_ROWS = 200  # they are only the background
_LONGEST_CHANGE = 8  # letters, as in "+ 0.25 x"; more would cover the arrows
_FEW_ROWS = 50  # among more, a name is hard to read


@picture
def plot_update(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    update: int | None = None,
    ax: Axes | Sequence[Axes] | np.ndarray | None = None,
    label: object = None,
    **look: Unpack[Look],
) -> Figure:
    """Draw one update as three arrows, w, x and w + y x, and return the figure.

    Args:
        {parameters}
        ax: one axes for each panel.
        update: the number of the update, from 1. By default it shows one for each kind of mistake.

    >>> from plakit import Perceptron
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> figure = plot_update(Perceptron(trace=True).fit(X, y), X, y, update=5)
    >>> figure.axes[0].get_title("left")
    'y = +1: w turns towards x'
    """
    canvas, history = Canvas(**look), History.of(Subject.of(model, X, y), label)
    moves = chosen_moves(history, update)
    if ax is None:
        axes = canvas.panels(grown((_PANEL[0] * len(moves), _PANEL[1]), 0.7), 1, len(moves), 0.92)
    else:
        axes = canvas.given(ax)
        moves = moves[: len(axes)]
    of_features = all(move.suits_features for move in moves)
    for each, move in zip(axes, moves, strict=False):
        _draw(each, history.subject, move, move.plane(of_features))
        canvas.limit(each)
    notes = _notes(history.subject, moves[0], moves[0].plane(of_features))
    if any(0 < abs(move.scores).min() < 1e-12 * abs(move.scores).max() for move in moves):
        notes.append("A tiny score is what rounding leaves of 0.")
    if ax is None:
        if update is None and len(moves) == 1:
            notes.append(f"This run updated only on rows with y\xa0=\xa0{_signed(moves[0].y)}.")
        title = f"{history.name}, one update: {rule_of(history)}"
        captions.frame_figure(axes[0], canvas.titled(title), notes)
    else:
        captions.frame_figure(axes[0], canvas.titled(""), [])
        captions.footnote(axes[0], notes)
    return canvas.finish(axes[0])


def _notes(subject: Subject, move: Move, plane: UpdatePlane) -> list[str]:
    notes = ["The score is w\xa0·\xa0x. The boundary is dashed before the update, and solid after."]
    if move.has_x0:
        notes.append(f"Vectors begin with the entry for x0\xa0=\xa0{number(move.x[0])}.")
    if plane.left_out_x0:
        notes.append("The arrows leave it out, since w0 only shifts the line off the origin.")
    if not plane.has_coordinates:
        notes.append("The picture is the plane that holds w and x, so its angles are true.")
    return notes + ["Features are in scaled units."] * bool(subject.encoding.features.scale)


def _draw(ax: Axes, subject: Subject, move: Move, plane: UpdatePlane) -> None:
    x, old, new = (each @ plane.basis for each in (move.x, move.old, move.new))
    factor = _magnification(x, old, new)
    old, new, origin = factor * old, factor * new, np.zeros(2)
    _draw_boundaries(ax, subject, move, plane, np.array([origin, x, old, new]))
    _draw_background(ax, subject, move, plane)

    colour, change = style.colour(int(subject.marks[move.row])), _change(move.step)
    draw_arrow(ax, "new-w", (origin, new), style.ink(), 3.4)
    draw_arrow(ax, "old-w", (origin, old), style.muted(), 2.4)
    draw_arrow(ax, "x", (origin, x), colour, 2.4, gap=5)
    draw_arrow(ax, "move", (old, new), colour, 1.3)
    draw_turn(ax, old, new)
    is_short = len(change) <= _LONGEST_CHANGE
    names = [
        (new, f"w {change}" if is_short else "new w", style.ink()),
        (x, "x", colour),
        (old, "w" if old.any() else "w = 0", style.muted()),
    ]
    if is_short and old.any() and np.hypot(*new - old) > 0.045 * len(change) * ax.viewLim.width:
        names.append(((old + new) / 2, change.replace(" ", "", 1), colour))
    arrows = [(origin, x), (origin, old), (origin, new), (old, new)]
    write_names(ax, names, arrows, crowded=subject.n_rows > _FEW_ROWS)
    _write_working(ax, subject, move, colour)
    if factor != 1:
        note = ax.text(0.97, 0.03, f"Weights are drawn {number(factor)} times as long.")
        note.set(transform=ax.transAxes, ha="right", fontsize="small", bbox=style.backing())


def _write_working(ax: Axes, subject: Subject, move: Move, colour: str) -> None:
    """The title, and a line for each arrow in that arrow's colour."""
    verb = "the first w points" if not move.old.any() else "w turns" if move.turns else "w moves"
    way = "towards" if move.step > 0 else "away from"
    label = subject.encoding.labels.names[subject.marks[move.row]]
    named = "" if label.lstrip("+") == str(move.y) else f" ({cut(label, 16)})"
    before, after = _verdicts(move, subject.settings.ties)
    working = [
        f"x = {vector(move.x)}, at update {move.update:,}",
        f"w = {vector(move.old)}, {before}",
        f"w {_change(move.step)} = {vector(move.new)}, {after}",
    ]
    title = f"y = {_signed(move.y)}{named}: {verb} {way} x"
    captions.set_title(ax, title, working, [colour, style.muted(), style.ink()])


def _draw_boundaries(
    ax: Axes, subject: Subject, move: Move, plane: UpdatePlane, tips: np.ndarray
) -> None:
    """The old line and the new, in a square view that holds the `tips` and any line near them."""
    planes, span = {BOUNDARY: plane.line(move.new), OLD: plane.line(move.old)}, np.ptp(tips, axis=0)
    for c, *normal in planes.values():
        if abs(c) < np.hypot(*normal) * span.max():  # its point nearest the origin is held
            tips = np.vstack([tips, -c * np.array(normal) / np.dot(normal, normal)])
    centre = (tips.min(axis=0) + tips.max(axis=0)) / 2
    half = 0.72 * np.ptp(tips, axis=0).max() or 1.0  # it leaves room for the names at the tips
    x, y = (Axis("", middle - half, middle + half) for middle in centre)
    ax.set(xlim=(x.low, x.high), ylim=(y.low, y.high), aspect="equal", anchor="N")
    points = np.column_stack([x.share(tips[:, 0]), y.share(tips[:, 1])])
    lines = {key: shading_of(line) for key, line in planes.items()}
    draw_lines(ax, subject, Scene(x, y, points, np.zeros(len(points), bool), lines), {}, False)
    for line in ax.findobj(LineCollection):
        line.set(linewidth=style.zoom() ** 0.5, zorder=1)  # the arrows come first


def _draw_background(ax: Axes, subject: Subject, move: Move, plane: UpdatePlane) -> None:
    """The other rows, and coordinates if the plane has them."""
    rows = np.union1d(evenly_drawn(subject.n_rows, _MOST_ROWS), [move.row])
    points = subject.X[rows] @ plane.basis[int(move.has_x0) :]
    points = points + move.x[0] * plane.basis[0] * move.has_x0
    radius = marker_radius(len(rows)) * style.zoom() ** 0.5
    for code in np.unique(subject.marks[rows]).tolist():
        own = points[subject.marks[rows] == code]
        ax.plot(*own.T, ls="", alpha=0.45, zorder=0.8, gid=f"class-{code}", **marker(code, radius))
    disc = {"color": style.highlight(), "markersize": 24 * style.zoom() ** 0.5, "mew": 0}
    ax.plot(*move.x @ plane.basis, "o", zorder=0.9, gid="corrected", **disc)
    own = marker(int(subject.marks[move.row]), 6 * style.zoom() ** 0.5)
    ax.plot(*move.x @ plane.basis, zorder=1.5, **own)
    ax.plot(0, 0, "o", color=style.ink(), markersize=5, zorder=4)
    if not plane.has_coordinates:
        ax.set(xticks=[], yticks=[])
        return
    ax.axhline(0, color=style.ink(0.25), linewidth=0.8, zorder=0.6)
    ax.axvline(0, color=style.ink(0.25), linewidth=0.8, zorder=0.6)
    names = ["x0"] * move.has_x0 + [*subject.encoding.feature_names]
    across, up = (names[column.argmax()] if column.any() else "" for column in plane.basis.T)
    captions.set_axis_titles(ax, across, up, most_lines=2)


def _magnification(x: np.ndarray, old: np.ndarray, new: np.ndarray) -> float:
    """A small step leaves w too short to see. Only its direction matters to the line."""
    ratio = np.hypot(*x) / (max(np.hypot(*old), np.hypot(*new)) or np.inf)
    if ratio < 3:
        return 1.0
    power = 10.0 ** np.floor(np.log10(ratio * 1.001))
    return max(k * power for k in (1, 2, 5) if k * power <= ratio * 1.001)


def _verdicts(move: Move, ties: str) -> list[str]:
    """On the row, before the update and after it."""
    before, after = mistakes(move.scores[:, None], np.full(2, move.y > 0), ties)
    words = ["wrong" if before else "right", "still " * int(before) + "wrong" if after else "right"]
    pairs = zip(move.scores, words, strict=True)
    return [f"score\xa0{number(score)}:\xa0{word}" for score, word in pairs]


def _change(step: float) -> str:
    size = number(abs(step))
    return f"{'−' if step < 0 else '+'} {'' if size == '1' else size + ' '}x"


def _signed(y: int) -> str:
    return "+1" if y > 0 else "−1"
