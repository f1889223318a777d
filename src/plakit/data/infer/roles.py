"""Which columns of a training file are features, and which are left out."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from plakit.data import limits
from plakit.data.findings import Findings, LeftOutReason
from plakit.data.formats.base import File
from plakit.data.infer.column_samples import Column, display_names, find_columns
from plakit.data.infer.label import LabelChoice, choose_label
from plakit.data.infer.names import id_evidence, is_stepped, label_points
from plakit.data.infer.schema import Schema, as_ranges
from plakit.data.obstacles import Obstacle, TableError
from plakit.data.options import Options
from plakit.data.words import are_sentences
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import quoted

# LIBSVM indices that never occur lose their columns if there are this many in all and under
# a quarter occur. Fewer columns cost under a megabyte, and users expect index j in column j.
_MANY_INDICES = 1 << 16
_SHARE_IN_USE = 0.25
_LEAST_COUNTED = 10  # fewer numbers in sequence are common in hand-made exercises
_SURELY_COUNTED = 50  # a column of 1, 2, ... this long is a row number, not a measurement


def choose_schema(
    file: File, options: Options, no_label: Collection[int] = ()
) -> tuple[Schema, Findings]:
    """The roles, judged on the file's sample, and what was inferred on the way."""
    columns = [
        Column(
            cells, file.notation, position in file.declared_text, position in file.declared_dates
        )
        for position, cells in enumerate(file.sample)
    ]
    names = display_names(file.names) if file.names else []
    label, ignored, features, categorical, sentences = _given_roles(file, names, options)
    for j, held in file.unreadable.items():
        if j not in ignored and (j in {*features, *label} or not features):
            raise InputError(
                f"{file.source.name}, {file.title(j)} holds {held}. Turn it into columns of "
                f"numbers or text, or leave it out with {option('ignore', j + 1)}."
            )
    asked = {*label, *features, *categorical, *sentences}
    left_out: dict[int, LeftOutReason] = dict.fromkeys(ignored, "ignored")
    for j, column in enumerate(columns):
        if j not in left_out and column.is_empty and file.complete:
            left_out[j] = "empty"
        elif j not in left_out and j not in asked and (reason := _no_feature(file, j, column)):
            left_out[j] = reason

    free = sorted(set(range(file.width)) - {*features, *sentences})
    able = [j for j in free if j not in no_label]
    choice = LabelChoice(min(label), "given") if label else _label(file, columns, able, left_out)
    at = choice.column
    left_out.pop(at, None)
    if features:
        left_out |= {j: "unlisted" for j in free if j != at and j not in ignored}
    used = [j for j in range(file.width) if j != at and j not in left_out]
    if not used:  # sentences are features, if nothing else is
        used = [j for j, reason in left_out.items() if reason == "sentences"]
        sentences, left_out = set(used), {j: why for j, why in left_out.items() if j not in used}
    if not used:
        raise InputError(
            f"{file.source.name} has no column left to learn from. {option('features')} brings "
            "back one that names or counts the rows."
        )
    is_in_front = all(j == at or j in left_out for j in range(used[0])) and used[0] <= 1
    if is_in_front and len(used) > 1 and used[0] not in asked and _is_counter(file, columns, used):
        left_out[used.pop(0)] = "counter"
    if len(used) == 1 and not categorical and are_sentences(columns[used[0]].present):
        sentences = set(used)

    text = [j for j in used if j in categorical or j in sentences or not columns[j].is_numeric]
    if dated := [j for j in text if columns[j].is_dates and j not in categorical | sentences]:
        raise TableError(*(_dates_asked_for(file, j, columns[j]) for j in dated))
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
    return schema, replace(
        file.findings,
        label=at + 1,
        label_chosen=choice.reason,
        rivals=[schema.title(j) for j in choice.rivals],
        left_out={schema.title(j): why for j, why in sorted(left_out.items())},
        suspects={} if features else _suspects(columns, at, schema.numeric),
        forced=sorted({*categorical, *features, *file.declared_text & {at}}),
    )


def _given_roles(file: File, names: list[str], options: Options) -> list[set[int]]:
    """The columns that the options name: label, ignore, features, categorical and text."""
    given = {
        role: set(chain(*find_columns(getattr(options, role), role, names, file.width)))
        for role in ("label", "ignore", "features", "categorical", "text")
    }
    if len(given["label"]) > 1:
        raise InputError(
            f"{option('label')} takes one column. Leave the others out with {option('ignore')}."
        )
    if file.width < 2:
        raise InputError(
            f"{file.source.name} has only one column, but it needs a label and a feature. "
            f"If it has more, give the character between them with {option('delimiter')}."
        )
    for role in ("ignore", "features", "text"):
        for j in given["label"] & given[role]:
            raise InputError(
                f"{file.title(j)} is the label, so it cannot be in {option(role)} too."
            )
    return list(given.values())


def _label(
    file: File, columns: list[Column], free: list[int], left_out: dict[int, LeftOutReason]
) -> LabelChoice:
    """Columns that name the rows do not count as first or last, unless they may be the label."""
    free = [j for j in free if left_out.get(j) not in ("ignored", "empty")]
    if not free:
        raise InputError(
            f"{file.source.name} has no column left for the label. Pass {option('label')}."
        )

    def counts(j: int) -> bool:
        if j not in left_out or j == file.declared_label:
            return True
        is_named = file.names and label_points(file.names[j]) > 2
        return bool(is_named) or (j == free[-1] and (columns[j].can_be_label or not file.names))

    return choose_label(file, columns, list(filter(counts, free)) or free)


def _no_feature(file: File, place: int, column: Column) -> LeftOutReason | None:
    """Why a column is left out unasked, if the top of the file shows that."""
    name = file.names[place] if file.names else None
    evidence = None if name is None else id_evidence(name)
    if column.is_dates:
        return "dates"
    if not column.is_numeric:
        rows = len(column.present)
        # Among the first rows, true categories may not have recurred yet. `fitting` sees all rows.
        is_plain = file.complete or len(column.classes) > 0.98 * max(rows, 200)
        return names_rows(name or "x", Counter(column.present)) if is_plain else None
    if name is None:
        return "id" if place == 0 and file.width > 2 and column.looks_like_ids else None
    if not evidence or file.width == 2 or (not name and place > 1) or not column.is_discrete:
        return None
    rows, distinct = len(column.present), len(column.classes)
    if column.counts_rows and (
        evidence == "strong"
        or rows >= _LEAST_COUNTED
        or (len(name) > 1 and min(column.numbers) <= 1)
    ):
        return "counter" if rows > 2 else None
    if evidence == "strong":
        is_id = distinct == rows > 2 or (distinct >= 8 and distinct > rows / (10 if name else 1.1))
    else:
        is_id = distinct > 0.9 * rows and rows >= _LEAST_COUNTED and len(name or "") > 1
        is_id &= place <= 1 or column.looks_like_ids or column.numbers == sorted(column.numbers)
    return "id" if is_id else None


def names_rows(name: str, values: Mapping[str, int]) -> LeftOutReason | None:
    """Whether text recurs too seldom to be categories. One-hot, it would separate anything."""
    distinct, rows, is_named = len(values), sum(values.values()), id_evidence(name) == "strong"
    is_prose = are_sentences(list(islice(values, 200)))
    # Most surnames and codes occur once. Thousands of values that nearly all recur are levels.
    are_levels = 1000 <= distinct <= limits.CATEGORIES and not (is_prose or id_evidence(name))
    if are_levels and 3 * [*values.values()].count(1) < distinct and rows > 2.2 * distinct:
        return None
    # The fewer the values, the more nearly all must differ: in a tiny table, true categories do.
    least_values_and_share = [(8, 0.1 if is_named else 0.9), (20, 0.25), (1000, 0.05)]
    if (
        any(
            distinct >= least and distinct > share * rows for least, share in least_values_and_share
        )
        or distinct == rows > (2 if id_evidence(name) or is_prose else 5)
        or distinct > limits.CATEGORIES
    ):
        return "sentences" if is_prose and not is_named else "id"
    return None


def _is_counter(file: File, columns: list[Column], used: list[int]) -> bool:
    """Whether the first feature numbers the rows, where its name has not said so."""
    first, *others = used
    column, name = columns[first], file.names[first] if file.names else ""
    if len(column.cells) < _LEAST_COUNTED or is_stepped(name) or not column.counts_rows:
        return False
    has_fractions = len(others) > 1 and any(not columns[j].is_discrete for j in others)
    is_plain = len(column.cells) >= _SURELY_COUNTED or has_fractions
    if not name and is_plain and min(column.numbers) in (0, 1):
        return True
    pointer = file.pointer(first)
    leave, keep = {"ignore": [pointer]}, {"features": as_ranges(used)}
    text = (
        f"{file.source.name}, {file.title(first)} holds each number from {min(column.numbers):.0f} "
        f"up. If it only numbers the rows, leave it out with {option('ignore', pointer)}. "
        f"If it is a measurement, keep it with {option('features', keep['features'])}."
    )
    raise TableError(Obstacle(text, leave, {"It numbers the rows": leave, "It is a feature": keep}))


def _dates_asked_for(file: File, place: int, column: Column) -> Obstacle:
    text = (
        f"{file.source.name}, {file.title(place)}: dates or times such as "
        f"{quoted(column.present[0])} are not features. Leave the column out, turn them into "
        f"numbers, or one-hot encode them with {option('categorical', file.pointer(place))}."
    )
    return Obstacle(text, {"ignore": [file.pointer(place)]})


def _suspects(columns: list[Column], label: int, numeric: Sequence[int]) -> dict[int, str]:
    """Features, by position from 1, that may be no measurements."""
    found = {}
    if len(numeric) > 1 and numeric[0] == 0:
        if columns[0].looks_like_ids:
            found[1] = "looks like ids"
        elif len(columns[0].cells) >= _SURELY_COUNTED and columns[0].counts_rows:
            found[1] = "may only number the rows"
    classes = columns[label].classes
    # Beside fractions, a last feature with just the label's values stands out.
    is_copy = (
        len(numeric) > 1 and numeric[-1] == label - 1 and columns[label - 1].classes == classes
    )
    if is_copy and len(columns[label].cells) >= 20 and not columns[numeric[-2]].is_discrete:
        found[label] = "has the same values as the label"
    return found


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
