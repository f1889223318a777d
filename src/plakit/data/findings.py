"""What the reader inferred, left out and filled. `text/notes.py` puts it into sentences."""

from dataclasses import dataclass, field
from typing import Literal

from plakit.support.file_formats import Format

LabelReason = Literal["given", "declared", "named", "last", "likely", "only"]
LeftOutReason = Literal["ignored", "unlisted", "empty", "counter", "id", "sentences", "dates"]
# What a file may hold besides its rows: notes under them, comments as wide as they are, weights.
Aside = Literal["footnote", "comment", "weight"]


@dataclass(frozen=True, kw_only=True)
class Findings:
    """A column is given by its title, as messages name it, or by its position from 1."""

    # The form of the first file.
    files: int = 1
    format: Format | None = None
    charset: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: bool = False
    skipped_lines: list[int] = field(default_factory=list)  # of titles, shapes and units
    sheet: str = ""
    other_sheets: list[str] = field(default_factory=list)
    labels_file: str = ""
    passed_over: list[str] = field(default_factory=list)  # files of the folder that are not data
    doubtful_header: int | None = None  # its line, where the names could be a row of words
    asides: dict[Aside, list[str]] = field(default_factory=dict)  # the places of each, in any file
    # The columns of a training file.
    label: int | None = None
    label_chosen: LabelReason | None = None  # None in a file that a fitted encoding read
    rivals: list[str] = field(default_factory=list)  # other columns that could be the label
    left_out: dict[str, LeftOutReason] = field(default_factory=dict)
    suspects: dict[int, str] = field(default_factory=dict)  # why each may be no feature
    categorical: list[str] = field(default_factory=list)
    forced: list[int] = field(default_factory=list)  # from 0: in their roles whatever they hold
    # The rows.
    dropped: dict[str, int] = field(default_factory=dict)  # as `usable_rows` counts them
    dropped_words: list[str] = field(default_factory=list)  # such as NA, which may be values
    filled: int = 0
    filled_columns: list[str] = field(default_factory=list)
    asked: list[str] = field(
        default_factory=list
    )  # the options that were given, whose effects are no guess
    merged_labels: list[list[str]] = field(default_factory=list)
    # What a later file has, and the training file lacked.
    unseen: dict[str, int] = field(default_factory=dict)  # values, by text column
    unused_entries: int = 0  # at LIBSVM indices that have no weight
    strange_labels: dict[str, int] = field(default_factory=dict)
    recoded_labels: bool = False  # whether those stand in for the classes, as 0 may for -1
