"""What stops the reading of a training file, together with the options that get past it."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from plakit.support.errors import InputError

Fix = dict[str, Any]  # arguments of `read_dataset`
_ADDITIVE = ("ignore", "categorical")


class Obstacle(NamedTuple):
    text: str
    fix: Fix | None = None  # None if only a change to the file can help
    answers: Mapping[str, Fix] = {}  # if the user must decide: each answer, the likeliest first


class TableError(InputError):
    """All of a file's obstacles. `retry` is the command or the call that has every fix."""

    can_be_reread = False  # False for a pipe, which can be read only once

    def __init__(self, *obstacles: Obstacle) -> None:
        super().__init__(*obstacles)
        self.obstacles, self.retry = obstacles, ""

    @property
    def fix(self) -> Fix | None:
        fix: Fix = {}
        for obstacle in self.obstacles:
            if obstacle.fix is None:
                return None
            fix = with_fix(fix, obstacle.fix)
        return fix

    def __str__(self) -> str:
        lines = [obstacle.text for obstacle in self.obstacles]
        if len(lines) > 1:
            lines = [f"There are {len(lines)} problems to fix.", *(f"- {line}" for line in lines)]
        return "\n".join(lines + ["To continue, run:", f"  {self.retry}"] * bool(self.retry))


def with_fix(arguments: Mapping[str, Any], fix: Fix) -> Fix:
    """
    >>> with_fix({"ignore": "id", "label": 2}, {"ignore": ["day"], "label": 3})
    {'ignore': ['id', 'day'], 'label': 3}
    """
    result = {**arguments, **fix}
    for name in _ADDITIVE:
        if name in fix and (before := arguments.get(name)):
            is_several = isinstance(before, Iterable) and not isinstance(before, str)
            result[name] = [*(before if is_several else [before]), *fix[name]]
    return result


class NotANumberError(TableError):
    """A word in a column that was taken for numbers. `column` counts from 0."""

    column: int
    cell: str
