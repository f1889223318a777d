"""One run and one verdict, as sections of the page and the data behind their pictures."""

from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from plakit.core.ties import predicted_codes
from plakit.data import Dataset
from plakit.text.phrases import counted
from plakit.visual import charts
from plakit.visual.evidence import markable
from plakit.visual.history import History
from plakit.visual.report import listings, payload
from plakit.visual.report.arithmetic import Board
from plakit.visual.report.markup import as_json, number, paragraphs, tag
from plakit.visual.scenes import Stage
from plakit.visual.subject import Subject

# A page's chapters share these.
PLAYER_BYTES = 1_800_000
_MOST_STEPS = 240
_MOST_POINTS = 1500
_MOST_MOVING_POINTS = 600  # a projection stores each point's place at every step


@dataclass
class Chapter:
    dataset: Dataset
    history: History
    code: int  # the dataset's class that is +1 here
    verdict: Any = None
    blame: Any = None
    test: Subject | None = None
    shares: int = 1  # how many chapters the page has
    data: dict[str, Any] = field(default_factory=dict)  # filled as the sections are made

    def player(self, *introduction: str) -> Element:
        history, subject = self.history, self.history.subject
        moving = subject.encoding.features.base_width > 2
        most_rows = (_MOST_MOVING_POINTS if moving else _MOST_POINTS) // (1 + self.shares // 6)
        most = max(16, _MOST_STEPS // self.shares)
        while True:
            updates = history.chosen(most)
            stage = history.stage(updates, most_rows, grid=80)
            frames = self._frames(stage, updates)
            excess = len(as_json(frames)) * self.shares / PLAYER_BYTES
            if excess <= 1 or len(updates) <= 2:
                break
            most = int(len(updates) / excess * 0.8)  # ragged regions take many points
        self.data["player"] = payload.cast(stage, self.dataset) | {"frames": frames}
        notes = stage.notes(of_steps=True) + history.thinning(updates)
        if subject.encoding.features.scale and subject.is_linear:
            notes.append("The working is in scaled units, as the learner saw them.")
        return tag(
            "section",
            tag("h2", f"{history.name}, step by step"),
            *paragraphs(introduction),
            tag("div.player.card"),
            tag("p.note", " ".join([*notes, "The arrow keys step through the run."])),
        )

    def _frames(self, stage: Stage, updates: np.ndarray) -> list[payload.Fields]:
        board = Board(self.history, self.dataset, updates)
        return [
            payload.scene(step.scene, with_points=stage.is_projection or k == 0)
            | {"update": step.update, "title": step.title, "errors": step.wrong}
            | {"corrected": step.corrected, "working": board.working(step)}
            for k, step in enumerate(self.history.steps(stage, updates))
        ]

    def curves_and_weights(self) -> Element:
        errors = charts.errors_chart(self.history, self.test)
        return tag(
            "section.pair",
            tag("div", tag("h2", "Errors along the way"), self._chart("errors", errors)),
            tag(
                "div",
                tag("h2", "The weights"),
                tag("div.card", *listings.weights(self.history, self.dataset)),
            ),
        )

    def evidence(self, headlined: bool = False) -> list[Element]:
        """The bound, or the witness; and then the rows that are in the way.

        If `headlined`, the page's heading has given the verdict already.
        """
        from plakit.text.verdicts import explain

        verdict = self.verdict
        if verdict is None:
            return self._blamed()
        first, *rest = explain(verdict, self.dataset, self.code)
        words = [*paragraphs([first] * (not headlined), "p.verdict"), *paragraphs(rest)]
        heading, picture = "Can a hyperplane split the classes?", None
        if verdict.witness is not None:
            heading, picture = "Why no hyperplane can do it", self._still(verdict.witness.rows)
            words.append(
                listings.witness_table(self.history.subject, self.dataset, verdict.witness)
            )
        elif not charts.why_no_proof(self.history, verdict):
            heading = "Why PLA must stop"
            picture = self._chart("proof", charts.proof_chart(self.history, verdict))
            details = tag("details", tag("summary", "More on w* and the data"), *words)
            if headlined:
                details.set("open", "")
            words = [*self._proof(), details]
        text = tag("div.card", *words)
        pair = text if picture is None else tag("div.pair", picture, text)
        section = [tag("section", tag("h2", heading), pair)] if words else []
        return section + self._blamed()

    def _proof(self) -> list[Element]:
        from plakit.text.verdicts import updates_allowed

        verdict = self.verdict
        given = (
            "Let w* be the widest separator, of length 1. Every row is at least "
            f"ρ\xa0=\xa0{number(verdict.margin)} from it, and none is longer than "
            f"R\xa0=\xa0{number(verdict.radius)}."
        )
        steps = {
            "Each update adds at least ρ to w* · w:": "w* · w ≥ t · ρ",
            "It corrects a mistake, so it adds at most R² to |w|²:": "|w| ≤ √t · R",
            "But w* · w cannot be more than |w|:": f"t ≤ (R/ρ)² = {number(verdict.mistake_bound)}",
        }
        allowed = updates_allowed(verdict.mistake_bound)
        return [
            tag("p", given),
            tag("ol", *(tag("li", why, tag("div.sum", what)) for why, what in steps.items())),
            tag("p.verdict", f"That allows {allowed}. This run made {self.history.total:,}."),
        ]

    def _chart(self, name: str, chart: charts.Chart) -> Element:
        self.data[name] = payload.chart(chart)
        notes = tag("p.note", " ".join(chart.notes)) if chart.notes else None
        return tag("div.card.figure", tag("div.chart", data_name=name), notes)

    def _still(self, witness: np.ndarray) -> Element:
        most = _MOST_POINTS // (1 + self.shares // 3)
        picture, self.data["still"] = still(self.history.subject, self.dataset, most, witness)
        return picture

    def _blamed(self) -> list[Element]:
        from plakit.text.verdicts import explain_blame

        subject = self.history.subject
        if self.blame is not None:
            heading, rows = "The rows to blame", self.blame.rows
            words = explain_blame(self.blame, self.dataset)
        elif subject.wrong is not None:
            heading, rows = "The rows that are wrong", np.flatnonzero(subject.wrong)
            words = [f"{subject.origin}: {counted(len(rows), 'row is', 'rows are')} wrong."]
            if subject.is_linear and subject.n_vectors == 1 and subject.settings.ties == "mistake":
                words[0] += " Without them, these weights would separate the data."
            if self.verdict is not None and self.verdict.separable is False:
                words.append(
                    "pla check --blame looks for the fewest such rows, and proves a floor."
                )
        else:
            return []
        if not len(rows):
            return []
        scores = subject.fit.classifier.scores(subject.X[rows[: listings.MOST_ROWS]])
        if subject.n_vectors == 1:
            extra = {"score": [number(score) for score in scores[:, 0]]}
        else:
            codes = predicted_codes(scores, subject.settings.ties)
            extra = {"predicted": [subject.classes[code] for code in codes]}
        listing = listings.row_table(subject, self.dataset, rows, extra)
        return [tag("section", tag("h2", heading), tag("div.card", *paragraphs(words), listing))]


def still(
    subject: Subject, dataset: Dataset, most_rows: int, witness: Any = ()
) -> tuple[Element, payload.Fields]:
    """A picture of the model itself: its place on the page, and its data."""
    witness = markable(np.asarray(witness, np.intp))
    stage = Stage(subject, subject.sample(most_rows, witness), grid=120)
    fields = payload.cast(stage, dataset) | {"witness": stage.place(witness).tolist()}
    notes = tag("p.note", " ".join(stage.notes())) if stage.notes() else None
    return tag("div.card", tag("div.still"), notes), fields | {
        "frames": [payload.scene(stage.scene())]
    }
