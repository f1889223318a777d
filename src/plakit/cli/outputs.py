"""Checks on output paths, made before the work starts."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from plakit.cli.data_options import input_files
from plakit.support.errors import InputError
from plakit.support.files import OutputFormat, check_name, check_writable


class _Output(click.Path):
    """A file to write, whose name must suit its format."""

    def __init__(self, form: OutputFormat) -> None:
        super().__init__(dir_okay=False, readable=False)
        self.form = form

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        check_name(value, self.form)
        return super().convert(value, param, ctx)


CSV_OUTPUT, HTML_OUTPUT, JSON_OUTPUT = _Output("csv"), _Output("html"), _Output("json")
OUTPUT = click.Path(dir_okay=False)  # a file whose name chooses its format

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON, for other programs."
)


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that is an input, another output, or impossible to write."""
    context = click.get_current_context(silent=True)
    given = context.params if context else {}  # any command that reads data may have these two
    inputs = [*inputs, *input_files(given.get("labels")), *input_files(given.get("test_labels"))]
    sources = [source for source in inputs if source and os.path.isfile(source)]
    seen = set()
    for output in (output for output in outputs if output is not None):
        if output in ("", "-"):
            raise InputError(f"{output!r} is not a file name. Give the name of the file to write.")
        target = Path(os.path.realpath(output))
        if target.exists() and any(target.samefile(source) for source in sources):
            raise InputError(f"{output} is an input of this command. Write to another file.")
        if target.is_file() and _is_standard_output(target):
            raise InputError(f"{output} is where standard output goes. Write to another file.")
        if target in seen:
            raise InputError(f"{output} is given for two outputs. Give each output its own file.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {output}: its folder does not exist.")
        check_writable(output)
        seen.add(target)


def _is_standard_output(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:  # standard output has no file descriptor, as in a notebook
        return False
