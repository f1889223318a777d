"""What commands print. Results go to standard output, messages to standard error."""

import json
import re
import sys
from typing import Any

import click

from plakit.support import progress

# Exit statuses.
NEGATIVE = 1  # no separator, a rejected certificate, or PLA did not converge
BAD_INPUT = 2
UNDECIDED = 3
INTERRUPTED = 130

# Control and direction characters in users' text would act on the terminal.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str = "") -> None:
    click.echo(inert(text))


def warn(text: str) -> None:
    click.echo(inert(text), err=True)


def say_json(fields: dict[str, Any]) -> None:
    click.echo(json.dumps(fields, allow_nan=False))


def tell_reading(dataset: Any, as_json: bool) -> None:
    """What was read. Beside JSON, only what was left out or changed, as a message."""
    first, *notes = dataset.describe()
    if not as_json:
        say("\n".join([first, *notes]))
    elif notes:
        warn("\n".join(notes))


def listener() -> progress.Listener:
    """Progress bars in a terminal, and silence in a pipe or a log."""
    if not sys.stderr.isatty():
        return progress.Listener()
    from plakit.support.bars import Bars

    return Bars()
