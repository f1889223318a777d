"""The headings of `--help`, so that the common options come before the rare ones."""

import re
from collections.abc import Iterable
from enum import StrEnum

import click


class Section(StrEnum):
    """In the order shown. A command's own options come first, and need no section."""

    LOOK = "Look of the picture"
    TRAINING = "Training"
    COLUMNS = "Labels and columns"
    TEXTBOOK = "Matching a textbook"
    RULE = "Changing the update rule"
    ONE_ALGORITHM = "For one algorithm"
    FORMAT = "File format, if it is detected wrongly"
    CLUSTER = "Dask cluster"


_RANGE = re.compile(r"  \[[^\[]*x[<>][^\[]*\]$")  # Click's "[x>=1]" puzzles more than it helps
_SECTIONS: dict[click.Parameter, Section] = {}


def under(section: Section, **options: click.Option) -> dict[str, click.Option]:
    """Put the options under this heading, and return them."""
    _SECTIONS.update(dict.fromkeys(options.values(), section))
    return options


def by_section(parameters: Iterable[click.Parameter]) -> dict[str, list[click.Option]]:
    """The options under each heading that has any. A command's own are under ""."""
    groups: dict[str, list[click.Option]] = {title: [] for title in ["", *Section]}
    for each in parameters:
        if isinstance(each, click.Option):
            groups[_SECTIONS.get(each, "")].append(each)
    return {title: options for title, options in groups.items() if options}


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in by_section(self.get_params(ctx)).items():
            with formatter.section(title or "Options"):
                records = (option.get_help_record(ctx) for option in options)
                rows = [(flags, _RANGE.sub("", text)) for flags, text in filter(None, records)]
                formatter.write_dl(rows, col_max=24)
