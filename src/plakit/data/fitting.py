"""Learns an Encoding from tables, which may be one here or many on other machines."""

import operator
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from plakit.core.matrix import row_blocks
from plakit.data import limits
from plakit.data.cells import any_number, category_key, is_missing, label_key
from plakit.data.encode.classes import choose_labels, group_spellings, is_absent, stray_word
from plakit.data.encode.encoding import Encoding
from plakit.data.encode.features import Features, expanded_width
from plakit.data.encode.moments import Moments
from plakit.data.encode.schema import Schema
from plakit.data.infer.roles import indexed_schema
from plakit.data.options import Options
from plakit.data.survey import Survey, training_rows
from plakit.data.table import Table, Tables
from plakit.support.errors import InputError
from plakit.text.phrases import quoted


@dataclass
class LocalTables:
    tables: list[Table]

    def map(self, change: Callable[[Table], Table]) -> "LocalTables":
        self.tables[:] = self.gather(change)  # in place, which frees the old ones
        return self

    def gather(self, measure: Callable[[Table], Any]) -> list[Any]:
        return [measure(table) for table in self.tables]


class Fitted(NamedTuple):
    encoding: Encoding
    tables: Any  # the Tables with only their usable rows, ready for `Dataset.of`
    rows: int
    inferred: dict[str, Any]


def fit_encoding(
    tables: Tables, schema: Schema | None, options: Options, source: str, forced: Collection[int]
) -> Fitted:
    """`schema` is None for LIBSVM. `forced` columns are categories whatever they hold."""
    if schema is None:
        firsts, lasts = zip(*tables.gather(Table.index_range), strict=True)
        schema = indexed_schema(min(firsts), max(lasts), options)
        expanded_width(len(schema.numeric), options.poly or 1)
        tables = tables.map(partial(Table.with_indices, wanted=schema.numeric))
    tables = tables.map(
        partial(
            training_rows,
            only=options.chosen_classes,
            drop_gaps=options.missing == "drop",
            named=options.named_classes,
        )
    )
    survey = survey_of(tables, schema)
    _check_labels(survey, schema, options, source, forced)
    if survey.gaps.total and not options.missing:
        emptiness = ", or --ignore an empty column" if survey.gaps.total >= survey.rows else ""
        raise InputError(survey.gaps.message(f"Pass --missing drop or --missing mean{emptiness}."))
    if not survey.rows and not options.chosen_classes:
        raise InputError(
            f"Every row of {source} has a missing value. Use --missing mean, or --ignore columns."
        )
    labels = choose_labels(survey.labels, survey.every_label, options)
    for column, counts in zip(schema.text, survey.categories, strict=True):
        _check_categories(counts, f"{source}, {schema.title(column)}", column, column in forced)

    plain = Features(
        numeric=len(schema.numeric),
        poly=int(options.poly or 1),
        scale=options.scale,
        x0=float(options.x0),
    )
    encoding = Encoding(schema, labels, plain, options.missing)
    inferred = {
        "dropped": dict(survey.dropped),
        "filled": survey.gaps.total,
        "merged_labels": [
            spellings
            for spellings in group_spellings(survey.labels).values()
            if len(set(map(category_key, spellings))) > 1
        ],
    }
    return Fitted(fit_features(encoding, tables, survey), tables, survey.rows, inferred)


def survey_of(tables: Tables, schema: Schema) -> Survey:
    return reduce(operator.add, tables.gather(partial(Survey.of, schema=schema)))


def fit_features(encoding: Encoding, tables: Tables, survey: Survey) -> Encoding:
    """The encoding with its categories, means and scales taken from these tables."""
    schema, wanted = encoding.schema, encoding.features
    categories = [_categories(counts) for counts in survey.categories]
    hot, columns = sum(map(len, categories)), len(schema.numeric) + len(schema.text)
    features = replace(
        wanted,
        categories=categories,
        scale=None,
        centre=None,
        spread=None,
        sparse=schema.first_index is not None or hot > max(200, 10 * columns),
    )
    width = features.width
    if encoding.missing == "mean":
        moments = Moments.merged(tables.gather(_moments_of_numbers), features.numeric)
        for place in np.flatnonzero((moments.rows == 0) | ~np.isfinite(moments.mean)).tolist():
            title = schema.title(schema.numeric[place])
            raise InputError(f"There is no mean of {title} to fill it with. Pass --ignore.")
        features = replace(features, means=moments.mean)
    if wanted.scale == "standard":
        moments = Moments.merged(tables.gather(partial(_moments_of_features, features)), width)
        if not np.isfinite(moments.spread).all():
            raise InputError("The numbers are too large for --scale standard. Scale them down.")
        # Centring would fill a sparse matrix, and would give a boundary an intercept it lacks.
        centre = moments.mean if wanted.x0 and not features.sparse else None
        features = replace(features, centre=centre, spread=moments.spread)
    return replace(encoding, features=replace(features, scale=wanted.scale))


def restated(features: Features, table: Table, stated: dict[str, Any]) -> Features | None:
    """`features` with the means and scales that were summed in another order, as on a cluster.

    None if they differ by more than rounding. `stated` is from `Features.to_json`.
    """
    other, slacks = Features.from_json(stated), {}
    if features.means is not None:
        moments = _moments_of_numbers(table)
        slacks["means"] = 1e-13 * np.sqrt(moments.mean**2 + moments.squares / moments.rows)
    if features.spread is not None:
        size = features.spread + (0 if features.centre is None else np.abs(features.centre))
        slacks |= dict.fromkeys(
            ["spread"] + ["centre"] * (features.centre is not None), 1e-11 * size
        )
    theirs = {name: getattr(other, name) for name in slacks}
    close = all(
        (abs(theirs[name] - getattr(features, name)) <= slacks[name]).all() for name in slacks
    )
    return replace(features, **theirs) if close else None


def _categories(spellings: Collection[str]) -> list[str]:
    firsts: dict[float | str, str] = {}
    for spelling in spellings:
        word = "" if is_missing(spelling) else spelling.strip()
        firsts.setdefault(category_key(word), word)
    return [
        firsts[key]
        for key in sorted(firsts, key=lambda key: (key == "", isinstance(key, str), key))
    ]


def _moments_of_numbers(table: Table) -> Moments:
    blocks = (table.numbers[start:stop] for start, stop in row_blocks(table.numbers, 1 << 19))
    return Moments.merged(map(Moments.of, blocks), table.numbers.shape[1])


def _moments_of_features(features: Features, table: Table) -> Moments:
    return Moments.merged(
        (Moments.of(make()) for make, _ in features.blocks(table)), features.width
    )


def _check_labels(
    survey: Survey, schema: Schema, options: Options, source: str, forced: Collection[int]
) -> None:
    column = "" if schema.label is None else f", {schema.title(schema.label)}"
    absent = [word for word in survey.odd_labels if is_absent(word, options.named_classes)]
    if absent:
        count = sum(survey.labels[word] for word in absent)
        others = f", the first of {count:,}" if count > 1 else ""
        raise InputError(
            f"{survey.odd_labels[absent[0]]}{column}: the label is missing{others}. "
            "If this is the wrong column, name the right one with --label; if not, --missing drop "
            "leaves such rows out."
        )
    name = "" if schema.label is None else schema.name(schema.label)
    for word, place in survey.odd_labels.items() if len(survey.labels) > 2 else []:
        has_comment = " #" in word and word.partition(" #")[0].rstrip() in survey.labels
        is_header = word.strip() == name and survey.labels[word] <= max(1, survey.rows / 20)
        if (has_comment or is_header) and schema.label not in forced:
            problem = "ends in a comment" if has_comment else "repeats the header"
            raise InputError(f"{place}{column}: {quoted(word)} {problem}. Remove that.")
    stray = stray_word(survey.labels)
    if stray and not options.chosen_classes and schema.label not in forced:
        raise InputError(
            f"{survey.odd_labels[stray]}{column}: {quoted(stray)} is not a number, as the other "
            "labels are. Correct it, or name the classes to keep with --classes."
        )
    count = len(survey.labels)
    sizes = sorted(survey.labels.values())
    stands_out = count > 2 and sizes[1] >= 10 and not options.chosen_classes
    for word, place in survey.ends if stands_out and schema.label not in forced else []:
        if sum(n for other, n in survey.labels.items() if label_key(other) == label_key(word)) == 1:
            raise InputError(
                f"{place}{column}: no other row has the label {quoted(word)}, so this looks like a "
                "header or a total. Remove it, or name the classes to keep with --classes."
            )
    # The top of the file, on which the label was chosen, may not have shown its fractions.
    has_fractions = any((any_number(word) or 0) % 1 for word in survey.labels)
    most = 20 if has_fractions else max(20, survey.rows / 2)
    if count > limits.CLASSES or (count > most and schema.label not in forced):
        raise InputError(
            f"{source}{column}: {count:,} different labels in {survey.rows:,} rows are "
            "measurements or names, not classes. Name the label column with --label."
        )


def _check_categories(counts: Counter[str], place: str, column: int, forced: bool) -> None:
    """A column whose values hardly recur names rows, and one-hot it would separate anything."""
    present = {word: count for word, count in counts.items() if not is_missing(word)}
    distinct, rows = len(present), sum(present.values())
    is_free = (distinct >= 8 and distinct > 0.9 * rows) or (distinct > 30 and distinct > rows / 2)
    is_prose = distinct == rows > 2 and (rows > 5 or all(word.count(" ") > 2 for word in present))
    if distinct > limits.CATEGORIES or ((is_free or is_prose) and not forced):
        raise InputError(
            f"{place}: {distinct:,} different values in {rows:,} rows, such as "
            f"{quoted(next(iter(present)))}, are free text and not categories. Leave the column "
            f"out with --ignore {column + 1}, or encode it anyway with --categorical {column + 1}."
        )
