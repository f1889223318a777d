"""Which column of a training file is the label, when the user has not said."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from plakit.data.findings import LabelReason
from plakit.data.formats.base import File
from plakit.data.infer.column_samples import Column
from plakit.data.infer.names import label_points
from plakit.data.obstacles import Obstacle, TableError
from plakit.support.doors import option
from plakit.text.phrases import listed, quoted

_CLEAR_LEAD = 2  # a lead in points that no single weak clue can give
_FEW_ROWS = 20  # a shorter table is an exercise, such as a truth table, whose label is last
_MOST_LISTED = 8


class LabelChoice(NamedTuple):
    column: int
    reason: LabelReason
    rivals: Sequence[int] = ()  # others that it could be, if no name settled the choice


def choose_label(file: File, columns: list[Column], free: list[int]) -> LabelChoice:
    """`free` are the columns that have no other role."""
    if file.declared_label in free:
        return LabelChoice(file.declared_label, "declared")
    if not file.names:
        return _by_position(file, columns, free)
    for wanted in ("label", "target"):
        named = [j for j in free if file.names[j].lower() == wanted]
        if len(named) == 1 and columns[named[0]].may_hold_classes:
            return LabelChoice(named[0], "named")
        if len(named) > 1:
            raise _undecided(file, columns, named)
        if named:
            raise _undecided(file, columns, _candidates(file, columns, free), named[0])
    return _by_points(file, file.names, columns, free)


def _candidates(file: File, columns: list[Column], free: list[int]) -> list[int]:
    """The columns that hold classes. A constant one is no label, but it may only seem constant."""
    first, last = free[0], free[-1]
    able = [j for j in free if columns[j].can_be_label]
    found = [j for j in able if not columns[j].is_constant]
    is_edge = _is_blank_edge(columns, free)
    if last in able and last not in found:
        is_tiny = len(columns[last].cells) < 4
        if (not file.complete and not is_edge) or not found or is_tiny:  # as in a sorted file
            return [*found, last]
    # In a handful of rows, classes have no room to recur.
    end = first if is_edge else last
    if end not in able and columns[end].might_be_label:
        recurs = len(columns[end].classes) < len(columns[end].present)
        if not found or (recurs and (is_edge or not columns[end].is_numeric)):
            found = sorted([*found, end])
    if last in found or file.complete:
        return found
    return [j for j in able if j in found or j == first] or able


def _is_blank_edge(columns: list[Column], free: list[int]) -> bool:
    """Whether the last two columns hold one and the same value, as the edge of a picture does."""
    last = columns[free[-1]]
    return len(free) > 2 and last.is_constant and columns[free[-2]].classes == last.classes


def _by_position(file: File, columns: list[Column], free: list[int]) -> LabelChoice:
    """Without a header: the last column, or else the only one that can be."""
    first, last = free[0], free[-1]
    # If the last column will do, only the first can be its rival, which spares judging the rest.
    is_settled = columns[last].can_be_label and (
        not columns[last].is_constant or not (file.complete or _is_blank_edge(columns, free))
    )
    found = _candidates(file, columns, sorted({first, last}) if is_settled else free)
    if last in found:
        most = max(2, len(columns[last].classes))
        # A label that is not last is nearly always first.
        is_rival = first in found[:-1] and len(columns[last].cells) >= _FEW_ROWS
        is_rival &= not columns[first].is_numeric or len(columns[first].classes) <= most
        if is_rival and columns[last].has_gaps and not columns[first].has_gaps:
            raise _undecided(file, columns, [first, last])
        return LabelChoice(last, "last", [first] * is_rival)
    even = [j for j in found if columns[j].is_balanced]
    if len(found) == 1:
        return LabelChoice(found[0], "only")
    if even == [first] or (first in even and columns[last].is_constant):
        return LabelChoice(first, "likely", even[1:])
    found.sort(key=lambda j: (j != first, len(columns[j].classes)))
    raise _undecided(file, columns, found, last)


def _by_points(file: File, names: list[str], columns: list[Column], free: list[int]) -> LabelChoice:
    """With a header, each candidate gets points for its name, its place and its values."""
    first, last = free[0], free[-1]
    stems = [re.sub(r"\d+$", "#", name) for name in names]
    series, worded = Counter(stems), [j for j in free if not columns[j].is_numeric]

    def is_usual(j: int) -> bool:
        return names[j].lower() in ("class", "y")

    def for_name(j: int) -> int:
        if names[j].lower() == "y":  # after x, it may be a coordinate
            return 2 if j != last and j and names[j - 1].lower() == "x" else 3
        return -2 if series[stems[j]] > 1 else label_points(names[j])  # one of x1, x2, x3

    def points(j: int) -> int:
        column = columns[j]
        is_declared = j == last and column.declared_text  # as in ARFF, where the class is last
        place = 2 + 2 * is_declared if j == last else int(j == first)
        doubts = column.looks_like_counts + column.has_gaps if for_name(j) <= 0 else 0
        stands_out = worded == [j] and columns[last].looks_like_counts
        return for_name(j) + place + (len(column.classes) == 2) - doubts + stands_out

    found = _candidates(file, columns, free)
    for j in {last, *(j for j in free if not columns[j].has_many_fractions)} - set(found):
        column, is_trusted = (
            columns[j],
            names[j].lower() == "class" or (j == last and for_name(j) > 2),
        )
        if is_trusted and column.may_hold_classes and not (column.is_constant and file.complete):
            found.append(j)
        elif for_name(j) > 2 and column.is_constant and not file.complete:
            found.append(j)  # at the top of a sorted file
    score = {j: points(j) for j in found}
    found.sort(key=lambda j: (-score[j], -for_name(j), len(columns[j].classes), len(names[j])))
    if not found:
        raise _undecided(file, columns, found, last)
    best, others = found[0], found[1:]
    if others:
        lead, best_name = score[best] - score[others[0]], max(map(for_name, others))
        # Kaggle puts the label last and R puts it first, so place alone cannot settle that.
        is_first_a_match = (
            first in others
            and first <= 1
            and (
                for_name(first) > 0
                or (
                    for_name(first) == for_name(last) == 0 and len(columns[last].cells) >= _FEW_ROWS
                )
            )
        )
        # A lead of one point is enough with a second reason.
        has_reason = (
            (best == last and (is_usual(best) or not is_first_a_match))
            or (for_name(best) > 2 >= best_name and (is_usual(best) or last not in others))
            or best_name < 0 <= for_name(best)
        )
        is_strong = lead >= _CLEAR_LEAD and (score[best] >= _CLEAR_LEAD or best == last)
        is_clear = is_strong or (lead > 0 and has_reason)
    else:
        is_clear = best == last or for_name(best) >= 0
    if not is_clear:
        raise _undecided(file, columns, found, None if last in found else last)
    if is_usual(best):
        return LabelChoice(
            best, "named", [j for j in others if score[best] - score[j] < _CLEAR_LEAD]
        )
    rivals = [j for j in others if for_name(j) > 2 or (for_name(best) <= 2 and score[j] >= 0)]
    return LabelChoice(best, "last" if best == last else "likely" if others else "only", rivals)


def _undecided(
    file: File, columns: list[Column], candidates: list[int], refuted: int | None = None
) -> TableError:
    """`refuted` is the column that would be the label, if it held classes."""

    def holds(j: int, most: int) -> str:
        return listed(map(quoted, dict.fromkeys(columns[j].present)), most) or "nothing"

    text = f"{file.source.name}: more than one column could be the label."
    if refuted is not None:
        text = (
            f"{file.source.name}: {file.title(refuted)} does not look like classes "
            f"(it holds {holds(refuted, 3)})." + " Nor does any other." * (not candidates)
        )
    text += f" Name the label column with {option('label')}"
    text += "." if candidates else f", or a second file of labels with {option('labels')}."
    answers = {
        f"{file.title(j)}: {holds(j, 4)}": {"label": file.pointer(j)}
        for j in candidates[:_MOST_LISTED]
    }
    if answers:
        more = [f"and {len(candidates) - len(answers):,} more"] * (len(candidates) > len(answers))
        text = "\n    ".join([f"{text} The candidates are:", *answers, *more])
    return TableError(Obstacle(text, next(iter(answers.values()), None), answers))
