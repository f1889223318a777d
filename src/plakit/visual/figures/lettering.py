"""Users' text in a figure: shown as it is, in a font that has its characters."""

import re
import warnings
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_LIKELY_CJK = re.compile("cjk|wqy|hei|song|ming|gothic|msyh|pingfang|han|kai", re.IGNORECASE)
_NO_GLYPH = "□"


class MissingFontWarning(UserWarning):
    """No installed font has some of the characters in a picture."""


def literal(text: str) -> dict[str, Any]:
    """Properties for a Matplotlib `Text` that is never read as mathematics."""
    text = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    families, usual = list(rcParams["font.family"]), font_manager.findfont(FontProperties())
    for character in dict.fromkeys(text):
        if character.isascii() or ord(character) in _characters(usual):
            continue
        if family := _family_with(character):
            families += [family] * (family not in families)
        else:
            text = text.replace(character, _NO_GLYPH)
            _say_what_to_install()
    return {"text": text, "parse_math": False, "usetex": False, "fontfamily": families}


def write(artist: Text, text: str) -> None:
    artist.set(**literal(text))


@cache  # so that it is said once
def _say_what_to_install() -> None:
    warnings.warn(
        f"No installed font has some of these names' characters, so they are drawn as {_NO_GLYPH}. "
        "For Chinese, Japanese or Korean, install Noto Sans CJK or WenQuanYi Micro Hei "
        "(on Debian or Ubuntu: apt install fonts-wqy-microhei).",
        MissingFontWarning,
        stacklevel=1,
    )


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return frozenset()  # a file that FreeType cannot read
    # "Last Resort" claims every character, and draws a box for each.
    usable = font.scalable and not re.search("Last ?Resort|Emoji", font.family_name)
    return frozenset(font.get_charmap()) if usable else frozenset()


@cache
def _family_with(character: str) -> str | None:
    paths = (path for path in _installed_fonts() if ord(character) in _characters(path))
    return next(map(_registered, paths), None)


@cache
def _registered(path: str) -> str:
    font_manager.fontManager.addfont(path)
    return FT2Font(path).family_name


@cache
def _installed_fonts() -> list[str]:
    # Not Matplotlib's own list: that is cached on disk, and misses a font installed since.
    return sorted(font_manager.findSystemFonts(), key=lambda p: (not _LIKELY_CJK.search(p), p))
