"""Says in a line or two what was read, what was inferred and what was left out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from plakit.text.phrases import counted, listed, quoted

if TYPE_CHECKING:
    from plakit.data import Encoding

_FORMATS = {"libsvm": "LIBSVM", "arff": "ARFF", "parquet": "Parquet", "npz": "NumPy"}
_WHY_LEFT_OUT = {
    "counter": ", which only counts the rows (--features brings it back)",
    "empty": " (empty)",
    "ignored": "",
    "unlisted": " (not in --features)",
}


def describe(source: str, rows: int, encoding: "Encoding", inferred: dict[str, Any]) -> list[str]:
    size = f"{counted(rows, 'row')} and {counted(encoding.features.count, 'feature')}"
    form = ", ".join(_form(inferred))
    first = f"Read {size} from {source}{f' ({form})' if form else ''}."
    if "label_chosen" in inferred:
        first += " " + _label(encoding, inferred["label_chosen"])
    notes = " ".join([*_omissions(inferred), *_transforms(encoding, inferred)])
    return [first, notes] if notes else [first]


def _form(inferred: dict[str, Any]) -> Iterator[str]:
    if inferred.get("files", 1) > 1:
        yield counted(inferred["files"], "file")
    kind = inferred.get("format")
    if kind in _FORMATS:
        yield _FORMATS[kind]
    if kind == "xlsx":
        yield f"sheet {quoted(inferred['sheet'])}"
    if kind == "text":
        delimiter = inferred["delimiter"]
        yield f"{delimiter if delimiter.isalpha() else repr(delimiter)}-separated"
    if inferred.get("decimal") == ",":
        yield "decimal commas"
    if kind in ("text", "xlsx"):
        yield "header" if inferred["header"] else "no header"
    if inferred.get("charset") not in (None, "utf-8", "UTF-8-SIG"):
        yield inferred["charset"]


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


def _omissions(inferred: dict[str, Any]) -> Iterator[str]:
    if other := inferred.get("other_label"):
        yield f"If the label is column {other}, which has two values, pass --label {other}."
    for column, doubt in inferred.get("suspects", {}).items():
        yield f"Column {column} {doubt}; if it is no feature, pass --ignore {column}."
    if skipped := inferred.get("skipped_lines"):
        yield f"Skipped line{'s' * (len(skipped) > 1)} {listed(skipped)} above the data."
    for reason, words in _WHY_LEFT_OUT.items():
        if titles := [
            title for title, why in inferred.get("left_out", {}).items() if why == reason
        ]:
            yield f"Left out {_columns(titles)}{words}."
    dropped = inferred.get("dropped", {})
    if "classes" in dropped:
        yield f"Left out {counted(dropped['classes'], 'row')} of other classes."
    if "missing" in dropped:
        yield f"Left out {counted(dropped['missing'], 'row')} with missing values."
    if others := inferred.get("other_sheets"):
        yield f"--sheet reads {listed(map(quoted, others))} instead."


def _transforms(encoding: "Encoding", inferred: dict[str, Any]) -> Iterator[str]:
    for spellings in inferred.get("merged_labels", [])[:3]:
        yield f"Took {listed(map(quoted, spellings))} as one class."
    if filled := inferred.get("filled"):
        yield f"Filled {counted(filled, 'missing value')} with the column's mean."
    if unseen := inferred.get("unseen"):
        values = counted(sum(unseen.values()), "value")
        yield f"Gave no weight to {values} of {_columns(list(unseen))} that training never saw."
    if strange := inferred.get("strange_labels"):
        rows = counted(sum(strange.values()), "row has", "rows have")
        yield f"{rows} a label that training never saw: {listed(map(quoted, strange), 3)}."
    if "label_chosen" not in inferred:
        return  # the rest was said when the training file was read
    features = encoding.features
    if titles := inferred.get("categorical"):
        yield f"One-hot encoded {_columns(titles)}."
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
