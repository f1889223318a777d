"""Users' names, cut or wrapped to fit. A width is in letters, and a Chinese character takes two."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import east_asian_width


def width_of(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def cut(text: str, most: int) -> str:
    """
    >>> cut("temperature", 5), cut("平均密度", 5), cut("age", 5)
    ('temp…', '平均…', 'age')
    """
    return text if width_of(text) <= most else _start(text, most - 1).rstrip() + "…"


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Each name cut to the width `most`. Names that begin alike keep the part where they differ.

    >>> told_apart(["How did you like the price?", "How did you like the staff?", "age"], 16)
    ['How did…price?', 'How did…staff?', 'age']
    """
    short = {name: cut(name, most) for name in names}
    alike: dict[str, list[str]] = {}
    for name, start in short.items():
        alike.setdefault(start, []).append(name)
    for group in (group for group in alike.values() if len(group) > 1):
        shared = os.path.commonprefix(group)  # noqa: RUF071  # these are not paths
        word = re.search(r"[^\W_]*$", shared[-(most // 4) :])  # show all of the word that differs
        skipped, head = len(shared) - len(word[0] if word else ""), cut(shared, most // 2)
        short |= {name: head + cut(name[skipped:], most - width_of(head)) for name in group}
    counts = Counter(short.values())
    for place, (name, text) in enumerate(short.items(), 1):
        if counts[text] > 1:
            short[name] = f"{cut(text, most - len(f' #{place}'))} #{place}"
    return [short[name] for name in names]


def wrapped(text: str, most: int) -> str:
    """In lines of the width `most`. Unlike `textwrap`, it knows the width of Chinese.

    >>> wrapped("petal length in cm", 12), wrapped("平均密度", 4)
    ('petal length\\nin cm', '平均\\n密度')
    """
    lines = []
    for rest in text.split("\n"):
        while width_of(rest) > most:
            line = _start(rest, most) or rest[0]
            if (space := rest.rfind(" ", 0, len(line) + 1)) > len(line) // 3:
                line = line[:space]
            elif len(rest) - len(line) < 3 < len(line):  # leave no bracket alone on a line
                line = line[:-3]
            lines.append(line)
            rest = rest[len(line) :].lstrip(" ")
        lines.append(rest)
    return "\n".join(lines)


def _start(text: str, most: int) -> str:
    text = text[:most]
    while width_of(text) > most:
        text = text[:-1]
    return text
