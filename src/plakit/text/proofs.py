"""What `check` and `verify` say as a whole. `verdicts` has the paragraphs on one class."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from plakit.support.display import Block
from plakit.support.doors import by_door, option
from plakit.text.blame import explain_blame, proved_blame
from plakit.text.columns import explain_columns
from plakit.text.joint import explain_joint
from plakit.text.phrases import counted, listed
from plakit.text.places import places
from plakit.text.regression import coefficient_table, limit_lines
from plakit.text.sides import hyperplane
from plakit.text.verdicts import (
    at_least,
    at_most,
    explain,
    updates_allowed,
)

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.separability.verifier import Json
    from plakit.workflows.verdict import Verdict

_MANY_FEATURES = 8  # with fewer, --blame nearly always finds a badly mislabelled row


def verdict_blocks(
    verdict: "Verdict", coefficients: bool = False, fewest_columns: bool = False
) -> list[Block]:
    """All that `pla check` prints: the reading, the verdicts, what was asked for, and advice."""
    dataset, blamed = verdict.dataset, False
    lines: list[Block] = [*dataset.describe(), *unused_scale(dataset)]
    if verdict.joint:
        lines += ["", *explain_joint(verdict)]
    for each in verdict.values():
        name = dataset.encoding.labels.names[each.code] if verdict.joint else None
        heading = [] if name is None else [f'"{name}" against the rest']
        lines += ["", *heading, *explain(each, dataset, each.code, summary=not coefficients)]
        if coefficients:
            lines += ["", *_coefficients(each)]
        if each.chosen_columns is not None:
            lines += ["", str(each.chosen_columns)]
        elif fewest_columns and each.separable is False:
            lines += [
                "",
                "All the columns together do not separate the classes, so no smaller set does.",
            ]
        if each.blamed and each.separable is False:
            lines, blamed = [*lines, "", *explain_blame(each.blamed, dataset)], True
    if dataset.n_features >= _MANY_FEATURES and any(each.blamed for each in verdict.values()):
        suspects = by_door(command="`pla train DATA --suspects FILE.csv`", python="find_suspects")
        lines += [
            "",
            f"With {dataset.n_features:,} features, a hyperplane can fit about that many wrong "
            "labels. So a row that is not listed above may still be mislabelled. To find the rows "
            f"whose labels look wrong, use {suspects}.",
        ]
    if verdict.separable is None:
        lines += ["", f"Raise {option('work_limit')}, or check fewer columns."]
    elif verdict.jointly_separable and not verdict.separable:
        train = by_door(command="`pla train --algorithm fewest`", python="FewestErrorsPerceptron")
        lines += ["", f"For one model of all the classes, use {train}."]
    elif not verdict.separable and verdict.kind != "quasi-complete":
        lines += [""]
        if not blamed:
            ask = by_door(command=f"Add {option('blame')}", python="Call verdict.blame()")
            lines += [f"{ask} to find the fewest rows to remove so that the rest are separable."]
        curves = by_door(
            command=f"{option('poly')} DEGREE or `pla train {option('algorithm', 'kernel')}`",
            python="read_dataset(..., poly=2) or KernelPerceptron",
        )
        lines += [f"For a curved boundary, try {curves}."]
    return lines if lines[0] else lines[1:]


def _coefficients(verdict: "Verdict") -> list[Block]:
    if verdict.coefficients is not None:
        return coefficient_table(verdict.coefficients)
    why = "float64 loses digits of this data" if verdict.rounded else "separability is undecided"
    return [f"The coefficients are undecided, because {why}."]


def unused_scale(dataset: "BaseDataset") -> list[str]:
    if "scale" not in dataset.options or dataset.encoding.features.scale:
        return []
    asked = option("scale", dataset.options["scale"])
    return [f"{asked} cannot change the verdict, and was left out."]


def rounding_refusal(columns: Sequence[str]) -> str:
    return (
        f"Some numbers in {listed(columns)} have more digits than float64 keeps, and the answer "
        "may depend on those digits. Round the numbers to 15 digits or leave them out. If they "
        "are large, subtract a constant instead: with an intercept, the verdict is the same."
    )


def filling_refusal(columns: Sequence[str]) -> str:
    return (
        f"Missing values in {listed(columns)} were filled with means, and a proof about invented "
        f"numbers would be misleading. Read the data with {option('missing', 'drop')}, or with "
        f"{option('missing', 'mean')} to check the filled numbers."
    )


def rejection(certificate: str, data: str, fault: Exception) -> str:
    return f"Rejected: {certificate} proves nothing about {data}: {fault}."


def with_rounding(fault: Exception, columns: Sequence[str]) -> str:
    return str(fault) + f" (float64 loses digits of {listed(columns)})" * bool(columns)


def heading(dataset: "BaseDataset", options: Mapping[str, object]) -> str:
    """The options decide which numbers the proof is about, so the reader has to see them."""
    words = [
        f"{name} = {','.join(map(str, value)) if isinstance(value, list | tuple) else value}"
        for name, value in options.items()
    ]
    reading = f", for the data as read with {'; '.join(words)}" if words else ""
    return "\n".join([*dataset.describe(), "", f"Verified in exact arithmetic{reading}:"]).lstrip()


def proved(claim: "Json", classes: list[str], dataset: "BaseDataset") -> Iterator[str]:
    yield from _proved_verdict(claim, classes, dataset)

    def named(coordinates: list[int]) -> list[str]:
        return [dataset.feature_names[j - 1] if j else "intercept" for j in coordinates]

    if found := claim.get("coefficients"):
        groups = found["limits"].items()
        yield from limit_lines((name, limit) for limit, js in groups for name in named(js))
        if found["held"]:
            held = [
                "plakit's own intercept" if n == "intercept" else n for n in named(found["held"])
            ]
            yield f"For this, these coefficients are fixed at 0: {listed(held)}."
    if found := claim.get("columns"):
        names, flags = named(found["coordinates"]), (found["irreducible"], found["optimal"])
        yield from explain_columns(names, dataset.n_features, *flags)


def _proved_verdict(claim: "Json", classes: list[str], dataset: "BaseDataset") -> Iterator[str]:
    names = [f'"{label}"' for label in classes]
    positive = names.pop(claim["positive"])
    rest, plane = names[0] if len(names) == 1 else "the rest", hyperplane(dataset)
    if claim["separable"]:
        yield (f"A {plane} separates {positive} from {rest}, with every row on the correct side.")
        if claim["mistake_bound"] is not None:
            yield (
                f"Its margin is at least {at_least(claim['margin'])} and no row is longer than "
                f"{at_most(claim['radius'])}, so PLA from zero weights stops within "
                f"{updates_allowed(claim['mistake_bound'])}."
            )
        return
    witness = places(dataset, claim["witness"]["rows"])
    yield f"No {plane} separates {positive} from {rest}, even if you keep only {witness}."
    if claim["kind"] == "overlap":
        yield f"{positive} and {rest} overlap: their separation is not even quasi-complete."
    elif claim["kind"]:
        rows = counted(claim["split_off"], "row")
        yield (
            f"The separation is quasi-complete: {rows} can be put on the correct side, with all "
            "other rows on the boundary."
        )
    if "blame" in claim:
        yield from proved_blame(claim["blame"], dataset)
