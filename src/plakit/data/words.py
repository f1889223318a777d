"""Sentences as bags of words: which words each text has, in whatever order and however often."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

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
_WORD = re.compile(rf"[\w{_MARKS}]+|\S")
_RUN = re.compile(f"[{_UNSPACED}]+")
_BLOCK_TEXTS = 2048  # the words of so many are Python strings at one time


def words_of(text: str) -> list[str]:
    """Runs of letters and digits, and single signs. Where there are no spaces, character pairs.

    >>> words_of("WIN £5 now!"), words_of("免费领取")
    (['win', '£', '5', 'now', '!'], ['免费', '费领', '领取'])
    """
    if is_missing(text):
        return []
    if not text.isascii():
        text = _RUN.sub(_pairs, unicodedata.normalize("NFKC", text))
    return _WORD.findall(text.casefold())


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
        places = defaultdict[str, int](count().__next__)
        spool = MatrixSpool(1, sparse=True)
        for start, stop in pieces(len(texts), _BLOCK_TEXTS):
            bags = [set(words_of(text)) for text in texts[start:stop]]
            columns = np.fromiter(map(places.__getitem__, chain.from_iterable(bags)), np.int32)
            ends = np.cumsum([0, *map(len, bags)])
            block = assemble_csr(np.ones(len(columns)), columns, ends, width=max(1, len(places)))
            spool.append(block, stop / len(texts))
        return cls(list(places), as_sparse(spool.finish()))

    def frequencies(self, texts: np.ndarray) -> Counter[str]:
        """How many of these texts, which are given by place and may repeat, have each word."""
        rows = np.bincount(texts, minlength=self.present.shape[0]) @ self.present
        return +Counter(dict(zip(self.words, rows.astype(int).tolist(), strict=False)))

    def encoded(self, texts: np.ndarray, places: np.ndarray, width: int) -> Sparse:
        """A row for each text. `places` has the feature of each word, or -1 for none."""
        from scipy.sparse import csr_array

        block = self.present[texts]
        sizes, columns = np.diff(block.indptr), places[block.indices]
        rows, known = np.repeat(np.arange(len(texts)), sizes), columns >= 0
        values = 1 / np.sqrt(sizes[rows[known]])
        return csr_array((values, (rows[known], columns[known])), shape=(len(texts), width))


def vocabulary(parts: Iterable[Counter[str]]) -> list[str]:
    """The words that become features, from the `frequencies` of each partition."""
    rows = Counter[str]()
    for part in parts:
        rows.update(part)
    # Ties go by the alphabet, so that the order of the rows does not matter.
    return sorted(sorted(sorted(rows), key=rows.__getitem__, reverse=True)[: limits.WORDS])
