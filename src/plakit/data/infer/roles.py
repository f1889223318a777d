"""Which column of a training file is the label, which are features, and which are left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from plakit.data.findings import Findings, LabelReason, LeftOutReason
from plakit.data.formats.base import SAMPLE_ROWS, File
from plakit.data.infer.columns import COUNTER_NAMES, Column, display_names, find_columns
from plakit.data.infer.header import LABEL_NAMES
from plakit.data.infer.schema import Schema
from plakit.data.options import Options
from plakit.data.words import are_sentences
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import listed, quoted

# LIBSVM indices that never occur lose their columns if there are this many in all and under
# a quarter occur. Fewer columns cost under a megabyte, and users expect index j in column j.
_MANY_INDICES = 1 << 16
_SHARE_IN_USE = 0.25


def choose_schema(file: File, options: Options) -> tuple[Schema, Findings]:
    """The roles, judged on the file's sample, and what was inferred on the way."""
    names = display_names(file.names) if file.names else []
    columns = [
        Column(cells, file.notation, position in file.declared_text)
        for position, cells in enumerate(file.sample)
    ]
    label, ignored, features, categorical, sentences = (
        sorted(set(chain(*find_columns(getattr(options, name), name, names, file.width))))
        for name in ("label", "ignore", "features", "categorical", "text")
    )
    if len(label) > 1:
        raise InputError(
            f"{option('label')} takes one column. Leave the others out with {option('ignore')}."
        )
    if file.width < 2:
        raise InputError(
            f"{file.source.name} has one column, and a label and a feature are needed. "
            f"If it has more, name what parts them with {option('delimiter')}."
        )
    if label and label[0] in {*ignored, *features, *sentences}:
        other = option(
            "ignore" if label[0] in ignored else "features" if label[0] in features else "text"
        )
        raise InputError(f"{file.title(label[0])} is the label, so it cannot be in {other} too.")

    left_out: dict[int, LeftOutReason] = dict.fromkeys(ignored, "ignored")
    if file.complete:
        left_out |= {j: "empty" for j, c in enumerate(columns) if c.is_empty and j not in ignored}
    free = sorted(set(range(file.width)) - {*left_out, *features, *sentences})
    reason: LabelReason
    at, reason = (label[0], "given") if label else _choose_label(file, columns, free)
    left_out.pop(at, None)
    used = [
        j
        for j in sorted({*(features or range(file.width)), *sentences})
        if j != at and j not in left_out
    ]
    is_in_front = used[:1] == [min({0, 1} - {at})] and not features
    while is_in_front and len(used) > 1 and used[0] not in categorical:
        name = file.names[used[0]] if file.names else None
        # pandas may write its own index in front of another. Only a name shows the second.
        if not columns[used[0]].counts_rows(name):
            break
        left_out[used.pop(0)] = "counter"
        is_in_front = file.names is not None and file.names[used[0]].lower() in COUNTER_NAMES
    if features:
        left_out |= {j: "unlisted" for j in free if j != at}
    if not used:
        raise InputError(f"{file.source.name} has no column left to learn from.")

    if len(used) == 1 and used != categorical and are_sentences(columns[used[0]].present):
        sentences = used
    text = [j for j in used if j in categorical or j in sentences or not columns[j].is_numeric]
    for j in text:
        if columns[j].is_dates and j not in categorical + sentences:
            raise InputError(
                f"{file.source.name}, {file.title(j)}: dates or times such as "
                f"{quoted(columns[j].present[0])} are not features. Leave the column out with "
                f"{option('ignore', j + 1)}, or turn them into numbers."
            )
    # Where the next column has many more values, a later file shows which of the two it lacks.
    neighbour = columns[at - 1 if at == file.width - 1 else at + 1]
    schema = Schema(
        width=file.width,
        names=names or None,
        numeric=sorted(set(used) - set(text)),
        text=text,
        sentences=[k for k, j in enumerate(text) if j in sentences],
        label=at,
        label_stands_out=len(set(neighbour.cells[:200])) > 2 * len(columns[at].classes) + 1,
    )
    # Files that put the label first are common.
    first_fits = reason == "last" and len(columns[at].classes) > 2 == len(columns[0].classes)
    return schema, replace(
        file.findings,
        label=at + 1,
        label_chosen=reason,
        other_label=1 if first_fits else None,
        left_out={schema.title(j): why for j, why in sorted(left_out.items())},
        suspects={} if features else _suspects(columns, at, schema.numeric),
        categorical=[schema.title(j) for j in text if j not in sentences],
        forced_text=sorted({*categorical, *file.declared_text}),
    )


def _suspects(columns: list[Column], label: int, numeric: Sequence[int]) -> dict[int, str]:
    """Features, by position from 1, that may be no measurements."""
    found = {}
    if len(numeric) > 1 and numeric[0] == 0 and columns[0].looks_like_ids:
        found[1] = "looks like ids"
    classes = columns[label].classes
    # Beside fractions, a last feature with just the label's values stands out.
    is_copy = (
        len(numeric) > 1 and numeric[-1] == label - 1 and columns[label - 1].classes == classes
    )
    if is_copy and len(columns[label].cells) >= 20 and not columns[numeric[-2]].is_discrete:
        found[label] = "has the same values as the label"
    return found


def _choose_label(file: File, columns: list[Column], free: list[int]) -> tuple[int, LabelReason]:
    if not free:
        raise InputError(
            f"{file.source.name} has no column left for the label. Pass {option('label')}."
        )
    if file.declared_label in free:
        return file.declared_label, "declared"
    names = {j: file.names[j].lower() for j in free} if file.names else {}
    last = free[-1]

    def fits(j: int) -> bool:
        """Whether a column with a label's name is one. A short sample cannot refute that."""
        column = columns[j]
        is_short = not file.complete and len(column.cells) < SAMPLE_ROWS and column.is_discrete
        is_trusted = names[j] != "y" or j == last
        return column.can_be_label or (is_trusted and (column.might_be_label or is_short))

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
    likeliest = next((j for j, name in names.items() if name in LABEL_NAMES[:-1]), last)
    if likeliest == last and columns[last].can_be_label:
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
    examples = listed(map(quoted, list(dict.fromkeys(columns[likeliest].present))[:3])) or "nothing"
    problem = f"{file.title(likeliest)} does not look like classes (it holds {examples})"
    raise _undecided(file, problem, candidates)


def _undecided(file: File, problem: str, candidates: Sequence[int]) -> InputError:
    choices = listed((file.title(j) for j in candidates), 12)
    others = f"The candidates are {choices}." if candidates else "Nor does any other."
    return InputError(
        f"{file.source.name}: {problem}. {others} Name the label column with {option('label')}."
    )


def indexed_schema(
    first: int, last: int, options: Options, in_use: Callable[[], np.ndarray] | None
) -> Schema:
    """The features of LIBSVM files, whose indices run from `first` to `last`.

    `in_use` finds the indices that occur. Without it, all get a column, however few occur.
    """
    width = last + 1 - first
    ignored, chosen = (
        find_columns(getattr(options, name), name, [], width, first)
        for name in ("ignore", "features")
    )
    chosen = chosen or [range(width)]
    count = sum(map(len, chosen))
    places = in_use() - first if in_use and count > _MANY_INDICES else None
    numeric: Sequence[int]
    can_grow = False
    if places is not None and len(places) < _SHARE_IN_USE * count:
        can_grow = not (options.ignore or options.features) and (options.poly or 1) == 1
        numeric = (first + places[_within(places, chosen) & ~_within(places, ignored)]).tolist()
    elif ignored or count != width or len(chosen) > 1:
        numeric = sorted(first + place for place in set(chain(*chosen)) - set(chain(*ignored)))
    else:
        numeric = range(first, last + 1)
    if not numeric:
        raise InputError("The data has no feature to learn from.")
    return Schema(width=width, numeric=numeric, first_index=first, can_grow=can_grow)


def _within(places: np.ndarray, runs: list[range]) -> np.ndarray:
    found = np.zeros(len(places), bool)
    for run in runs:
        found[np.searchsorted(places, run.start) : np.searchsorted(places, run.stop)] = True
    return found
