"""Which column of a training file is the label, which are features, and which are left out."""

from collections.abc import Sequence
from typing import Any

from plakit.data.encode.schema import Schema
from plakit.data.formats.base import SAMPLE_ROWS, File
from plakit.data.formats.grid import LABEL_NAMES
from plakit.data.infer.columns import COUNTER_NAMES, Column, display_names, find_columns
from plakit.data.options import Options
from plakit.support.errors import InputError
from plakit.text.phrases import listed, quoted


def choose_schema(file: File, options: Options) -> tuple[Schema, dict[str, Any]]:
    """The roles, judged on the file's sample, and what was inferred on the way."""
    names = display_names(file.names) if file.names else []
    columns = [
        Column(cells, file.notation, position in file.declared_text)
        for position, cells in enumerate(file.sample)
    ]
    label, ignored, features, categorical = (
        find_columns(getattr(options, option), f"--{option}", names, file.width)
        for option in ("label", "ignore", "features", "categorical")
    )
    if len(label) > 1:
        raise InputError("--label takes one column. Leave the others out with --ignore.")
    if file.width < 2:
        raise InputError(
            f"{file.source.name} has one column, and a label and a feature are needed. "
            "If it has more, name what parts them with --delimiter."
        )
    if label and label[0] in {*ignored, *features}:
        option = "--ignore" if label[0] in ignored else "--features"
        raise InputError(f"{file.title(label[0])} is the label, so it cannot be in {option} too.")

    left_out = dict.fromkeys(ignored, "ignored")
    if file.complete:
        left_out = {j: "empty" for j, column in enumerate(columns) if column.is_empty} | left_out
    free = sorted(set(range(file.width)) - {*left_out, *features})
    at, reason = (label[0], "given") if label else _choose_label(file, columns, free)
    left_out.pop(at, None)
    used = [j for j in features or range(file.width) if j != at and j not in left_out]
    leads = used[:1] == [min({0, 1} - {at})] and not features
    while leads and len(used) > 1 and used[0] not in categorical:
        name = file.names[used[0]] if file.names else None
        # pandas may write its own index in front of another. Only a name shows the second.
        if not columns[used[0]].counts_rows(name):
            break
        left_out[used.pop(0)] = "counter"
        leads = file.names is not None and file.names[used[0]].lower() in COUNTER_NAMES
    if features:
        left_out |= {j: "unlisted" for j in free if j != at}
    if not used:
        raise InputError(f"{file.source.name} has no column left to learn from.")

    text = [j for j in used if j in categorical or not columns[j].is_numeric]
    for j in text:
        if columns[j].is_dates and j not in categorical:
            raise InputError(
                f"{file.source.name}, {file.title(j)}: dates or times such as "
                f"{quoted(columns[j].present[0])} are not features. Leave the column out with "
                f"--ignore {j + 1}, or turn them into numbers."
            )
    neighbour = columns[at - 1 if at == file.width - 1 else at + 1]
    schema = Schema(
        width=file.width,
        names=names or None,
        numeric=sorted(set(used) - set(text)),
        text=text,
        label=at,
        label_stands_out=len(set(neighbour.cells[:200])) > 2 * len(columns[at].classes) + 1,
    )
    inferred = {
        "label": at + 1,
        "label_chosen": reason,
        "left_out": {schema.title(j): why for j, why in sorted(left_out.items())},
        "categorical": [schema.title(j) for j in text],
        "forced_text": sorted({*categorical, *file.declared_text}),
    }
    if reason == "last" and len(columns[at].classes) > 2 and len(columns[0].classes) == 2:
        inferred["other_label"] = 1  # files that put the label first are common
    if not features:
        inferred["suspects"] = _suspects(columns, at, schema.numeric)
    return schema, inferred


def _suspects(columns: list[Column], label: int, numeric: Sequence[int]) -> dict[int, str]:
    """Features, by position from 1, that may be no measurements."""
    found = {}
    if len(numeric) > 1 and numeric[0] == 0 and columns[0].looks_like_ids:
        found[1] = "looks like ids"
    classes = columns[label].classes
    # Beside fractions, a last feature with just the label's values stands out.
    twin = len(numeric) > 1 and numeric[-1] == label - 1 and columns[label - 1].classes == classes
    if twin and len(columns[label].cells) >= 20 and not columns[numeric[-2]].is_discrete:
        found[label] = "has the same values as the label"
    return found


def _choose_label(file: File, columns: list[Column], free: list[int]) -> tuple[int, str]:
    if not free:
        raise InputError(f"{file.source.name} has no column left for the label. Pass --label.")
    if file.declared_label in free:
        return file.declared_label, "declared"
    names = {j: file.names[j].lower() for j in free} if file.names else {}
    last = free[-1]

    def fits(j: int) -> bool:
        """Whether a column with a label's name is one. A short sample cannot refute that."""
        column = columns[j]
        is_short = not file.complete and len(column.cells) < SAMPLE_ROWS and column.is_discrete
        has_benefit = names[j] != "y" or j == last
        return column.can_be_label or (has_benefit and (column.might_be_label or is_short))

    # y comes second, for it is often a coordinate.
    for wanted in (LABEL_NAMES[:-1], LABEL_NAMES[-1:]):
        named = [j for j, name in names.items() if name in wanted and fits(j)]
        is_coordinate = named and names[named[0]] == "y" and names.get(named[0] - 1) == "x"
        if is_coordinate and named[0] != last and columns[last].can_be_label:
            named.append(last)
        if len(named) > 1:
            raise _undecided(file, "more than one column could be the label", named)
        if named:
            return named[0], "named"
    refuted = next((j for j, name in names.items() if name in LABEL_NAMES[:-1]), last)
    if refuted == last and columns[last].can_be_label:
        return last, "last"

    candidates = [j for j in free if columns[j].can_be_label]
    varied = [j for j in candidates if len(columns[j].classes) > 1]
    # The top of a sorted file shows one class only.
    candidates = varied if file.complete else candidates
    recurs = len(columns[last].classes) < len(columns[last].present)
    if columns[last].might_be_label and (
        not candidates or (recurs and not columns[last].is_numeric)
    ):
        return last, "last"
    if len(candidates) == 1:
        return candidates[0], "only"
    examples = listed(map(quoted, list(dict.fromkeys(columns[refuted].present))[:3])) or "nothing"
    problem = f"{file.title(refuted)} does not look like classes (it holds {examples})"
    raise _undecided(file, problem, candidates)


def _undecided(file: File, problem: str, candidates: Sequence[int]) -> InputError:
    choices = listed((file.title(j) for j in candidates), 12)
    others = f"The candidates are {choices}." if candidates else "Nor does any other."
    return InputError(
        f"{file.source.name}: {problem}. {others} Name the label column with --label."
    )


def indexed_schema(first: int, last: int, options: Options) -> Schema:
    """The features of LIBSVM files, whose indices run from `first` to `last`."""
    every = range(first, last + 1)
    ignored, features = (
        find_columns(getattr(options, option), f"--{option}", [], len(every), first)
        for option in ("ignore", "features")
    )
    chosen = (
        sorted(set(features or range(len(every))) - set(ignored)) if ignored or features else None
    )
    numeric = every if chosen is None else [every[place] for place in chosen]
    if not numeric:
        raise InputError("The data has no feature to learn from.")
    return Schema(width=len(every), numeric=numeric, first_index=first)
