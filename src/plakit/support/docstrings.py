"""Lets many docstrings list a parameter that is described in one place."""

import inspect
import re
from collections.abc import Callable, Mapping
from textwrap import fill
from typing import TypeVar

Documented = TypeVar("Documented", bound=Callable[..., object])


def with_shared(
    parameters: Mapping[str, str], attributes: Mapping[str, str] | None = None
) -> Callable[[Documented], Documented]:
    """Fill in the lines `{parameters}` and `{attributes}` of a docstring.

    The first becomes the shared parameters that the signature has. The second becomes the shared
    attributes. A name that the docstring describes itself is left out.
    """

    def decorate(thing: Documented) -> Documented:
        text, taken = inspect.cleandoc(thing.__doc__ or ""), inspect.signature(thing).parameters
        used = {name: meaning for name, meaning in parameters.items() if name in taken}
        for marker, shared in {"parameters": used, "attributes": attributes or {}}.items():
            entries = [
                fill(f"{name}: {meaning}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
                for name, meaning in shared.items()
                if not re.search(rf"^    {name}:", text, re.M)
            ]
            text = text.replace(f"    {{{marker}}}", "\n".join(entries))
        thing.__doc__ = text
        return thing

    return decorate
