"""The words of each text field, counted over one vocabulary. Search, LSA and the bag-of-words methods read them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, count

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, starts_of, strip_prefix
from matinee.data.films import BOOKKEEPING, Films
from matinee.data.splice import spliced
from matinee.models.base import FilmUpdate, Model
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings

NOT_WORDS = ("id", "imdb", "tmdb", "poster", "trailer", "url", *BOOKKEEPING)
_WORD = re.compile(r"\w\w+")  # scikit-learn's default


def split(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def numbering(known: Iterable[str] = ()) -> dict[str, int]:
    """A vocabulary that gives each new word the next number."""
    numbers = {word: number for number, word in enumerate(known)}
    return defaultdict(count(len(numbers)).__next__, numbers)


def tally(rows: Array, columns: Array, height: int) -> Sparse:
    """How often each pair of row and column occurs."""
    pairs, counts = np.unique(rows.astype(np.int64) << 32 | columns, return_counts=True)
    indptr = starts_of(np.bincount(pairs >> 32, minlength=height))
    return Sparse(indptr, pairs.astype(np.int32), counts.clip(max=2**16 - 1).astype(np.uint16))


def count_terms(cells: Iterable[str], terms: Callable[[str], list[str]], vocabulary: dict[str, int]) -> Sparse:
    """Cells by terms."""
    numbered = [list(map(vocabulary.__getitem__, terms(cell))) for cell in cells]
    rows = np.arange(len(numbered)).repeat([len(row) for row in numbered])
    return tally(rows, np.fromiter(chain.from_iterable(numbered), np.int32), len(numbered))


def fields_of(films: Films) -> list[str]:
    return [field for field in films.texts if field not in NOT_WORDS]


class WordCounts(Model):
    name = "words"

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings | None = None) -> Arrays:
        vocabulary = numbering()
        arrays: dict[str, Array] = {}
        for field in fields_of(fitted.films):
            arrays |= add_prefix(f"counts.{field}", count_terms(fitted.films.texts[field], split, vocabulary).arrays())
        return arrays | add_prefix("vocabulary", Texts.of(vocabulary).arrays())

    def extend(self, update: FilmUpdate) -> Arrays:
        vocabulary = numbering(self.vocabulary)
        arrays: dict[str, Array] = {}
        for field in fields_of(update.fitted.films):
            fresh = count_terms(update.fresh.text(field), split, vocabulary)
            table = spliced(self.counts(field).arrays(), fresh.arrays(), update.order, "indptr")
            arrays |= add_prefix(f"counts.{field}", table)
        return arrays | add_prefix("vocabulary", Texts.of(vocabulary).arrays())

    @property
    def vocabulary(self) -> Texts:
        return Texts(**strip_prefix("vocabulary", self.arrays))

    def counts(self, field: str) -> Sparse:
        """Films by words; empty for a field that the catalogue lacks."""
        if arrays := strip_prefix(f"counts.{field}", self.arrays):
            return Sparse(**arrays)
        return Sparse(np.zeros(len(self.fitted.films) + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.uint16))
