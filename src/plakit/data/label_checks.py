"""Refuses labels that are no classes: measurements, typing mistakes, headers and totals."""

from collections.abc import Iterator

from plakit.data import limits
from plakit.data.cells import any_number, label_key
from plakit.data.encode.classes import stray_word
from plakit.data.infer.column_samples import most_classes
from plakit.data.infer.schema import Schema
from plakit.data.obstacles import Obstacle, TableError
from plakit.data.options import Options
from plakit.data.survey import Survey
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import quoted

_MOST_LISTED = 30  # classes, in a command that is meant to be read


def check_labels(
    survey: Survey, schema: Schema, options: Options, source: str, forced: bool
) -> None:
    """Those of a `forced` column are classes whatever they look like."""
    labels, count = survey.labels, len(survey.labels)
    column = "" if schema.label is None else f", {schema.title(schema.label)}"
    # The top of the file, on which the label was chosen, may not have shown its fractions.
    has_fractions = any((any_number(word) or 0) % 1 for word in labels)
    most = most_classes(survey.rows, "fractions" if has_fractions else "whole", guessing=False)
    if strays := {} if forced else dict(_strays(survey, schema, options)):
        others = [word.strip() for word in labels if word not in strays]
        fix = {"classes": others} if 1 < len(others) <= _MOST_LISTED else None
        raise TableError(
            *(Obstacle(f"{place}{column}: {text}", fix) for place, text in strays.values())
        )
    if count > (limits.CLASSES if forced else min(most, limits.CLASSES)):
        raise InputError(
            f"{source}{column}: {count:,} different labels in {survey.rows:,} rows look like "
            f"measurements or names, not classes. Name the label column with {option('label')}."
        )


def _strays(
    survey: Survey, schema: Schema, options: Options
) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each label that seems to be a slip, with its place and what is wrong with it."""
    labels, name = survey.labels, "" if schema.label is None else schema.name(schema.label)
    way_out = f"or name the classes to keep with {option('classes')}."
    # A class of one row stands out only where every other class is large.
    are_large = len(labels) > 2 and sorted(labels.values())[1] >= 10 and not options.chosen_classes
    for word, place in survey.ends if are_large else []:
        if sum(n for other, n in labels.items() if label_key(other) == label_key(word)) == 1:
            problem = f"no other row has the label {quoted(word)}, so this looks like a header"
            yield word, (place, f"{problem} or a total. Remove it, {way_out}")
    if not options.chosen_classes and (stray := stray_word(labels)):
        problem = f"{quoted(stray)} is not a number, as the other labels are."
        yield stray, (survey.odd_labels[stray], f"{problem} Correct it, {way_out}")
    # These come last, since of two faults in one label the later is reported.
    for word, place in survey.odd_labels.items() if len(labels) > 2 else []:
        if " #" in word and word.partition(" #")[0].rstrip() in labels:
            yield word, (place, f"{quoted(word)} ends in a comment. Remove that.")
        # Joined files repeat their header now and then. A class of that name would be commoner.
        if word.strip() == name and labels[word] <= max(1, survey.rows / 20):
            yield word, (place, f"{quoted(word)} repeats the header. Remove that.")
