"""A web page in one file, which needs no network."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from string import Template

from plakit import __version__
from plakit.support.files import PathLike, replacing_text

_SHARED = [
    "page.css",
    "pictures.css",
    "elements.js",
    "numbers.js",
    "axes.js",
    "picture.js",
    "plane.js",
    "working.js",
    "controls.js",
]


@dataclass(frozen=True)
class Page:
    """A web page: a report or the playground. A notebook shows it under the cell.

    Attributes:
        title: the title of the page.
        html: the whole text of the page.

    >>> from plakit import play
    >>> play()
    Page(title='Perceptron playground')
    """

    title: str
    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        """Write the page to a file.

        Args:
            path: a name that ends in .html.

        >>> from plakit import play
        >>> play().save("playground.html")
        """
        with replacing_text(path, "html") as stream:
            stream.write(self.html)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            f'<iframe title="{html.escape(self.title)}" srcdoc="{html.escape(self.html)}" '
            'sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 760px; border: 0"></iframe>'
        )


def assemble(title: str, body: str, data: object, package: str, own: Sequence[str]) -> Page:
    """`own` names the style sheets and scripts in `package`. They follow the shared ones."""
    sources = [(name, source(__package__, name)) for name in _SHARED]
    sources += [(name, source(package, name)) for name in own]
    style = "\n".join(text for name, text in sources if name.endswith(".css"))
    script = "\n".join(['"use strict";', *(text for name, text in sources if name.endswith(".js"))])
    text = Template(source(__package__, "page.html")).substitute(
        title=html.escape(title),
        body=body,
        data=as_json(data),
        style=style,
        script=script,
        style_hash=_digest(style),
        script_hash=_digest(script),
        version=__version__,
    )
    return Page(title, text)


def as_json(data: object) -> str:
    """Safe inside a script element, which only a "<" could end."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def source(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
