"""What commands print. Results go to standard output, messages to standard error.

A print that fails does not stop the work, so the output files are still written. A command whose
only product is standard output writes to `sys.stdout` itself, and does stop.
"""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

import click

from plakit.support.display import inert

if TYPE_CHECKING:
    from plakit.data import BaseDataset

# Exit statuses.
NEGATIVE = 1  # no separator, a rejected certificate, or PLA did not converge
BAD_INPUT = 2
UNDECIDED = 3
CRASHED = 4
INTERRUPTED = 130
PIPE_CLOSED = 141  # what a shell reports for any program whose reader, such as `head`, has left

TYPED_WORDS = "plakit.typed_words"  # where click's context keeps the command line

_lost_results: list[OSError] = []


def prepare_streams() -> None:
    """Make every standard stream exist, and able to print any text."""
    for name, mode in [("stdin", "r"), ("stdout", "w"), ("stderr", "w")]:
        if getattr(sys, name) is None:
            # It was closed. Writing still fails, but no output file can get its descriptor.
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDONLY), mode))
        if mode == "w":
            getattr(sys, name).reconfigure(errors="backslashreplace")


@contextmanager
def tolerating_failure(stream: TextIO) -> Iterator[None]:
    """If writing to the stream fails in this block, discard all that is written to it later."""
    try:
        yield
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout:
            _lost_results.append(error)


def final_status(status: int) -> int:
    """Flush both streams. A status that reports a result stands only if the result was printed."""
    for stream in (sys.stdout, sys.stderr):
        with tolerating_failure(stream):
            stream.flush()
    if not _lost_results or status not in (0, NEGATIVE, UNDECIDED):
        return status
    if isinstance(_lost_results[0], BrokenPipeError):
        return PIPE_CLOSED
    warn(f"Error: Cannot write to standard output: {_lost_results[0].strerror}.")
    return BAD_INPUT


def say(text: str = "") -> None:
    with tolerating_failure(sys.stdout):
        click.echo(inert(text))


def warn(text: str) -> None:
    with tolerating_failure(sys.stderr):
        click.echo(inert(text), err=True)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(question: str, answers: list[str]) -> str:
    warn("\n".join([question, *(f"  {n}. {answer}" for n, answer in enumerate(answers, 1))]))
    numbers = [str(n) for n in range(1, len(answers) + 1)]
    while True:
        click.echo(f"Which one (1-{len(answers)})? ", nl=False, err=True)
        if not (line := sys.stdin.readline()):
            raise KeyboardInterrupt
        if line.strip() in numbers:
            return answers[int(line) - 1]


def say_json(fields: Mapping[str, object], *read: "BaseDataset | None") -> None:
    """`read` is the data that the command read: the main file, and then any test file."""
    if datasets := [dataset for dataset in read if dataset is not None]:
        notes = [note for dataset in datasets for note in dataset.notes]
        main = datasets[0]
        fields = {**fields, "label": main.label_column, "left_out": main.left_out, "notes": notes}
    with tolerating_failure(sys.stdout):
        click.echo(json.dumps(fields, allow_nan=False))


def tell_reading(dataset: "BaseDataset", as_json: bool) -> None:
    """What was read. Beside JSON, only what was left out or changed, as a message."""
    first, *notes = dataset.describe()
    if not as_json:
        say("\n".join([first, *notes]))
    elif notes:
        warn("\n".join(notes))
