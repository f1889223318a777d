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

# A sentence, and the option that asks for what it tells; None if no option does.
_Note = tuple[str, str | None]
_ASKED = "always"  # stands for the option, if the action only ever happens on request


def describe(source: str, rows: int, encoding: "Encoding", found: "Findings") -> list[str]:
    first, *rest = notes(source, rows, encoding, found)
    return [first, " ".join(rest)] if rest else [first]


def notes(source: str, rows: int, encoding: "Encoding", found: "Findings") -> list[str]:
    """What was read, and then one note for each thing that was done to it."""
    size = f"{counted(rows, 'row')} and {counted(encoding.features.count, 'feature')}"
    form = ", ".join(_form(found))
    first = f"Read {size} from {source}{f' ({form})' if form else ''}."
    rest = [text for text, _ in _doings(encoding, found)]
    if found.label_chosen:  # a later file's columns were described when the training file was read
        first += " " + _label(encoding, found.label_chosen)
        rest += _transforms(encoding, found)
    return [first, *rest]


def guesses(encoding: "Encoding", found: "Findings") -> list[str]:
    """The notes on what nobody asked for."""
    return [text for text, cause in _doings(encoding, found) if cause not in [*found.asked, _ASKED]]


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
        yield f"Skipped {listed(files, 4)}, because such a name is not that of a data file."
    if line := found.doubtful_header:
        yield (
            f"File line {line} is read as the header. If it is data, use {option('header', False)}."
        )
    if places := found.asides.get("footnote"):
        yield f"Skipped {listed(places, 3)} under the table as footnotes."
    if places := found.asides.get("comment"):
        yield f"Skipped {listed(places, 3)} as comments. To keep a row, quote its first cell."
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
    remark = " (no other column fits)" if reason == "only" else ""
    return f"The label is {schema.title(schema.label)}{remark}: {classes}."


def _doings(encoding: "Encoding", found: "Findings") -> Iterator[_Note]:
    yield from ((text, None) for text in _passed_over(found))
    yield from _label_notes(encoding, found)
    yield from _column_notes(found)
    yield from _row_notes(found)
    yield from ((text, None) for text in _novelties(found))


def _label_notes(encoding: "Encoding", found: "Findings") -> Iterator[_Note]:
    schema, labels = encoding.schema, encoding.labels
    if schema.label is not None and (found.rivals or found.label_chosen in ("likely", "only")):
        why = "it is the last column" if found.label_chosen == "last" else "it fits best"
        other = _columns(found.rivals, "or") if found.rivals else "another column"
        took = f"Chose {schema.title(schema.label)} as the label because {why}."
        yield f"{took} To predict {other} instead, use {option('label')}.", None
    for spellings in found.merged_labels[:3]:
        yield f"Treated {listed(map(quoted, spellings))} as one class.", "match_case"
    if any(len(set(group)) > len(set(map(str.casefold, group))) for group in found.merged_labels):
        yield f"To keep upper and lower case apart, use {option('match_case', True)}.", "match_case"
    if found.label_chosen and labels.match_case and "match_case" not in found.asked:
        yield (
            "Upper and lower case are different classes. To merge them, use "
            f"{option('match_case', False)}.",
            None,
        )


def _column_notes(found: "Findings") -> Iterator[_Note]:
    reasons = {
        "counter": ", which only counts the rows",
        "id": ", whose values identify rows",
        "sentences": f" with free text ({option('text')} reads its words)",
        "dates": " with dates or times",
        "empty": " (empty)",
        "ignored": "",
        "unlisted": f" (not in {option('features')})",
    }
    for reason, words in reasons.items():
        if titles := [title for title, why in found.left_out.items() if why == reason]:
            is_asked = reason in ("ignored", "unlisted")
            words = words.replace("counts", "count") if len(titles) > 1 else words
            yield f"Left out {_columns(titles)}{words}.", _ASKED if is_asked else None
    if {"counter", "id"} & set(found.left_out.values()):
        yield f"To use such a column, list it with the others in {option('features')}.", None
    for column, doubt in found.suspects.items():
        yield (
            f"Column {column} {doubt}. If it is not a feature, use {option('ignore', column)}.",
            None,
        )


def _row_notes(found: "Findings") -> Iterator[_Note]:
    if skipped := found.skipped_lines:
        yield (
            f"Skipped file line{'s' * (len(skipped) > 1)} {listed(skipped)} above the data.",
            "skip",
        )
    if others := found.other_sheets:
        yield (
            f"The workbook also has {listed(map(quoted, others))}. Choose with {option('sheet')}.",
            "sheet",
        )
    for reason, words, cause in [
        ("classes", "of other classes", _ASKED),
        ("unlabelled", "with no label", "missing"),
        ("missing", "with missing values", "missing"),
    ]:
        if reason in found.dropped:
            yield f"Left out {counted(found.dropped[reason], 'row')} {words}.", cause
    if "missing" in found.dropped and "missing" not in found.asked:
        yield (
            "This model has no column means to fill in missing values. Train it again to get them.",
            None,
        )
    for word in found.dropped_words:
        yield f"If {quoted(word)} is a real value, use {option('not_missing', word)}.", "missing"
    if found.filled:
        values, columns = counted(found.filled, "missing value"), _columns(found.filled_columns)
        yield f"Filled {values} in {columns} with the training mean.", "missing"


def _novelties(found: "Findings") -> Iterator[str]:
    """What a later file has, and the training file lacked."""
    if unseen := found.unseen:
        values = counted(sum(unseen.values()), "value")
        yield f"Ignored {values} in {_columns(list(unseen))} that training never saw."
    if unused := found.unused_entries:
        yield f"Ignored {counted(unused, 'value')} at indices that the model does not have."
    if strange := found.strange_labels:
        rows = counted(sum(strange.values()), "row has", "rows have")
        yield f"{rows} a label that training never saw: {listed(map(quoted, strange), 3)}."


def _transforms(encoding: "Encoding", found: "Findings") -> Iterator[str]:
    features, schema = encoding.features, encoding.schema
    if schema.first_index is not None and len(schema.numeric) < schema.width:
        yield f"Kept {len(schema.numeric):,} of the {schema.width:,} indices up to the largest."
    if found.categorical:
        yield f"One-hot encoded {_columns(found.categorical)} (a 0/1 feature for each value)."
    for k in features.sentences:
        words = counted(len(features.categories[k]), "word")
        yield f"Used {words} of {schema.title(schema.text[k])} as features."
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


def _columns(titles: list[str], last: str = "and") -> str:
    names = [title.removeprefix("column ") for title in titles]
    return f"column{'s' * (len(names) > 1 and last == 'and')} {listed(names, 6, last)}"
