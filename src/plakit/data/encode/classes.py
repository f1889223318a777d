"""From labels as they were written to classes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from plakit.data.cells import any_number, category_key, is_missing, label_key
from plakit.data.options import Options
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import listed, quoted


@dataclass(frozen=True)
class Labels:
    classes: list[str]
    against_rest: bool = False  # if so, every label but the second class belongs to the first
    only: list[str] = field(default_factory=list)  # if any, rows of other labels are dropped
    match_case: bool = False  # whether A and a are two classes

    @cached_property
    def _places(self) -> dict[float | str, int]:
        places = {self.key(label): place for place, label in enumerate(self.classes)}
        # Python writes as False and True what files more often hold as 0 and 1.
        alike: dict[float | str, float | str] = {"false": 0, "true": 1, 0: "false", 1: "true"}
        return {alike[key]: place for key, place in places.items() if key in alike} | places

    def key(self, spelling: str) -> float | str:
        return class_key(spelling, self.match_case)

    @property
    def names(self) -> list[str]:
        """The classes as people would write them: 1, and not 1.0000000e+00."""
        return [_tidied(label) for label in self.classes]

    @property
    def brief(self) -> list[str]:
        """The classes as a sentence names them. Long ones are cut, if they stay distinct."""
        names = self.names
        short = [
            n if len(n) <= 40 and n.isprintable() and "," not in n else quoted(n) for n in names
        ]
        return short if len(set(short)) == len(short) else list(map(repr, names))

    def is_absent(self, spelling: str) -> bool:
        return is_absent(spelling, self.classes)

    def is_class(self, spelling: str) -> bool:
        return self.key(spelling) in self._places

    def code(self, spelling: str) -> int:
        """The place of a label among the classes; -1 if it is absent or was never seen."""
        if spelling in self._exact:
            return self._exact[spelling]
        unseen = 0 if self.against_rest and not is_missing(spelling) else -1
        return self._places.get(self.key(spelling), unseen)

    @cached_property
    def _exact(self) -> dict[str, int]:
        """A model fitted in Python may have classes that differ only in case."""
        return {label: place for place, label in enumerate(self.classes)}


def _tidied(label: str) -> str:
    number = any_number(label)
    if number is not None and abs(number) < 1e6 and number.is_integer() and len(label) > 4:
        return str(int(number))
    return label


def class_key(spelling: str, match_case: bool) -> float | str:
    return category_key(spelling) if match_case else label_key(spelling)


def case_matters(counts: Mapping[str, int]) -> bool:
    """Whether letter case tells classes apart, as in A and a, and is not just untidy typing.

    >>> case_matters({"A": 9, "a": 7, "B": 8}), case_matters({"Yes": 9, "yes": 7, "no": 8})
    (True, False)
    """
    groups: dict[float | str, Counter[float | str]] = {}
    for spelling, rows in counts.items():
        if not is_missing(spelling):
            key = category_key(spelling.strip().removesuffix("."))
            groups.setdefault(label_key(spelling), Counter())[key] += rows
    if len(groups) > 1 and groups.keys() <= {"y", "n", "no", "yes", "t", "f", "m"}:
        return False  # yes or no, true or false, male or female
    # Codes and letters differ by case, and words do not, unless there is no other difference.
    return any(
        (len(groups) == 1 or len(str(key)) <= 2)
        and sum(rows >= max(2, group.total() / 10) for rows in group.values()) > 1
        for key, group in groups.items()
    )


def is_absent(spelling: str, named: Iterable[str]) -> bool:
    """NA and null are missing labels, unless they were named as classes."""
    return is_missing(spelling) and label_key(spelling) not in map(label_key, named)


def group_spellings(spellings: Iterable[str], match_case: bool) -> dict[str, list[str]]:
    """The spellings of each class under its first, in the order of the classes."""
    groups: dict[float | str, list[str]] = {}
    for spelling in spellings:
        groups.setdefault(class_key(spelling, match_case), []).append(spelling.strip())
    as_numbers = not any(isinstance(key, str) for key in groups)
    order = sorted(groups, key=lambda key: key if as_numbers else groups[key][0])
    if order in (["+", "-"], ["+", "−"]):
        order.reverse()  # the second class is +1
    return {groups[key][0]: list(dict.fromkeys(groups[key])) for key in order}


def choose_labels(
    counts: Mapping[str, int], every: Sequence[str], options: Options, match_case: bool
) -> Labels:
    """`counts` is of the rows kept, and `every` holds the labels of the file."""
    classes = list(group_spellings(counts, match_case))
    known = {class_key(label, match_case): label for label in classes}
    for name in options.named_classes:
        if class_key(name, match_case) not in known:
            argument = "classes" if name in options.chosen_classes else "positive"
            labels = group_spellings((word for word in every if not is_missing(word)), match_case)
            choices = classes if argument == "positive" else labels
            raise InputError(
                f"{option(argument)}: no usable row has the label {quoted(name)}. "
                f"The labels are {listed(map(quoted, choices), 12)}."
            )
    only = classes if options.chosen_classes else []
    if options.positive is None or len(classes) < 2:
        return Labels(classes, False, only, match_case)
    positive = known[class_key(str(options.positive), match_case)]
    rest = [label for label in classes if label != positive]
    negative = rest[0] if len(rest) == 1 else f"not {positive}"
    return Labels([negative, positive], True, only, match_case)


def stray_word(counts: Mapping[str, int]) -> str | None:
    """A word among numeric labels, in at most one row of 200: a typing mistake, not a class."""
    words = [spelling for spelling in counts if any_number(spelling) is None]
    strays, rows = sum(counts[word] for word in words), sum(counts.values())
    numeric_classes = {label_key(spelling) for spelling in counts if spelling not in words}
    is_rare = strays <= max(1, rows / 200) and len(numeric_classes) > 1
    return words[0] if words and is_rare else None


def typed(labels: Sequence[str]) -> np.ndarray:
    """Labels as numbers if all of them are, so that NumPy sorts them as the classes are sorted."""
    keys = [label_key(label) for label in labels]
    if any(isinstance(key, str) for key in keys):
        return np.array(labels, object if max(map(len, labels)) > 20 else str)
    whole = all(key == int(key) and abs(int(key)) < 2**63 for key in keys)
    return np.array(keys, np.int64 if whole else np.float64)
