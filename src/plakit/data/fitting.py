"""Learns classes and transforms from tables, which may be here or on other machines."""

import operator
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from plakit.core.matrix import row_blocks
from plakit.data import limits
from plakit.data.cells import any_number, category_key, is_missing, label_key
from plakit.data.encode.classes import Labels, choose_labels, group_spellings, is_absent, stray_word
from plakit.data.encode.features import Features
from plakit.data.encode.moments import Moments
from plakit.data.findings import Findings
from plakit.data.infer.columns import most_classes
from plakit.data.infer.schema import Schema
from plakit.data.options import Missing, Options
from plakit.data.survey import Survey, usable_rows
from plakit.data.table import Result, Table, Tables
from plakit.data.words import vocabulary
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import quoted


@dataclass
class LocalTables:
    tables: list[Table]

    def map(self, change: Callable[[Table], Table]) -> "LocalTables":
        self.tables[:] = self.gather(change)  # in place, which frees the old ones
        return self

    def gather(self, measure: Callable[[Table], Result]) -> list[Result]:
        return [measure(table) for table in self.tables]


def fit_training_rows(
    tables: Tables, schema: Schema, options: Options, source: str, findings: Findings
) -> tuple[Tables, Labels, Features, int, Findings]:
    """The usable rows; their classes and their features; how many they are; and what was done."""
    only, named = options.chosen_classes, options.named_classes
    drop_gaps = options.missing == "drop"
    tables = tables.map(
        partial(usable_rows, only=only, drop_gaps=drop_gaps, named=named, need_labels=True)
    )
    survey, forced = survey_of(tables, schema), findings.forced_text
    _check_labels(survey, schema, options, source, schema.label in forced)
    drop, mean, ignore = option("missing", "drop"), option("missing", "mean"), option("ignore")
    if survey.gaps.total and not options.missing:
        empty = f", or name an empty column in {ignore}" * (survey.gaps.total >= survey.rows)
        raise InputError(survey.gaps.message(f"Pass {drop} or {mean}{empty}."))
    if not survey.rows and not only:
        raise InputError(
            f"Every row of {source} has a missing value. Use {mean}, or name columns in {ignore}."
        )
    labels = choose_labels(survey.labels, survey.every_label, options)
    for column, counts in zip(schema.text, survey.categories, strict=True):
        _check_categories(counts, f"{source}, {schema.title(column)}", column, column in forced)

    poly, x0 = int(options.poly or 1), float(options.x0)
    wanted = Features(numeric=len(schema.numeric), poly=poly, scale=options.scale, x0=x0)
    features = fit_features(wanted, schema, options.missing, tables, survey)
    groups = group_spellings(survey.labels).values()
    merged = [group for group in groups if len(set(map(category_key, group))) > 1]
    findings = replace(
        findings, dropped=dict(survey.dropped), filled=survey.gaps.total, merged_labels=merged
    )
    return tables, labels, features, survey.rows, findings


def survey_of(tables: Tables, schema: Schema) -> Survey:
    return reduce(operator.add, tables.gather(partial(Survey.of, schema=schema)))


def fit_features(
    wanted: Features, schema: Schema, missing: Missing | None, tables: Tables, survey: Survey
) -> Features:
    """The same transforms, with their categories, means and scales taken from these tables."""
    categories = [_categories(counts) for counts in survey.categories]
    for k in schema.sentences:
        categories[k] = vocabulary(tables.gather(partial(_frequencies, k)))
    if schema.sentences and not (schema.numeric or any(categories)):
        raise InputError(f"There are no words in {schema.title(schema.text[0])} to learn from.")
    hot, columns = sum(map(len, categories)), len(schema.numeric) + len(schema.text)
    features = replace(
        wanted,
        categories=categories,
        sentences=schema.sentences,
        scale=None,
        centre=None,
        spread=None,
        # Where one-hot columns far outnumber the file's, nearly every entry is zero.
        sparse=schema.first_index is not None
        or bool(schema.sentences)
        or hot > max(200, 10 * columns),
    )
    width = features.width
    if missing == "mean":
        moments = Moments.merged(tables.gather(_moments_of_numbers), features.numeric)
        for place in np.flatnonzero((moments.rows == 0) | ~np.isfinite(moments.mean)).tolist():
            title = schema.title(schema.numeric[place])
            raise InputError(
                f"There is no mean of {title} to fill it with. Pass {option('ignore')}."
            )
        features = replace(features, means=moments.mean)
    if wanted.scale == "standard":
        moments = Moments.merged(tables.gather(partial(_moments_of_features, features)), width)
        if not np.isfinite(moments.spread).all():
            raise InputError(
                f"The numbers are too large for {option('scale', 'standard')}. Scale them down."
            )
        # Centring would fill a sparse matrix, and would give a boundary an intercept it lacks.
        centre = moments.mean if wanted.x0 and not features.sparse else None
        features = replace(features, centre=centre, spread=moments.spread)
    return replace(features, scale=wanted.scale)


def restated(features: Features, table: Table, stated: dict[str, Any]) -> Features | None:
    """`features` with the means and scales that were summed in another order, as on a cluster.

    None if they differ by more than rounding. `stated` is from `Features.to_json`.
    """
    # The slacks are some hundreds of rounding errors for a mean, and more for a spread.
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


def _frequencies(k: int, table: Table) -> Counter[str]:
    return table.bags(k).frequencies(table.categories[:, k])


def _moments_of_numbers(table: Table) -> Moments:
    blocks = (table.numbers[start:stop] for start, stop in row_blocks(table.numbers, 1 << 19))
    return Moments.merged(map(Moments.of, blocks), table.numbers.shape[1])


def _moments_of_features(features: Features, table: Table) -> Moments:
    return Moments.merged((Moments.of(make()) for make in features.blocks(table)), features.width)


def _check_labels(
    survey: Survey, schema: Schema, options: Options, source: str, forced: bool
) -> None:
    """Refuse labels that are no classes. Those of a `forced` column need only be present."""
    labels, count = survey.labels, len(survey.labels)
    column = "" if schema.label is None else f", {schema.title(schema.label)}"
    if absent := [word for word in survey.odd_labels if is_absent(word, options.named_classes)]:
        rows = sum(labels[word] for word in absent)
        others = f", the first of {rows:,}" if rows > 1 else ""
        raise InputError(
            f"{survey.odd_labels[absent[0]]}{column}: the label is missing{others}. "
            f"If this is the wrong column, name the right one with {option('label')}; if not, "
            f"{option('missing', 'drop')} leaves such rows out."
        )
    for place, problem in [] if forced else _stray_labels(survey, schema, options):
        raise InputError(f"{place}{column}: {problem}")
    # The top of the file, on which the label was chosen, may not have shown its fractions.
    has_fractions = any((any_number(word) or 0) % 1 for word in labels)
    most = most_classes(survey.rows, "fractions" if has_fractions else "whole", guessing=False)
    if count > (limits.CLASSES if forced else min(most, limits.CLASSES)):
        raise InputError(
            f"{source}{column}: {count:,} different labels in {survey.rows:,} rows are "
            f"measurements or names, not classes. Name the label column with {option('label')}."
        )


def _stray_labels(survey: Survey, schema: Schema, options: Options) -> Iterator[tuple[str, str]]:
    """The place of each label that seems to be a slip, and what is wrong with it."""
    labels, name = survey.labels, "" if schema.label is None else schema.name(schema.label)
    for word, place in survey.odd_labels.items() if len(labels) > 2 else []:
        if " #" in word and word.partition(" #")[0].rstrip() in labels:
            yield place, f"{quoted(word)} ends in a comment. Remove that."
        # Joined files repeat their header now and then. A class of that name would be commoner.
        if word.strip() == name and labels[word] <= max(1, survey.rows / 20):
            yield place, f"{quoted(word)} repeats the header. Remove that."
    if options.chosen_classes:
        return
    way_out = f"or name the classes to keep with {option('classes')}."
    if stray := stray_word(labels):
        problem = f"{quoted(stray)} is not a number, as the other labels are."
        yield survey.odd_labels[stray], f"{problem} Correct it, {way_out}"
    # A class of one row stands out only where every other class is large.
    for word, place in survey.ends if len(labels) > 2 and sorted(labels.values())[1] >= 10 else []:
        if sum(n for other, n in labels.items() if label_key(other) == label_key(word)) == 1:
            problem = f"no other row has the label {quoted(word)}, so this looks like a header"
            yield place, f"{problem} or a total. Remove it, {way_out}"


def _check_categories(counts: Counter[str], place: str, column: int, forced: bool) -> None:
    """A column whose values hardly recur names rows, and one-hot it would separate anything."""
    present = {word: count for word, count in counts.items() if not is_missing(word)}
    distinct, rows = len(present), sum(present.values())
    # The fewer the values, the more nearly all must differ: in a tiny table, true categories do.
    is_free = (distinct >= 8 and distinct > 0.9 * rows) or (distinct > 30 and distinct > rows / 2)
    is_prose = distinct == rows > 2 and (rows > 5 or all(word.count(" ") > 2 for word in present))
    if distinct > limits.CATEGORIES or ((is_free or is_prose) and not forced):
        raise InputError(
            f"{place}: {distinct:,} different values in {rows:,} rows, such as "
            f"{quoted(next(iter(present)))}, are free text and not categories. Leave the column "
            f"out with {option('ignore', column + 1)}, read its words with "
            f"{option('text', column + 1)}, or one-hot encode it anyway with "
            f"{option('categorical', column + 1)}."
        )
