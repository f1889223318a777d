"""The curves of a run, as numbers that Matplotlib and the report both draw."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from plakit.learn.fit import Fit, ResumableFit
from plakit.learn.settings import Settings
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import counted
from plakit.text.verdicts import bound_figure
from plakit.visual.history import Errors, History, count_errors, strides
from plakit.visual.subject import Subject

if TYPE_CHECKING:
    from plakit.separability.decision import Decision

MOST_POINTS = 300  # on a curve: one for every few pixels
LONGEST_LINEAR_AXIS = 1000  # updates; a longer run does most of its learning early
_PASS = "pass (epoch)"
# Places in the palette, for the training and the test rows. Beside a pocket, the live weights
# take the pale colours.
_MAIN, _LIVE, _RESULT = (1, 0), (6, 4), (2, 3)


class Series(NamedTuple):
    name: str
    x: np.ndarray
    y: np.ndarray
    colour: int  # a place in the palette
    # "thin" or "bold" curves, "stairs" that hold their value, a "limit", or "point"s.
    kind: str = "bold"
    dashed: bool = False


class Chart(NamedTuple):
    title: str
    y_title: str
    series: list[Series]
    x_scale: str  # "linear", "log", or "log1p", which has room for 0
    y_scale: str
    notes: list[str]
    x_title: str = "updates, t"
    counts: bool = False  # whether the heights are whole numbers


def errors_chart(
    history: History, test: Subject | None = None, updates: np.ndarray | None = None
) -> Chart:
    """Error rates of the live weights, of the pocket, and of a result that is neither."""
    subject, trace = history.subject, history.trace
    updates = history.chosen(MOST_POINTS) if updates is None else updates
    live, series, notes = history.stack(updates), [], history.thinning(updates)
    in_pocket = trace.pocket_updates is not None
    if trace.pocket_updates is not None and trace.pocket_record is not None:
        records = np.unique(history.pocketed(updates))  # all, unless the weights are very wide
        entered, record = trace.pocket_updates[records], trace.pocket_record[records]
        held, pocket = np.append(entered, history.total), history.stack(entered)
    is_pocket = subject.settings.traits.result == "pocket" and subject.fit.stop_reason != "search"
    own_result = not (history.ends_in_result or is_pocket)

    for rows, data in {"training": subject, "test": test}.items():
        if data is None:
            continue
        on_test = rows == "test"
        errors = count_errors(live, data, on_test)
        kind = "thin" if in_pocket or len(updates) > 100 else "bold"
        name = f"live weights, {rows}"
        colour = (_LIVE if in_pocket else _MAIN)[on_test]
        series.append(
            Series(name, updates, errors.percent, colour, kind, on_test and kind == "bold")
        )
        if not errors.exact:
            notes.append(f"Estimated on {errors.rows:,} of the {data.n_rows:,} {rows} rows.")
        if in_pocket:
            kept = (
                count_errors(pocket, data, True) if on_test else Errors(record, data.n_rows, True)
            )
            rates = np.append(kept.percent, kept.percent[-1])
            series.append(Series(f"pocket, {rows}", held, rates, _MAIN[on_test], "stairs", on_test))
            if not on_test and len(entered) > 1:
                series.append(Series("the pocket changes", entered[1:], rates[1:-1], 1, "point"))
        if own_result:
            rate = count_errors(subject.fit.classifier, data, on_test).percent
            name = f"{subject.origin[0].lower()}{subject.origin[1:]}, {rows}"
            ends = np.array([0, history.total])
            series.append(Series(name, ends, rate.repeat(2), _RESULT[on_test], "limit", on_test))
    scale = update_scale(history.total)
    title = f"{history.name}: errors over {counted(history.total, 'update')}"
    return Chart(title, "rows wrong (%)", series, scale, "linear", notes)


def passes_chart(history: History) -> Chart:
    """The updates of each pass, and the rows that are wrong at its end."""
    subject, trace = history.subject, history.trace
    passes, ends, notes = history.chosen_passes(MOST_POINTS)
    so_far = np.append(0, np.cumsum(trace.mistakes))
    made = so_far[ends] - so_far[np.searchsorted(trace.passes, passes)]
    errors = count_errors(history.stack(np.unique(ends)), subject)
    wrong = errors.counts[np.unique(ends, return_inverse=True)[1]] * subject.n_rows / errors.rows
    if not errors.exact:
        notes.append(f"Wrong rows are estimated on {errors.rows:,} of the {subject.n_rows:,}.")
    settings = subject.settings
    # With either option, the run also counts corrections that are not new mistakes.
    counts_more = settings.repeat or settings.parameters().get("margin")
    name = "corrections" if counts_more else "mistakes"
    series = [
        Series(f"{name} during the pass", passes, made.astype(float), 1),
        Series("rows wrong at its end", passes, wrong, 0, dashed=True),
    ]
    title = f"{history.name}: {name} in each pass"
    return Chart(
        title, "rows", series, update_scale(passes[-1], "log"), "linear", notes, _PASS, counts=True
    )


def cost_chart(runs: Sequence[tuple[Fit, Settings]]) -> Chart:
    """Adaline's cost in each pass, for one model or for several with different steps."""
    series, notes = [], []
    for k, (fit, settings) in enumerate(runs):
        if not len(costs := fit.costs):
            raise InputError(
                f"{settings.title} has no cost to draw. Draw its passes, or train with "
                f"{option('algorithm', 'adaline')}."
            )
        name = f"{'batch, ' * settings.batch}step\xa0{cast(ResumableFit, fit.runs[0]).step:.3g}"
        name += ": it diverged" * (fit.stop_reason == "diverged")
        shown = strides(len(costs) - 1, MOST_POINTS)
        shown = shown[np.isfinite(costs[shown])]
        series.append(Series(name, shown + 1, costs[shown], (1, 0, 2, 3, 4, 5, 6)[k % 7]))
        notes += ["The cost is summed over the classes."] * (len(fit.runs) > 1)
        notes += [f"Thinned to {MOST_POINTS} passes."] * (len(costs) > MOST_POINTS)
    heights = np.concatenate([each.y for each in series])
    y_scale = "log" if 0 < heights.min() < heights.max() / 1000 else "linear"
    x_scale = update_scale(max(each.x[-1] for each in series), "log")
    y_title, notes = "cost, ½ Σ (y − score)²", list(dict.fromkeys(notes))
    return Chart("Adaline: the cost in each pass", y_title, series, x_scale, y_scale, notes, _PASS)


def update_scale(last: int, long: str = "log1p") -> str:
    return "linear" if last <= LONGEST_LINEAR_AXIS else long


def proof_chart(history: History, verdict: "Decision") -> Chart:
    """Novikoff's two limits, with the run between them. Weights are in units of the step."""
    if reason := why_no_proof(history, verdict):
        raise InputError(reason)
    updates = history.chosen(MOST_POINTS)[1:]
    x0, step = history.trace.x0 or 1.0, history.trace.eta
    weights = history.trace.weights(updates) / step
    weights[:, 0] /= x0
    found, margin, bound = verdict.float_separator(), verdict.margin, verdict.mistake_bound
    assert found and margin and bound
    (intercept, coef), radius = found, verdict.radius
    widest = np.append(intercept / x0, coef)
    along = weights @ (widest / math.hypot(*widest))
    ends, meeting = np.array([1, bound]), np.array([bound])
    series = [
        Series("ceiling: √t · R", ends, np.sqrt(ends) * radius, 0, "limit", True),
        Series("length |w|", updates, np.linalg.norm(weights / radius, axis=1) * radius, 0),
        Series("progress w* · w", updates, along, 1),
        Series("floor: t · ρ", ends, ends * margin, 1, "limit", True),
        Series(
            f"they meet at (R/ρ)²\xa0=\xa0{bound_figure(bound)}",
            meeting,
            meeting * margin,
            2,
            "point",
        ),
    ]
    notes = [
        f"R = {radius:.6g} and ρ = {margin:.6g}. Since w* · w ≤ |w|, "
        "the run must end before the floor passes the ceiling.",
        *history.thinning(updates),
    ]
    title = f"{history.name}: why it must stop"
    return Chart(title, "size of w" + " / step" * bool(step != 1), series, "log", "log", notes)


def why_no_proof(history: History, verdict: "Decision") -> str | None:
    """What keeps the convergence proof from covering this run, if anything does."""
    subject, trace = history.subject, history.trace
    if not subject.is_linear or trace.is_joint:
        return "The proof is drawn for one weight vector: not for a kernel or a joint run."
    if not history.total:
        return "This run made no update, so there is nothing to prove."
    if not trace.is_additive:
        return (
            "The proof covers PLA's own update, w + y x on one wrong row at a time, with equal "
            "steps and no penalty. This run has another rule. Draw its errors instead."
        )
    if not trace.is_textbook:
        return (
            "The proof covers a run from zero weights, with equal steps, no margin and no fixed "
            "intercept."
        )
    if verdict.separable is None:
        return "Whether the data is separable was not decided, and the proof needs a separator."
    if not verdict.separable:
        return "The data is not separable, so PLA never converges. Draw its errors instead."
    if verdict.mistake_bound == math.inf or verdict.float_separator() is None:
        return "The gap between the classes is too fine to draw in floating point."
    return None
