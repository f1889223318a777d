"""One run and one verdict, as sections of the page and the data behind their pictures."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike

from plakit.data import Dataset
from plakit.learn.blame import Blame
from plakit.model import Evaluation
from plakit.separability.decision import Decision
from plakit.support.doors import by_door, option
from plakit.text import evaluations
from plakit.text.blame import explain_blame
from plakit.text.phrases import counted, share
from plakit.text.verdicts import bound_figure, explain, updates_allowed
from plakit.visual import charts
from plakit.visual.evidence import markable
from plakit.visual.history import History
from plakit.visual.report import listings, payload
from plakit.visual.report.arithmetic import WorkedSteps
from plakit.visual.report.markup import fold, number, paragraphs, table, tag
from plakit.visual.report.remarks import rule_of
from plakit.visual.report.weights import weights
from plakit.visual.scenes import SceneLayout
from plakit.visual.subject import Subject
from plakit.visual.web.page import as_json

# The runs on a page share these, which keep it quick to open and small enough to send by mail.
PLAYER_BYTES = 1_800_000
_MOST_STEPS = 240
_MOST_POINTS = 1500
_MOST_MOVING_POINTS = 600  # a projection stores each point's place at every step


@dataclass
class RunSections:
    dataset: Dataset
    history: History
    code: int  # the dataset's class that is +1 here
    verdict: Decision | None = None
    blame: Blame | None = None
    test: Subject | None = None
    n_runs: int = 1  # on the page
    data: payload.Fields = field(default_factory=dict)  # filled as the sections are made
    updates: np.ndarray | None = None  # the player's; the chart of errors has a value at each

    def player(self, *introduction: str) -> Element:
        history, subject = self.history, self.history.subject
        moving = subject.encoding.features.base_width > 2
        most_rows = (_MOST_MOVING_POINTS if moving else _MOST_POINTS) // (1 + self.n_runs // 6)
        most = max(16, _MOST_STEPS // self.n_runs)
        while True:
            updates = history.chosen(most)
            layout, steps = history.steps(updates, most_rows, grid=80)
            worked = WorkedSteps(history, self.dataset, updates)
            frames = [
                payload.scene(step.scene, with_points=moving or k == 0) | worked.fields(step)
                for k, step in enumerate(steps)
            ]
            excess = len(as_json(frames)) * self.n_runs / PLAYER_BYTES
            if excess <= 1 or len(updates) <= 2:
                break
            most = int(len(updates) / excess * 0.8)  # ragged regions take many points
        self.updates = updates
        self.data["player"] = payload.rows_and_classes(layout, self.dataset) | {"frames": frames}
        notes = layout.notes(of_steps=True) + history.thinning(updates)
        if subject.encoding.features.scale and subject.is_linear:
            notes.append("The working is in scaled units, as the learner saw them.")
        when, formulas = rule_of(history)
        keys = tag("span.on-screen", "The arrow keys step through the run.")
        return tag(
            "section",
            tag("h2", f"{history.name}, step by step"),
            *paragraphs(introduction),
            tag("div.player.card"),
            tag("div.rule", tag("strong", "The rule. "), when, *paragraphs(formulas, "span.sum")),
            tag("p.note", *(f"{note} " for note in notes), keys),
        )

    def curves_and_weights(self) -> list[Element]:
        history, subject = self.history, self.history.subject
        errors = charts.errors_chart(history, self.test, self.updates)
        curves = self._chart("errors", errors, listings.pocket_changes(history))
        listing = tag("div.card", *weights(history, self.dataset, self.n_runs))
        sections = [
            tag(
                "section.pair",
                tag("div", tag("h2", "Errors along the way"), curves),
                tag("div", tag("h2", "The weights"), listing),
            )
        ]
        if np.isfinite(subject.fit.costs).any():
            cost = self._chart("cost", charts.cost_chart([(subject.fit, subject.settings)]))
            sections.append(tag("section.cost", tag("h2", "The cost in each pass"), cost))
        return sections

    def evidence(self, headlined: bool = False) -> list[Element]:
        """The bound, or the witness; and then the rows that are in the way.

        If `headlined`, the page's heading has given the verdict already.
        """
        if (verdict := self.verdict) is None:
            return self._rows_in_the_way()
        first, *rest = explain(verdict, self.dataset, self.code)
        words = [*paragraphs([first] * (not headlined), "p.verdict"), *paragraphs(rest)]
        heading, cards = "Can a hyperplane split the classes?", [tag("div.card", *words)]
        if verdict.witness is not None:
            heading, subject = "Why no hyperplane can do it", self.history.subject
            most = _MOST_POINTS // (1 + self.n_runs // 3)
            picture, self.data["still"] = still(subject, self.dataset, most, verdict.witness.rows)
            listing = listings.witness_table(subject, self.dataset, verdict, self.n_runs)
            cards = [tag("div.pair", picture, *cards), tag("div.card", listing)]
        elif not charts.why_no_proof(self.history, verdict):
            heading = "Why PLA must stop"
            picture = self._chart("proof", charts.proof_chart(self.history, verdict))
            more = words if headlined else [fold("More on w* and the data", *words)]
            proof = tag("div.card", *self._proof(verdict))
            cards = [tag("div.pair", picture, proof), tag("div.card", *more)]
        elif not words:
            return self._rows_in_the_way()
        return [tag("section", tag("h2", heading), *cards), *self._rows_in_the_way()]

    def _proof(self, verdict: Decision) -> list[Element]:
        assert verdict.margin and verdict.mistake_bound
        given = (
            "Let w* be the widest separator, of length 1. Every row is at least "
            f"ρ\xa0=\xa0{number(verdict.margin)} from it, and none is longer than "
            f"R\xa0=\xa0{number(verdict.radius)}."
        )
        bound = bound_figure(verdict.mistake_bound)
        steps = {
            "Each update adds at least ρ to w* · w:": "w* · w ≥ t · ρ",
            "It corrects a mistake, so it adds at most R² to |w|²:": "|w| ≤ √t · R",
            "But w* · w cannot be more than |w|:": f"t ≤ (R/ρ)² = {bound}",
        }
        allowed = updates_allowed(verdict.mistake_bound)
        return [
            tag("p", given),
            tag("ol", *(tag("li", why, tag("div.sum", what)) for why, what in steps.items())),
            tag("p.verdict", f"That allows {allowed}. This run made {self.history.total:,}."),
        ]

    def _chart(self, name: str, chart: charts.Chart, more: Element | None = None) -> Element:
        self.data[name] = payload.chart(chart)
        notes = tag("p.note", " ".join(chart.notes)) if chart.notes else None
        return tag("div.card.figure", tag("div.chart", data_name=name), notes, more)

    def _rows_in_the_way(self) -> list[Element]:
        subject = self.history.subject
        if self.blame is None:
            is_inseparable = self.verdict is not None and self.verdict.separable is False
            return wrong_rows(subject, self.dataset, self.n_runs, is_inseparable)
        if not len(self.blame.rows):
            return []
        words = paragraphs(explain_blame(self.blame, self.dataset))
        way = by_door(command=f"pla check --blame {option('json')}", python="blame.rows")
        listing = listings.scored_rows(subject, self.dataset, self.blame.rows, self.n_runs, way)
        return [tag("section", tag("h2", "The rows to blame"), tag("div.card", *words, listing))]


def wrong_rows(
    subject: Subject, dataset: Dataset, n_runs: int, is_inseparable: bool = False
) -> list[Element]:
    """A section that lists the rows that a model gets wrong, if there are any."""
    if subject.wrong is None or not len(rows := np.flatnonzero(subject.wrong)):
        return []
    words = [f"{subject.origin}: {counted(len(rows), 'row is', 'rows are')} wrong."]
    if subject.is_linear and subject.n_vectors == 1 and subject.settings.ties == "mistake":
        words[0] += " These weights separate all the other rows."
    if is_inseparable and subject.fit.stop_reason != "search":
        blame = by_door(command="pla check --blame", python="verdict.blame()")
        words.append(f"{blame} looks for the fewest such rows, and proves a lower bound.")
    way = by_door(command="pla predict MODEL DATA", python="predict(model, data)")
    listing = listings.scored_rows(subject, dataset, rows, n_runs, way)
    card = tag("div.card", *paragraphs(words), listing)
    return [tag("section", tag("h2", "The rows that are wrong"), card)]


def by_class(rows: str, result: Evaluation) -> Element:
    """The confusion matrix of the training, test or held-out `rows`."""
    head, *body = evaluations.table(result, most_rows=None)
    words = [
        f"{share(result.errors, result.rows, 'prediction')} wrong.",
        *evaluations.remarks(result),
    ]
    note = (
        "Recall is the share of a class's rows that are predicted right. "
        "Precision is the share of its predictions that are right."
    )
    card = tag(
        "div.card",
        tag("p", " ".join(words)),
        table(head, body, listings.SHOWN),
        tag("p.note", note),
    )
    return tag("section.classes", tag("h2", f"The {rows} rows, by class"), card)


def still(
    subject: Subject, dataset: Dataset, most_rows: int, witness: ArrayLike = ()
) -> tuple[Element, payload.Fields]:
    """A picture of the model itself: its place on the page, and its data."""
    witness = markable(np.asarray(witness, np.intp))
    layout = SceneLayout(subject, subject.sample(most_rows, witness), grid=120)
    fields = payload.rows_and_classes(layout, dataset) | {"witness": layout.place(witness).tolist()}
    notes = tag("p.note", " ".join(layout.notes())) if layout.notes() else None
    fields["frames"] = [payload.scene(layout.scene())]
    return tag("div.card", tag("div.still"), notes), fields
