"""The words of each text field, counted once at build time over one vocabulary."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, count

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, starts_of, strip_prefix
from matinee.data.films import Films
from matinee.models.fitted import Fitted

NOT_WORDS = ("id", "imdb", "tmdb", "poster", "trailer")
_WORD = re.compile(r"\w\w+")  # scikit-learn's default


def split(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def numbering() -> dict[str, int]:
    """A vocabulary that gives each new word the next number."""
    return defaultdict(count().__next__)


def tally(rows: Array, columns: Array, height: int) -> Sparse:
    """How often each pair of row and column occurs."""
    pairs, counts = np.unique(rows.astype(np.int64) << 32 | columns, return_counts=True)
    starts = starts_of(np.bincount(pairs >> 32, minlength=height))
    return Sparse(starts, pairs.astype(np.int32), counts.clip(max=2**16 - 1).astype(np.uint16))


def count_terms(cells: Iterable[str], terms: Callable[[str], list[str]], vocabulary: dict[str, int]) -> Sparse:
    numbered = [list(map(vocabulary.__getitem__, terms(cell))) for cell in cells]
    rows = np.arange(len(numbered)).repeat([len(row) for row in numbered])
    return tally(rows, np.fromiter(chain.from_iterable(numbered), np.int32), len(numbered))


def fit(films: Films) -> Arrays:
    vocabulary, arrays = numbering(), dict[str, Array]()
    for field, cells in films.texts.items():
        if field not in NOT_WORDS:
            arrays |= add_prefix(f"counts.{field}", count_terms(cells, split, vocabulary).arrays())
    return arrays | add_prefix("vocabulary", Texts.of(vocabulary).arrays())


def vocabulary(fitted: Fitted) -> Texts:
    return Texts(**strip_prefix("words.vocabulary", fitted.arrays))


def counts(fitted: Fitted, field: str) -> Sparse:
    """Films by words, for one of the catalogue's text fields."""
    return Sparse(**strip_prefix(f"words.counts.{field}", fitted.arrays))
