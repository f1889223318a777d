"""One model of more than two classes, in plain words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from plakit.text.phrases import listed
from plakit.text.regression import regression

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.workflows.verdict import Verdict

_JOINTLY = {
    True: "Jointly separable: one weight vector for each class gets every row right, when the "
    "highest score predicts.",
    False: "Not jointly separable: no choice of one weight vector for each class gets every row "
    "right.",
    None: "Whether one weight vector for each class can get every row right is undecided.",
}


def explain_joint(verdict: "Verdict") -> list[str]:
    """Two short paragraphs: whether the classes are jointly separable, and the multinomial fit."""
    assert verdict.joint
    dataset, separable, finite = verdict.dataset, verdict.joint.separable, verdict.joint.finite
    names = [f'"{name}"' for name in dataset.encoding.labels.names]
    first, second = _JOINTLY[separable.holds], multinomial(dataset, finite.holds)
    if separable.holds is False and (step := separable.steps[0]).classes:
        assert step.decision.witness
        if len(codes := sorted(set(dataset.codes_of(step.decision.witness.rows)))) == 2:
            first += f" Even {listed(names[code] for code in codes)} alone are not separable."
    if finite.holds is False and not separable.holds and (step := finite.steps[0]).classes:
        inside = listed(names[code] for code in step.classes)
        rest = [name for code, name in enumerate(names) if code not in step.classes]
        verb, others = ("is", "the rest") if len(step.classes) == 1 else ("are", listed(rest))
        how = "" if step.decision.separable else "quasi-completely "
        second = f"{second[:-1]}, because {inside} {verb} {how}separated from {others}."
    if separable.holds is None or finite.holds is None:
        why = (
            "Rounding prevented a proof."
            if verdict.rounded
            else "The search reached its work limit."
        )
        second += f" {why}"
    return [first, second]


def multinomial(dataset: "BaseDataset", finite: bool | None) -> str:
    if finite is None:
        return f"Whether multinomial {regression(dataset)} has a finite solution is undecided."
    return f"Multinomial {regression(dataset)} has {'a' if finite else 'no'} finite solution."


def proved_jointly(
    dataset: "BaseDataset", separable: bool | None, finite: bool | None
) -> Iterator[str]:
    if separable is not None:
        yield _JOINTLY[separable]
    if finite is not None:
        yield multinomial(dataset, finite)
