"""Sentences as bags of words: which words each text has, in whatever order and however often.

A word's feature is 1 or 0. Giving rows equal length, or dropping rare words, predicted no better.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple, cast

import numpy as np

from plakit.core.matrix import Sparse
from plakit.data import limits
from plakit.data.cells import is_missing
from plakit.data.scratch import MatrixSpool, as_sparse, assemble_csr, pieces

# Stored models rely on these patterns: a change to them needs a new format version.
# Thai, Japanese and Chinese put no spaces between words.
_UNSPACED = "\u0e01-\u0e4e\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff"
# The accents and vowel signs of Latin, Hebrew, Arabic and Indian scripts, which \w lacks.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_WORD = re.compile(rf"(?:[^\W\d]+|[{_MARKS}])+|\d+|#+|\S")
_LONG_NUMBER = re.compile(r"\d\d\d\d\d+")  # each is rare, so only its length is kept
_RUN = re.compile(f"[{_UNSPACED}]+")
_BLOCK_TEXTS = 256  # texts that are split at one time, which limits the memory for their words


def words_of(text: str) -> list[str]:
    """Runs of letters, runs of digits, and signs. Where there are no spaces, character pairs.

    >>> words_of("WIN £50, text 87121"), words_of("免费领取")
    (['win', '£', '50', ',', 'text', '#####'], ['免费', '费领', '领取'])
    """
    if not text.isascii():
        text = _RUN.sub(_pairs, unicodedata.normalize("NFKC", text))
    return _WORD.findall(_LONG_NUMBER.sub(lambda digits: "#" * len(digits[0]), text.casefold()))


def _pairs(found: re.Match[str]) -> str:
    run = found[0]
    return f" {' '.join(run[at : at + 2] for at in range(max(1, len(run) - 1)))} "


def are_sentences(texts: Sequence[str]) -> bool:
    """Whether these cells are prose, and not categories, codes or names."""
    # Two characters make a word, on average, where there are no spaces.
    spaced = " ".join(_RUN.sub(lambda run: " x " * (len(run[0]) // 2), text) for text in texts)
    words = [word for word in spaced.split() if any(map(str.isalpha, word))]
    # Names and categories seldom have six words. Names have capitals, and categories recur.
    is_lower = 2 * sum(word[0].isupper() for word in words) < len(words)
    least = 3 if is_lower and 2 * len(set(texts)) > len(texts) else 6
    return len(words) >= least * len(texts) > 0


class Bags(NamedTuple):
    """The words of a column's distinct texts."""

    words: list[str]
    present: Sparse  # a row for each text, with 1 in the column of each of its words

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Bags":
        texts = ["" if len(text) < 20 and is_missing(text) else text for text in texts]
        # Splitting at spaces is several times as fast as the patterns, which then see each
        # distinct piece once.
        chunks, in_texts = _parts(texts, str.split)
        words, in_chunks = _parts(chunks or [""], words_of)
        present = cast(Sparse, in_texts @ in_chunks)  # type: ignore[operator]
        present.data[:] = 1
        return cls(words, present)

    def frequencies(self, texts: np.ndarray) -> Counter[str]:
        """How many of these texts, which are given by place and may repeat, have each word."""
        rows = np.bincount(texts, minlength=self.present.shape[0]) @ self.present
        return +Counter(dict(zip(self.words, rows.astype(int).tolist(), strict=False)))

    def encoded(self, texts: np.ndarray, places: np.ndarray, width: int) -> Sparse:
        """A row for each text. `places` has the feature of each word, or -1 for none."""
        from scipy.sparse import csr_array

        block = self.present[texts]
        rows = np.repeat(np.arange(len(texts)), np.diff(block.indptr))
        columns = places[block.indices]
        known = columns >= 0
        return csr_array((block.data[known], (rows[known], columns[known])), (len(texts), width))


def _parts(items: Sequence[str], split: Callable[[str], list[str]]) -> tuple[list[str], Sparse]:
    """The distinct parts of the items, and for each item a row with an entry for each part."""
    places, spool = defaultdict[str, int](count().__next__), MatrixSpool(1, sparse=True)
    for start, stop in pieces(len(items), _BLOCK_TEXTS):
        parts = list(map(split, items[start:stop]))
        ends = np.cumsum([0, *map(len, parts)])
        columns = np.fromiter(
            map(places.__getitem__, chain.from_iterable(parts)), np.int32, ends[-1]
        )
        spool.append(assemble_csr(np.ones(ends[-1]), columns, ends, width=max(1, len(places))))
    return list(places), as_sparse(spool.finish())


def vocabulary(parts: Iterable[Counter[str]]) -> list[str]:
    """The words that become features, from the `frequencies` of each partition."""
    rows = Counter[str]()
    for part in parts:
        rows.update(part)
    # Ties go by the alphabet, so that the order of the rows does not matter.
    return sorted(sorted(sorted(rows), key=rows.__getitem__, reverse=True)[: limits.WORDS])
