"""The entry point: finds the subcommand, and turns what goes wrong into an exit status."""

import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from plakit import __version__
from plakit.cli import terminal
from plakit.support import doors, progress
from plakit.support.errors import InputError

# Each is a module of this package with a `command`, and imports its libraries when it runs.
COMMANDS = [
    "demo",
    "play",
    "steps",
    "train",
    "predict",
    "export",
    "check",
    "verify",
    "plot",
    "experiment",
    "generate",
]


@contextmanager
def _exit_statuses() -> Iterator[None]:
    """Report a failure. Click and Python would give many of them status 1, which means "no"."""
    status = terminal.BAD_INPUT
    try:
        yield
        return
    except click.exceptions.Exit:
        raise
    except click.ClickException as error:
        with terminal.tolerating_failure(sys.stderr):
            error.show()
    except KeyboardInterrupt:
        terminal.warn("Interrupted.")
        status = terminal.INTERRUPTED
    except BrokenPipeError:
        status = terminal.PIPE_CLOSED
    except MemoryError:
        terminal.warn("Error: There is not enough memory. Use fewer rows or columns.")
    except (InputError, OSError) as error:
        terminal.warn(f"Error: {error}")
    except Exception as error:
        if os.environ.get("PLAKIT_TRACEBACK"):
            terminal.warn(traceback.format_exc())
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        terminal.warn(f"Unexpected error: {cause}\nSet PLAKIT_TRACEBACK=1 for the traceback.")
        status = terminal.CRASHED
    raise click.exceptions.Exit(status)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"plakit.cli.{name}").command if name in COMMANDS else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            close = get_close_matches(args[0], COMMANDS, n=1)
            advice = "Start with the name of a command, as in `pla train DATA`."
            if close:
                advice = f"Did you mean `pla {close[0]}`?"
            ctx.fail(f"There is no command {args[0]!r}. {advice}")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[terminal.TYPED_WORDS] = list(args)
        return super().parse_args(ctx, args)

    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _exit_statuses():  # --help and --version print in here
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> None:
        with _exit_statuses(), doors.through("command"), progress.shown(sys.stderr.isatty()):
            super().invoke(ctx)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="pla")
def pla() -> None:
    """Train a perceptron, watch how it learns, or prove whether a line can split your data.

    Start with `pla demo`. DATA is a table with one row for each example and a column of labels,
    such as a CSV or Excel file. For the options of a command, run `pla COMMAND --help`.

    \b
    Examples:
      pla demo
      pla play
      pla train data.csv --model model.json
      pla predict model.json new.csv --out predictions.csv
      pla check data.csv --blame
    """


def main() -> None:
    terminal.prepare_streams()
    try:
        # The reader expands a pattern such as "parts/*.csv" itself, as one argument.
        pla(prog_name="pla", windows_expand_args=False)
    except SystemExit as ending:
        status = terminal.final_status(int(ending.code or 0))
        if status == terminal.INTERRUPTED:
            os._exit(status)  # clean-up is done, but threads may still be compiling or computing
        gc.freeze()  # skip the last garbage collection, which would only delay the exit
        sys.exit(status)
