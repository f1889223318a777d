"""The columns that a model was trained on, and how to find them again in another file."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from plakit.data import limits
from plakit.data.cells import any_number, label_key
from plakit.data.formats.base import File, Request
from plakit.data.infer.column_samples import display_names
from plakit.data.infer.header import LABEL_NAMES
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import counted, listed, quoted


@dataclass(frozen=True, kw_only=True)
class Schema:
    """Columns are positions from 0 in the training file; for LIBSVM they are its indices."""

    width: int
    numeric: Sequence[int]
    text: Sequence[int] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)  # places in `text` that are read as words
    label: int | None = None
    names: list[str] | None = None  # of every column, if the file had a header
    first_index: int | None = None  # 0 or 1 for LIBSVM
    label_stands_out: bool = False  # whether the column beside the label cannot pass for it
    can_grow: bool = False  # whether the features are simply the LIBSVM indices met so far

    @property
    def request(self) -> Request:
        return Request(self.numeric, self.text, self.label, self.sentences)

    @property
    def is_one_text(self) -> bool:
        """Whether the only feature is a column of sentences."""
        return len(self.sentences) == len(self.text) == 1 and not self.numeric

    def name(self, column: int) -> str:
        if self.names:
            return self.names[column]
        return f"x{column + (self.first_index is None)}"

    def title(self, column: int) -> str:
        """A column as messages name it."""
        if self.first_index is not None:
            return f"index {column}"
        named = self.names and self.names[column] != f"x{column + 1}"
        return f"column {quoted(self.name(column)) if named else column + 1}"

    @property
    def unused(self) -> list[int]:
        """The columns that are neither the label nor features. LIBSVM has none."""
        if self.first_index is not None:
            return []
        return sorted(set(range(self.width)).difference(self.numeric, self.text, [self.label]))

    def as_options(self) -> dict[str, object]:
        """The arguments of `read_dataset` that choose these roles."""
        if self.label is None:
            return {}
        sentences = [self.text[k] for k in self.sentences]
        roles = {
            "features": sorted([*self.numeric, *self.text]),
            "categorical": [column for column in self.text if column not in sentences],
            "text": sentences,
            "label": [self.label],
        }
        return {
            role: list(map(self.name, columns)) if self.names else as_ranges(columns)
            for role, columns in roles.items()
            if columns
        }

    def without(self, columns: Collection[int]) -> "Schema":
        text = [j for j in self.text if j not in columns]
        return replace(
            self,
            numeric=[j for j in self.numeric if j not in columns],
            text=text,
            sentences=[text.index(self.text[k]) for k in self.sentences],
        )

    def numeric_titles(self, places: Iterable[int]) -> list[str]:
        return [self.title(self.numeric[place]) for place in sorted(places)]

    def indices(self, first_seen: int) -> Sequence[int]:
        """The LIBSVM index of each feature, in a file whose lowest index is `first_seen`."""
        if self.first_index is not None:
            return self.numeric
        return range(first_seen, first_seen + len(self.numeric))

    def recognises(self, cells: list[str]) -> bool:
        """Whether a row is this schema's header."""
        if not self.names:
            return False
        words = {label_key(name) for name in self.names if any_number(name) is None}
        return 2 * len(words & set(map(label_key, cells))) > max(1, min(len(words), len(cells)))

    def match(self, file: File, is_class: Callable[[str], bool]) -> Request:
        """Where this file has each column: by name if both have names, or else by position."""
        if file.indexed:
            if self.text:
                raise InputError(f"{file.source.name} is LIBSVM, but the model reads text columns.")
            return Request([], [], 0)
        if self.names and file.names:
            return self._by_name(file, display_names(file.names))
        if self.label is None:
            return self._features_in_order(file)
        return self._by_position(file, self.label, is_class)

    def _by_name(self, file: File, names: list[str]) -> Request:
        own = set(self.names or ())
        exact = {name: place for place, name in enumerate(names)}
        loose = {_loosely(name): place for place, name in enumerate(names) if name not in own}

        def find(column: int) -> int | None:
            return exact.get(self.name(column), loose.get(_loosely(self.name(column))))

        found = {column: find(column) for column in [*self.numeric, *self.text]}
        places = {column: place for column, place in found.items() if place is not None}
        if len(places) < len(found):
            absent = [quoted(self.name(column)) for column in found if column not in places]
            raise InputError(
                f"{file.source.name} has no column {listed(absent, last='or')}. It has "
                f"{listed(map(quoted, names))}. Add or rename what is missing, or match the "
                f"columns by position with {option('header', False)} "
                f"{option('skip', getattr(file, 'first_line', 2) - 1)}."
            )
        label = None if self.label is None else find(self.label)
        if label is None:
            others = sorted(set(range(file.width)) - set(places.values()))
            others = [place for place in others if names[place] not in own]
            label = _named_label(file, others)
            if label is None and self.label is None and len(others) == 1:
                label = others[0] if others[0] == file.width - 1 else None
        numeric, text = ([places[j] for j in columns] for columns in (self.numeric, self.text))
        return Request(numeric, text, label, self.sentences)

    def _features_in_order(self, file: File) -> Request:
        """For a model that knows no label column: its features, and perhaps one column more."""
        count = len(self.numeric)
        if file.width not in (count, count + 1):
            raise self._wrong_width(file)
        label = _named_label(file, range(file.width), or_y=file.width > count)
        if file.width == count:
            if label is not None:
                raise self._wrong_width(file)
            return Request(range(count), [], None)
        label = count if label is None else label
        return Request([place for place in range(file.width) if place != label], [], label)

    def _by_position(self, file: File, label: int, is_class: Callable[[str], bool]) -> Request:
        used = sorted([*self.numeric, *self.text])

        def holds_classes(place: int) -> bool:
            return all(map(is_class, set(file.sample[place])))

        every = list(range(self.width))
        layouts = [every, sorted([*used, label]), [j for j in every if j != label], used]
        if file.declared_label == file.width - 1:  # wherever it stood in training
            layouts = [[*layouts[2], label], [*used, label]]
        fitting = [layout for layout in layouts if len(layout) == file.width]
        if len(fitting) > 1 and fitting[0] != every and label in fitting[0]:
            fitting = fitting if holds_classes(fitting[0].index(label)) else fitting[1:]
        if not fitting:
            raise self._wrong_width(file)
        places = {column: place for place, column in enumerate(fitting[0])}
        if label not in places:
            # One column short: is it the label that is absent, or a feature?
            suspect = min(sum(column < label for column in places), file.width - 1)
            cells = file.sample[suspect]
            looks_labelled = len(cells) > 3 and len(set(cells)) > 1 and holds_classes(suspect)
            if (self.label_stands_out and looks_labelled) or _named_label(
                file, [suspect], False
            ) is not None:
                raise self._wrong_width(file, f", and {file.title(suspect)} holds labels")
        numeric, text = ([places[j] for j in columns] for columns in (self.numeric, self.text))
        return Request(numeric, text, places.get(label), self.sentences)

    def _wrong_width(self, file: File, detail: str = "") -> InputError:
        features = counted(len(self.numeric) + len(self.text), "feature")
        return InputError(
            f"{file.source.name} has {counted(file.width, 'column')}{detail}, but the model takes "
            f"{features}, with or without a label. Give it the columns of the training data."
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"numeric": _runs(self.numeric), "text": list(self.text)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Schema":
        runs = [range(*run) for run in fields["numeric"]]
        first, width = fields["first_index"] or 0, fields["width"]
        if not 0 < width <= limits.FEATURE_INDEX + 1 or sum(map(len, runs)) > width:
            raise ValueError("impossible width")
        numeric = runs[0] if len(runs) == 1 else [column for run in runs for column in run]
        schema = replace(cls(**fields), numeric=numeric)
        ends = [end for run in runs for end in (run[0], run[-1])]
        columns = [*ends, *schema.text, *([] if schema.label is None else [schema.label])]
        if not all(type(column) is int and 0 <= column - first < width for column in columns):
            raise ValueError("a column is out of range")
        if schema.first_index not in (None, 0, 1) or (schema.text and schema.label is None):
            raise ValueError("impossible roles")
        if schema.names is not None and [type(name) for name in schema.names] != [str] * width:
            raise ValueError("names do not match columns")
        return schema


def _loosely(name: str) -> float | str:
    return label_key(name.replace("_", " "))


def _named_label(file: File, places: Sequence[int], or_y: bool = True) -> int | None:
    if file.declared_label in places:
        return file.declared_label
    names = {file.names[place].lower(): place for place in places} if file.names else {}
    return next((names[name] for name in LABEL_NAMES[: 3 + or_y] if name in names), None)


def as_ranges(columns: Sequence[int]) -> str:
    """
    >>> as_ranges([0, 2, 3, 4])
    '1,3-5'
    """
    return ",".join(f"{a + 1}" + f"-{b}" * (b > a + 1) for a, b in _runs(columns))


def _runs(columns: Sequence[int]) -> list[list[int]]:
    """[start, stop] of each run of consecutive columns, which keeps a wide model's file short."""
    if isinstance(columns, range):
        return [[columns.start, columns.stop]]
    runs = [list(run) for _, run in groupby(enumerate(columns), lambda pair: pair[1] - pair[0])]
    return [[run[0][1], run[-1][1] + 1] for run in runs]
