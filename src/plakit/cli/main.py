"""The entry point: finds the subcommand, and turns what goes wrong into an exit status."""

import gc
import os
import sys
from importlib import import_module

import click

from plakit import __version__
from plakit.cli import terminal
from plakit.support import doors, progress
from plakit.support.errors import InputError

# Each is a module of this package with a `command`, and imports its libraries when it runs.
COMMANDS = ["demo", "train", "predict", "check", "verify", "plot", "experiment", "generate"]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"plakit.cli.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> None:
        try:
            with doors.through("command"), progress.reporting_to(terminal.listener()):
                super().invoke(ctx)
        except KeyboardInterrupt:
            terminal.warn("Interrupted.")
            ctx.exit(terminal.INTERRUPTED)
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` has had enough
        except MemoryError:
            terminal.warn("Error: out of memory. Use fewer rows or columns.")
            ctx.exit(terminal.BAD_INPUT)
        except (InputError, OSError) as error:
            terminal.warn(f"Error: {error}")
            ctx.exit(terminal.BAD_INPUT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pla")
def pla() -> None:
    """Find a hyperplane that splits labelled data, or prove that there is none.

    \b
    Examples:
      pla demo
      pla train data.csv --model model.json
      pla predict model.json new.csv --out predictions.csv
      pla check data.csv --blame
    """
    from plakit.loops.backend.jit import interpret_small_work

    interpret_small_work()


def main() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        pla(prog_name="pla")
    except SystemExit as ending:
        if ending.code == terminal.INTERRUPTED:
            # Clean-up is done, but threads may still be in compiled code or in the compiler.
            sys.stdout.flush()
            os._exit(terminal.INTERRUPTED)
        gc.freeze()  # a last collection through all the libraries would only delay the exit
        raise
