"""Options as the user would type them: on the command line, or in Python.

Both doors run the same code, so a message names an option through `option` and never by its flag.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Door = Literal["command", "python"]

# The options whose flag is not just their Python name.
_FLAGS = {
    "charset": "--encoding",
    "eta0": "--eta",
    "max_iter": "--max-passes",
    "n_jobs": "--jobs",
    "random_state": "--seed",
}
_door = ContextVar[Door]("door", default="python")


def current_door() -> Door:
    return _door.get()


@contextmanager
def through(door: Door) -> Iterator[None]:
    """Word the messages of this block for that door."""
    token = _door.set(door)
    try:
        yield
    finally:
        _door.reset(token)


def by_door(*, command: str, python: str) -> str:
    """For advice that is more than an option, such as another command to run."""
    return command if current_door() == "command" else python


def flag(name: str) -> str:
    return _FLAGS.get(name, "--" + name.replace("_", "-"))


def option(name: str, value: object = None) -> str:
    """An option, by its Python name, with or without a value.

    >>> option("missing", "drop"), option("max_iter"), option("header", False)
    ("missing='drop'", 'max_iter=', 'header=False')
    >>> with through("command"):
    ...     option("missing", "drop"), option("max_iter"), option("header", False)
    ('--missing drop', '--max-passes', '--no-header')
    """
    if current_door() == "python":
        return f"{name}={'' if value is None else repr(value)}"
    if value is None or isinstance(value, bool):
        return flag(f"no_{name}" if value is False else name)
    import shlex

    return f"{flag(name)} {shlex.quote(str(value))}"


def named(name: str) -> str:
    """An option's bare name: `--max-passes`, or `max_iter`."""
    return option(name).rstrip("=")
