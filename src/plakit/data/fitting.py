"""Learns classes and transforms from tables, which may be here or on other machines."""

import operator
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain
from typing import Any

import numpy as np

from plakit.core.matrix import row_blocks
from plakit.data import limits
from plakit.data.cells import category_key, is_missing
from plakit.data.encode.classes import (
    Labels,
    case_matters,
    choose_labels,
    group_spellings,
    is_absent,
)
from plakit.data.encode.features import Features
from plakit.data.encode.moments import Moments
from plakit.data.findings import Findings, LeftOutReason
from plakit.data.infer.roles import names_rows
from plakit.data.infer.schema import Schema
from plakit.data.label_checks import check_labels
from plakit.data.obstacles import Obstacle, TableError
from plakit.data.options import Missing, Options
from plakit.data.survey import Gaps, Place, RowRules, Survey, usable_rows, with_columns
from plakit.data.table import Result, Table, Tables
from plakit.data.words import vocabulary
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import listed

_GAPS_THAT_DROP_A_ROW: dict[Missing | None, tuple[Place, ...]] = {
    "drop": ("numbers", "text", "label"),
    "error": (),
}


@dataclass
class LocalTables:
    """The parts of a file that were read in this process, for the `fit` of `plan_reading`'s plan.

    Attributes:
        tables: the result of each partition's `read()`.

    >>> from plakit.data.reading import plan_reading
    >>> plan = plan_reading("examples/pumps.csv")
    >>> plan.fit(LocalTables([part.read() for part in plan.partitions(100)])).encoding.classes
    ['sound', 'worn']
    """

    tables: list[Table]

    def map(self, change: Callable[[Table], Table]) -> "LocalTables":
        self.tables[:] = self.gather(change)  # in place, which frees the old ones
        return self

    def gather(self, measure: Callable[[Table], Result]) -> list[Result]:
        return [measure(table) for table in self.tables]


def fit_training_rows(
    tables: Tables, schema: Schema, options: Options, source: str, findings: Findings
) -> tuple[Tables, Schema, Labels, Features, int, Findings]:
    """The usable rows and columns; their classes and features; their count; and what was done."""
    whole = survey_of(tables, schema)
    if useless := _useless_columns(whole, schema, findings.forced, source):
        before, schema = schema, schema.without(useless)
        tables = tables.map(partial(with_columns, before=before, after=schema))
        left_out = findings.left_out | {schema.title(j): why for j, why in useless.items()}
        findings, whole = replace(findings, left_out=left_out), survey_of(tables, schema)
    match_case = case_matters(whole.labels) if options.match_case is None else options.match_case
    rules = RowRules(
        only=options.chosen_classes,
        match_case=match_case,
        gaps_in=_GAPS_THAT_DROP_A_ROW.get(options.missing, ("label",)),
        values=options.named_classes + options.kept_words,
        text_values=options.kept_words,
    )
    tables = tables.map(partial(usable_rows, rules=rules))
    survey = survey_of(tables, schema) if any(tables.gather(_has_lost_rows)) else whole
    if all(is_absent(word, rules.values) for word in whole.labels):
        raise InputError(f"No row of {source} has a label. Name its column with {option('label')}.")
    if not survey.rows and not rules.only:
        raise InputError(
            f"Every row of {source} has a missing value. Use {option('missing', 'mean')}, or "
            f"name columns in {option('ignore')}."
        )
    if options.missing == "error" and (obstacles := list(_gap_obstacles(survey, schema, rules))):
        raise TableError(*obstacles)
    check_labels(survey, schema, options, source, schema.label in findings.forced)
    labels = choose_labels(survey.labels, survey.every_label, options, match_case)

    poly, x0 = int(options.poly or 1), float(options.x0)
    wanted = Features(numeric=len(schema.numeric), poly=poly, scale=options.scale, x0=x0)
    features = fit_features(wanted, schema, tables, survey, options.kept_words)
    groups = group_spellings(survey.labels, match_case).values()
    lost = chain(whole.labels, *(whole.categories if options.missing == "drop" else []))
    findings = replace(
        findings,
        categorical=[
            schema.title(j) for k, j in enumerate(schema.text) if k not in schema.sentences
        ],
        dropped=dict(survey.dropped),
        dropped_words=["NA"] * ("NA" not in rules.values and "NA" in map(str.strip, lost)),
        filled=survey.gaps.total,
        filled_columns=survey.gaps.titles(schema),
        merged_labels=[group for group in groups if len(set(map(category_key, group))) > 1],
    )
    return tables, schema, labels, features, survey.rows, findings


def _has_lost_rows(table: Table) -> bool:
    return table.kept is not None


def _useless_columns(
    survey: Survey, schema: Schema, forced: Collection[int], source: str
) -> dict[int, LeftOutReason]:
    """Those that the whole file shows to be empty or to name the rows, though its top did not."""
    found: dict[int, LeftOutReason] = {
        j: "empty" for j, gaps in survey.gaps.columns.items() if gaps == survey.rows
    }
    for k, (j, counts) in enumerate(zip(schema.text, survey.categories, strict=True)):
        present = {word: count for word, count in counts.items() if not is_missing(word)}
        if len(counts) > limits.CATEGORIES and j in forced:
            text = (
                f"{source}, {schema.title(j)}: more than {limits.CATEGORIES:,} different values "
                f"are too many to one-hot encode. Leave the column out, or read its words with "
                f"{option('text', j + 1)}."
            )
            raise TableError(Obstacle(text, {"ignore": [j + 1]}))
        if j in forced or k in schema.sentences:
            continue
        judged = counts if len(counts) > limits.CATEGORIES else present
        if reason := names_rows(schema.name(j), judged):
            found[j] = reason
        elif not present:
            found[j] = "empty"
    if len(found) == len(schema.numeric) + len(schema.text):
        raise InputError(
            f"{source} has no column left to learn from: each is empty, or names the rows. "
            f"{option('text')} reads a column's words, and {option('features')} keeps it as it is."
        )
    return found if schema.first_index is None else {}


def _gap_obstacles(survey: Survey, schema: Schema, rules: RowRules) -> Iterator[Obstacle]:
    drop, mean = option("missing", "drop"), option("missing", "mean")
    if absent := [word for word in survey.odd_labels if is_absent(word, rules.values)]:
        rows = sum(survey.labels[word] for word in absent)
        column = "" if schema.label is None else f", {schema.title(schema.label)}"
        others = f", the first of {rows:,}" if rows > 1 else ""
        text = f"{survey.odd_labels[absent[0]]}{column}: the label is missing{others}."
        yield Obstacle(f"{text} {drop} leaves such rows out.", {"missing": "drop"})
    if survey.gaps.total:
        text = survey.gaps.message(f"Leave out such rows with {drop}, or fill them with {mean}.")
        # To drop the rows of a column that is mostly gaps would lose most of the file.
        thin = [j for j, gaps in sorted(survey.gaps.columns.items()) if 2 * gaps > survey.rows]
        if thin and len(thin) < len(schema.numeric) + len(schema.text) and schema.label is not None:
            text += f" Most values of {listed(map(schema.title, thin))} are missing."
            yield Obstacle(text, {"missing": "drop", "ignore": [j + 1 for j in thin]})
        else:
            yield Obstacle(text, {"missing": "drop"})


def survey_of(tables: Tables, schema: Schema) -> Survey:
    return reduce(operator.add, tables.gather(partial(Survey.of, schema=schema)))


def fit_features(
    wanted: Features, schema: Schema, tables: Tables, survey: Survey, kept_words: Sequence[str]
) -> Features:
    """The same transforms, with their categories, means and scales taken from these tables."""
    categories = [_categories(counts, kept_words) for counts in survey.categories]
    for k in schema.sentences:
        categories[k] = vocabulary(tables.gather(partial(_frequencies, k)))
    if schema.sentences and not (schema.numeric or any(categories)):
        raise InputError(f"There are no words in {schema.title(schema.text[0])} to learn from.")
    hot, columns = sum(map(len, categories)), len(schema.numeric) + len(schema.text)
    features = replace(
        wanted,
        categories=categories,
        sentences=schema.sentences,
        means=_means(schema, tables, survey.gaps),
        scale=None,
        centre=None,
        spread=None,
        # Where one-hot columns far outnumber the file's, nearly every entry is zero.
        sparse=schema.first_index is not None
        or bool(schema.sentences)
        or hot > max(200, 10 * columns),
    )
    width = features.width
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
    # Allow a few hundred rounding errors in a mean, and more in a standard deviation.
    other, slacks = Features.from_json(stated), {}
    if features.means is not None and other.means is not None:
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


def _categories(spellings: Collection[str], kept_words: Sequence[str]) -> list[str]:
    firsts: dict[float | str, str] = {}
    for spelling in spellings:
        word = "" if is_absent(spelling, kept_words) else spelling.strip()
        firsts.setdefault(category_key(word), word)
    return [
        firsts[key]
        for key in sorted(firsts, key=lambda key: (key == "", isinstance(key, str), key))
    ]


def _frequencies(k: int, table: Table) -> Counter[str]:
    return table.bags(k).frequencies(table.categories[:, k])


def _sums(table: Table) -> tuple[np.ndarray, int]:
    with np.errstate(all="ignore"):
        return np.einsum("ij->j", np.asarray(table.numbers), dtype=np.float64), len(table)


def _means(schema: Schema, tables: Tables, gaps: Gaps) -> np.ndarray | None:
    """To fill gaps with, now or in later files. In LIBSVM, a value that is not there is 0."""
    if gaps.total:
        means = Moments.merged(tables.gather(_moments_of_numbers), len(schema.numeric)).mean
    elif schema.first_index is None:  # plain sums, which add little to the time of reading
        sums, rows = zip(*tables.gather(_sums), strict=True)
        with np.errstate(all="ignore"):
            means = np.sum(sums, axis=0) / sum(rows)
    else:
        return None
    if gaps.total and not np.isfinite(means).all():
        raise InputError(gaps.message("The numbers are too large to have a mean. Scale them down."))
    return means if np.isfinite(means).all() else None


def _moments_of_numbers(table: Table) -> Moments:
    blocks = (table.numbers[start:stop] for start, stop in row_blocks(table.numbers, 1 << 19))
    return Moments.merged(map(Moments.of, blocks), table.numbers.shape[1])


def _moments_of_features(features: Features, table: Table) -> Moments:
    return Moments.merged((Moments.of(make()) for make in features.blocks(table)), features.width)
