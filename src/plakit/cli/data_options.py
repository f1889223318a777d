"""The options that say how to read data. They are the same on every command."""

import os
import shlex
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import click
from click import Option

from plakit.cli import terminal
from plakit.cli.help_sections import Section, under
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


_FORMAT = under(
    Section.FORMAT,
    format=Option(["--format"], type=click.Choice(FORMATS), help="The kind of file."),
    delimiter=Option(
        ["--delimiter"],
        metavar="CHAR",
        help='The character between the cells, or the word "tab" or "space".',
    ),
    decimal=Option(
        ["--decimal"], type=click.Choice([".", ","]), help="The decimal mark, as in 1.5 or 1,5."
    ),
    header=Option(
        ["--header/--no-header"], default=None, help="Whether the first row names the columns."
    ),
    skip=Option(
        ["--skip"], type=click.IntRange(min=0), metavar="N", help="Skip the first N file lines."
    ),
    charset=Option(
        ["--encoding"], metavar="NAME", help="The text encoding, such as gbk or cp1252."
    ),
    sheet=Option(
        ["--sheet"], metavar="SHEET", help="The sheet of a workbook: a name, or a position from 1."
    ),
)


def _columns(flag: str, text: str) -> Option:
    return Option([flag], multiple=True, metavar="COLUMNS", help=text)


def _missing(default: str) -> Option:
    return Option(
        ["--missing"],
        type=click.Choice(["mean", "drop", "error"]),
        help="What to do with a missing value: fill it with the column's mean in the training "
        f"data, drop its row, or stop with an error.  [default: {default}]",
    )


def _labels() -> Option:
    return Option(["--labels"], metavar="FILE", help="Read the labels from this second file.")


_ROLES = under(
    Section.COLUMNS,
    label=Option(
        ["--label"],
        metavar="COLUMN",
        help="The column to predict: a name, or a position from 1.  [default: detected; usually "
        "the last column]",
    ),
    labels=_labels(),
    ignore=_columns("--ignore", "Leave out these columns, such as id,date or 1,4-6."),
    features=_columns("--features", "Use only these columns as features."),
    categorical=_columns(
        "--categorical", "Treat these columns as categories (one-hot), even if they hold numbers."
    ),
    text=_columns("--text", "These columns hold sentences. Each word becomes a feature."),
    positive=Option(
        ["--positive"], metavar="LABEL", help="Make this class +1, and all other classes -1."
    ),
    classes=Option(["--classes"], metavar="A,B", help="Keep only the rows of these classes."),
    missing=_missing("mean; error for pla check"),
    not_missing=Option(
        ["--not-missing"], metavar="WORDS", help="Read these words, such as NA, as real values."
    ),
    match_case=Option(
        ["--match-case/--no-match-case"],
        default=None,
        help='Whether labels such as "Yes" and "yes" are different classes.',
    ),
    scale=Option(
        ["--scale"],
        metavar="standard|unit|NUMBER",
        help="standard gives each column mean 0 and standard deviation 1. unit gives each row "
        "length 1. A number multiplies each row. The last two also scale x0.",
    ),
    poly=Option(
        ["--poly"],
        type=click.IntRange(min=1),
        metavar="DEGREE",
        help="Add the products of features up to this degree, so that the boundary can curve.",
    ),
    x0=Option(
        ["--x0"],
        type=float,
        metavar="NUMBER",
        help="The constant input of every row. Its weight gives the intercept (bias).  "
        "[default: 1]",
    ),
    no_intercept=Option(
        ["--no-intercept"],
        is_flag=True,
        help="Use no intercept (bias), so that the boundary goes through the origin.",
    ),
)

# `data` is for `Encoding.read(path, **data)`.
format_options = option_group("data", labels=_labels(), **_FORMAT)
test_labels_option = click.option(
    "--test-labels", metavar="FILE", help="Read the labels of --test from this second file."
)
prediction_options = option_group(
    "data", missing=_missing("as in training"), labels=_labels(), **_FORMAT
)


def data_options(command: Command) -> Command:
    """Add every data option, as one argument `data` for `read_dataset(path, **data)`."""

    @wraps(command)
    def with_x0(*arguments: Any, data: dict[str, Any], **given: Any) -> Any:
        if data.pop("no_intercept"):
            if data.get("x0"):
                raise click.UsageError(
                    "--no-intercept is the same as --x0 0. Give only one of them."
                )
            data["x0"] = 0.0
        return _past_obstacles(lambda data: command(*arguments, data=data, **given), data)

    return option_group("data", **_ROLES, **_FORMAT)(with_x0)


def _past_obstacles(run: Callable[[dict[str, Any]], Any], data: dict[str, Any]) -> Any:
    """If the file is ambiguous, ask the user. With no terminal, suggest a command that works."""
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
    return {key: value for key, value in data.items() if key in [*_FORMAT, "labels"]}


def input_files(path: str | None) -> list[str]:
    """The files that a path, a folder or a pattern stands for."""
    if not path or path == "-":
        return ["/dev/stdin"] if path else []  # the shell may redirect a file to it
    from plakit.data.sources import list_files

    return list_files(path)
