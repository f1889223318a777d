"""The options that say how to read data. They are the same on every command."""

import os
import shlex
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import click
from click import Option

from plakit.cli import terminal
from plakit.support.doors import flag
from plakit.support.file_formats import FORMATS

Command = Callable[..., Any]


def option_group(argument: str, **options: Option) -> Callable[[Command], Command]:
    """Add options that reach the command as one dict, which holds only those that were given."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(*arguments: Any, **given: Any) -> Any:
            group = {key: given.pop(option.name or key) for key, option in options.items()}
            given[argument] = {
                key: value for key, value in group.items() if value not in (None, ())
            }
            return command(*arguments, **given)

        # `click.option` builds its option by calling `cls`. Ours are built already.
        for option in reversed(options.values()):
            click.option(cls=cast(type[Option], lambda _, built=option: built))(gathered)
        return gathered

    return decorate


_FORMAT = {
    "format": Option(
        ["--format"],
        type=click.Choice(FORMATS),
        help="The kind of file, if it was misjudged.",
    ),
    "delimiter": Option(
        ["--delimiter"], metavar="CHAR", help="What parts the cells: a character, tab or space."
    ),
    "decimal": Option(["--decimal"], type=click.Choice([".", ","]), help="The decimal mark."),
    "header": Option(
        ["--header/--no-header"], default=None, help="Whether the first row names the columns."
    ),
    "skip": Option(
        ["--skip"], type=click.IntRange(min=0), metavar="N", help="Lines above the table."
    ),
    "charset": Option(["--encoding"], metavar="NAME", help="The text encoding, such as cp1252."),
    "sheet": Option(["--sheet"], help="The sheet of a workbook: a name, or a position from 1."),
    "labels": Option(["--labels"], metavar="FILE", help="A second file, with each row's label."),
}


def _columns(flag: str, text: str) -> Option:
    return Option([flag], multiple=True, metavar="COLUMNS", help=text)


_MISSING = Option(
    ["--missing"],
    type=click.Choice(["mean", "drop", "error"]),
    help="Fill a gap with the column's training mean, leave out its row, or stop.",
)
_ROLES = {
    "label": Option(
        ["--label"], metavar="COLUMN", help="The class column: a name, or a position from 1."
    ),
    "ignore": _columns("--ignore", "Columns to leave out, such as id,date or 1,4-6."),
    "features": _columns("--features", "The only columns to learn from."),
    "categorical": _columns("--categorical", "Columns to one-hot encode, whatever they hold."),
    "text": _columns("--text", "Columns of sentences, whose words become features."),
    "positive": Option(["--positive"], metavar="LABEL", help="Learn this class against the rest."),
    "classes": Option(["--classes"], metavar="A,B", help="Keep only the rows of these classes."),
    "missing": _MISSING,
    "not_missing": Option(
        ["--not-missing"], metavar="WORDS", help="Words such as NA that are values, and not gaps."
    ),
    "match_case": Option(
        ["--match-case/--no-match-case"], default=None, help="Whether A and a are two classes."
    ),
    "scale": Option(
        ["--scale"],
        metavar="standard|unit|NUMBER",
        help="Standardise columns, give rows length 1, or multiply; the last two include x0.",
    ),
    "poly": Option(
        ["--poly"],
        type=click.IntRange(min=1),
        metavar="DEGREE",
        help="Add the products of features, up to this degree.",
    ),
    "x0": Option(["--x0"], type=float, help="The constant that every row gets.  [default: 1]"),
    "no_intercept": Option(
        ["--no-intercept"], is_flag=True, help="Put the boundary through the origin."
    ),
}

# `data` is for `Encoding.read(path, **data)`.
format_options = option_group("data", **_FORMAT)
test_labels_option = click.option(
    "--test-labels", metavar="FILE", help="A second file, with the label of each test row."
)
prediction_options = option_group("data", missing=_MISSING, **_FORMAT)


def data_options(command: Command) -> Command:
    """Add every data option, as one argument `data` for `read_dataset(path, **data)`."""

    @wraps(command)
    def with_x0(*arguments: Any, data: dict[str, Any], **given: Any) -> Any:
        if data.pop("no_intercept"):
            if data.get("x0"):
                raise click.UsageError("--no-intercept means --x0 0. Give one or the other.")
            data["x0"] = 0.0
        return _past_obstacles(lambda data: command(*arguments, data=data, **given), data)

    return option_group("data", **_ROLES, **_FORMAT)(with_x0)


def _past_obstacles(run: Callable[[dict[str, Any]], Any], data: dict[str, Any]) -> Any:
    """In a terminal, ask what the file leaves open. Otherwise give the command that will work."""
    from plakit.data.obstacles import TableError, with_fix

    words = list(click.get_current_context().meta[terminal.TYPED_WORDS])
    while True:
        try:
            return run(dict(data))
        except TableError as error:
            asked = next((obstacle for obstacle in error.obstacles if obstacle.answers), None)
            if not (asked and error.can_be_reread and terminal.can_ask()):
                if error.retry and error.fix:
                    error.retry = _command_line(words, error.fix)
                raise
            fix = asked.answers[terminal.ask(asked.text.partition("\n")[0], list(asked.answers))]
            data, words = with_fix(data, fix), _with_flags(words, fix)
            terminal.warn(f"Next time: {_command_line(words, {})}")


def _with_flags(words: list[str], fix: dict[str, Any]) -> list[str]:
    more = []
    for name, value in fix.items():
        values = [",".join(value)] if name == "classes" else value
        for each in values if isinstance(values, list) else [values]:
            more += [flag(name), str(each)]
    end = words.index("--") if "--" in words else len(words)
    return [*words[:end], *more, *words[end:]]


def _command_line(words: list[str], fix: dict[str, Any]) -> str:
    from subprocess import list2cmdline

    join = list2cmdline if os.name == "nt" else shlex.join
    return join(["pla", *_with_flags(words, fix)])


def format_part(data: dict[str, Any]) -> dict[str, Any]:
    """Of the data options, those that `Encoding.read` takes."""
    return {key: value for key, value in data.items() if key in _FORMAT}


def input_files(path: str | None) -> list[str]:
    """The files behind a path, a folder or a glob."""
    if not path or path == "-":
        return ["/dev/stdin"] if path else []  # which is a file when the shell redirects one
    from plakit.data.sources import list_files

    return list_files(path)
