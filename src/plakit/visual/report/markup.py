"""HTML as a tree, so that all text is escaped when it is written."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from plakit.visual.short_names import told_apart

_NOISE = 1e-12  # thousands of roundings, each of one part in 1e16
_NAME_WIDTH = 100  # letters; the page wraps a name, and this fills about four lines of a phone
_MOST_PRINTED = 100  # rows of a list, or two pages; a longer one is printed only if it was opened

Child = Element | str | None


def tag(selector: str, *children: Child, **attributes: object) -> Element:
    """
    >>> from xml.etree.ElementTree import tostring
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


def names(texts: Iterable[str]) -> list[str]:
    """The names of columns or classes. Only very long ones are cut, and they stay different."""
    return told_apart(list(texts), _NAME_WIDTH)


def table(
    head: Sequence[str], rows: Iterable[Sequence[Child]], shown: int | None = None
) -> Element:
    """The first cell of a row names it. Those after the first `shown` rows are folded away."""

    def cell(content: Child) -> Element:
        is_prose = isinstance(content, str) and (" " in content or len(content) > 20)
        return tag("td.name" if is_prose else "td", content)

    body = [tag("tr", tag("th", name, scope="row"), *map(cell, cells)) for name, *cells in rows]
    folded = [] if shown is None else body[shown:]
    grid = tag(
        "table",
        tag("thead", tag("tr", *(tag("th", name, scope="col") for name in head))),
        tag("tbody", *body[:shown]),
        tag("tbody.rest", *folded) if folded else None,
    )
    return tag(
        "div.listing",
        tag("div.table", grid, tabindex=0),
        fold(f"Show all {len(body):,}", is_long=len(body) > _MOST_PRINTED) if folded else None,
    )


def fold(summary: str, *children: Child, is_long: bool = False) -> Element:
    """What a click opens. It is also opened for printing, unless it `is_long`."""
    return tag("details.long" if is_long else "details", tag("summary", summary), *children)


def number(value: float, digits: int = 4) -> str:
    """
    >>> number(0.1 + 0.2), number(-0.0), number(123456.7)
    ('0.3', '0', '123,457')
    """
    text = f"{value:,.0f}" if 10**digits <= abs(value) < 1e11 else f"{value + 0.0:.{digits}g}"
    return "−" + text[1:] if text[0] == "-" else text


def without_noise(values: np.ndarray, size: np.ndarray | float) -> np.ndarray:
    """With 0 for what rounding has left where numbers of this size cancel.

    >>> without_noise(np.array([0.1 + 0.2 - 0.3, 0.3]), 0.3)
    array([0. , 0.3])
    """
    return np.where(np.abs(values) < _NOISE * size, 0.0, values)
