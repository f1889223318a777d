"""HTML as a tree, so that all text is escaped when written, and the page that it goes into."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template
from xml.etree.ElementTree import Element, tostring

from plakit import __version__
from plakit.support.files import PathLike, replacing_text

_SCRIPTS = ["svg.js", "scene.js", "chart.js", "player.js", "page.js"]

Child = Element | str | None


def tag(selector: str, *children: Child, **attributes: object) -> Element:
    """
    >>> tostring(tag("p.note", "a < b", tag("b", "!"), data_k=1), "unicode")
    '<p data-k="1" class="note">a &lt; b<b>!</b></p>'
    """
    name, *classes = selector.split(".")
    element = Element(name, {key.replace("_", "-"): str(v) for key, v in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child
    return element


def paragraphs(texts: Iterable[str], selector: str = "p") -> list[Element]:
    return [tag(selector, text) for text in texts]


def table(head: Sequence[str], rows: Iterable[Sequence[Child]]) -> Element:
    """The first cell of a row names it. A wide table scrolls, and the page does not."""
    heading = tag("tr", *(tag("th", name, scope="col") for name in head))
    body = (
        tag("tr", tag("th", name, scope="row"), *(tag("td", cell) for cell in cells))
        for name, *cells in rows
    )
    return tag("div.table", tag("table", tag("thead", heading), tag("tbody", *body)), tabindex=0)


def number(value: float, digits: int = 4) -> str:
    """
    >>> number(0.1 + 0.2), number(-0.0), number(123456.7)
    ('0.3', '0', '123,457')
    """
    text = f"{value:,.0f}" if 10**digits <= abs(value) < 1e11 else f"{value + 0.0:.{digits}g}"
    return "−" + text[1:] if text[0] == "-" else text


def as_json(data: object) -> str:
    """Safe inside a script element, which only a "<" could end."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def write_page(path: PathLike, title: str, body: Element, data: object) -> None:
    style, script = _source("page.css"), "\n".join(map(_source, _SCRIPTS))
    page = Template(_source("page.html")).substitute(
        title=html.escape(title),
        body=tostring(body, "unicode", method="html"),
        data=as_json(data),
        style=style,
        script=script,
        style_hash=_digest(style),
        script_hash=_digest(script),
        version=__version__,
    )
    with replacing_text(path, "html") as stream:
        stream.write(page)


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
