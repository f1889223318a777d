"""Says in a line or two what was read, what was inferred and what was left out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from plakit.support.doors import option
from plakit.text.phrases import counted, listed, quoted

if TYPE_CHECKING:
    from plakit.data import Encoding
    from plakit.data.findings import Findings

_FORMATS = {
    "libsvm": "LIBSVM",
    "arff": "ARFF",
    "parquet": "Parquet",
    "npz": "NumPy",
    "mat": "MATLAB",
}


def describe(source: str, rows: int, encoding: "Encoding", found: "Findings") -> list[str]:
    size = f"{counted(rows, 'row')} and {counted(encoding.features.count, 'feature')}"
    form = ", ".join(_form(found))
    first = f"Read {size} from {source}{f' ({form})' if form else ''}."
    notes = [*_passed_over(found), *_omissions(found), *_changes(found)]
    if found.label_chosen:  # a later file's columns were described when the training file was read
        first += " " + _label(encoding, found.label_chosen)
        notes += _transforms(encoding, found)
    return [first, " ".join(notes)] if notes else [first]


def _form(found: "Findings") -> Iterator[str]:
    if found.files > 1:
        yield counted(found.files, "file")
    if found.format in _FORMATS:
        yield _FORMATS[found.format]
    if found.format == "xlsx":
        yield f"sheet {quoted(found.sheet)}"
    if delimiter := found.delimiter:
        yield f"{delimiter if delimiter.isalpha() else repr(delimiter)}-separated"
    if found.decimal == ",":
        yield "decimal commas"
    if found.format in ("text", "xlsx"):
        yield "header" if found.header else "no header"
    if found.charset and found.charset.lower() not in ("utf-8", "utf-8-sig"):
        yield found.charset
    if found.labels_file:
        yield f"labels from {found.labels_file}"


def _passed_over(found: "Findings") -> Iterator[str]:
    if files := found.passed_over:
        yield f"Passed over {listed(files, 4)}, whose name is not that of a data file."
    if line := found.doubtful_header:
        yield f"Took line {line} for the header; if it is a row, pass {option('header', False)}."
    if places := found.asides.get("footnote"):
        yield f"Skipped {listed(places, 3)} as a note under the table."
    if places := found.asides.get("comment"):
        yield f"Skipped {listed(places, 3)} as a comment; if it is a row, quote its first cell."
    if places := found.asides.get("weight"):
        yield f"The instance weights, the first on {places[0]}, are not used: each row counts once."


def _label(encoding: "Encoding", reason: str) -> str:
    schema, labels = encoding.schema, encoding.labels
    if labels.against_rest:
        classes = f"{quoted(labels.classes[1])} against the rest"
    else:
        classes = listed(labels.brief, 10)
    if schema.label is None:
        return f"Classes: {classes}."
    remark = ", the only one that can be" if reason == "only" else ""
    return f"The label is {schema.title(schema.label)}{remark}: {classes}."


def _omissions(found: "Findings") -> Iterator[str]:
    if other := found.other_label:
        choice = option("label", other)
        yield f"If the label is column {other}, which has two values, pass {choice}."
    for column, doubt in found.suspects.items():
        yield f"Column {column} {doubt}; if it is no feature, pass {option('ignore', column)}."
    if skipped := found.skipped_lines:
        yield f"Skipped line{'s' * (len(skipped) > 1)} {listed(skipped)} above the data."
    reasons = {
        "counter": f", which only counts the rows ({option('features')} brings it back)",
        "empty": " (empty)",
        "ignored": "",
        "unlisted": f" (not in {option('features')})",
    }
    for reason, words in reasons.items():
        if titles := [title for title, why in found.left_out.items() if why == reason]:
            yield f"Left out {_columns(titles)}{words}."
    for reason, words in [("classes", "of other classes"), ("missing", "with missing values")]:
        if reason in found.dropped:
            yield f"Left out {counted(found.dropped[reason], 'row')} {words}."
    if others := found.other_sheets:
        yield f"{option('sheet')} reads {listed(map(quoted, others))} instead."


def _changes(found: "Findings") -> Iterator[str]:
    for spellings in found.merged_labels[:3]:
        yield f"Took {listed(map(quoted, spellings))} as one class."
    if found.filled:
        yield f"Filled {counted(found.filled, 'missing value')} with the column's mean."
    if unseen := found.unseen:
        values = counted(sum(unseen.values()), "value")
        yield f"Gave no weight to {values} of {_columns(list(unseen))} that training never saw."
    if unused := found.unused_entries:
        yield f"Gave no weight to {counted(unused, 'value')} at indices that the model lacks."
    if strange := found.strange_labels:
        rows = counted(sum(strange.values()), "row has", "rows have")
        yield f"{rows} a label that training never saw: {listed(map(quoted, strange), 3)}."


def _transforms(encoding: "Encoding", found: "Findings") -> Iterator[str]:
    features, schema = encoding.features, encoding.schema
    if schema.first_index is not None and len(schema.numeric) < schema.width:
        yield f"Kept {len(schema.numeric):,} of the {schema.width:,} indices up to the largest."
    if found.categorical:
        yield f"One-hot encoded {_columns(found.categorical)}."
    for k in features.sentences:
        words = counted(len(features.categories[k]), "word")
        yield f"Took {words} of {schema.title(schema.text[k])} as features."
    if features.poly > 1:
        yield f"Added products up to degree {features.poly}."
    if features.scale == "standard":
        yield "Standardised each feature" + (
            ", without centring." if features.centre is None else "."
        )
    elif features.scale == "unit":
        yield "Scaled each row, x0 included, to length 1."
    elif features.scale:
        yield f"Multiplied each row, x0 included, by {features.scale:g}."


def _columns(titles: list[str]) -> str:
    names = [title.removeprefix("column ") for title in titles]
    return f"column{'s' * (len(names) > 1)} {listed(names, 6)}"
