"""An inverted index from stems to films, weighted by BM25F."""

import math
from bisect import bisect_left
from functools import partial

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, starts_of, strip_prefix
from matinee.models import words
from matinee.models.encoders.stems import stemmed
from matinee.models.fitted import Fitted

# What a word counts for in each field, and how far a long cell plays it down.
FIELDS = {
    "title": (0.6, 0.3),
    "aka": (0.4, 0.3),
    "series": (0.7, 0.0),
    "overview": (1.0, 0.5),
    "tagline": (0.4, 0.3),
    "keywords": (1.0, 0.2),
    "tags": (0.7, 0.2),
    "genres": (1.5, 0.0),
    "director": (1.0, 0.0),
    "cast": (0.7, 0.0),
    "reviews": (0.3, 0.9),
    "dialogue": (0.15, 0.9),
}
OTHER_FIELD = (0.5, 0.5)
UNSEARCHED = ("languages", "certificate", "trailer")
SATURATION = 1.2
RAREST = 8.8  # a word that one film has, whatever the size of the library


def fields(fitted: Fitted) -> list[str]:
    return [f for f in fitted.films.texts if f not in UNSEARCHED and f"words.counts.{f}.starts" in fitted.arrays]


def _fit(fitted: Fitted) -> Arrays:
    stems, of_words = stemmed(strip_prefix("words", fitted.arrays))
    keys, amounts = [], []
    for field in fields(fitted):
        table, (weight, damping) = words.counts(fitted, field), FIELDS.get(field, OTHER_FIELD)
        films, terms = table.owners(), of_words[table.columns]
        lengths = np.bincount(films, table.values, len(table))
        scales = weight / (1 - damping + damping * lengths * np.count_nonzero(lengths) / max(lengths.sum(), 1))
        keys.append((terms.astype(np.int64) << 32 | films)[terms > 0])
        amounts.append((table.values * scales.astype(np.float32)[films])[terms > 0])
    pairs, places = np.unique(np.concatenate(keys), return_inverse=True)
    sums = np.bincount(places, np.concatenate(amounts))
    starts = starts_of(np.bincount(pairs >> 32, minlength=len(stems)))
    postings = Sparse(starts, pairs.astype(np.int32), (sums * (1 + SATURATION) / (sums + SATURATION)).astype("f2"))
    return add_prefix("stems", Texts.of(stems).arrays()) | add_prefix("postings", postings.arrays())


class Index:
    def __init__(self, fitted: Fitted) -> None:
        arrays, self.size = fitted.kept("search", partial(_fit, fitted)), len(fitted.films)
        self.stems, self.postings = Texts(**strip_prefix("stems", arrays)), Sparse(**strip_prefix("postings", arrays))

    def _idf(self, holders: int) -> float:
        return math.log((self.size + 1) / (holders + 0.5))

    def score(self, stems: list[str]) -> tuple[Array, dict[str, float]]:
        """Each film's BM25, and the rarity of those stems that some film has."""
        scores, rarities = np.zeros(self.size, np.float32), {}
        for stem in dict.fromkeys(stems):
            if (place := bisect_left(self.stems, stem)) < len(self.stems) and self.stems[place] == stem:
                films, amounts = self.postings.row(place)
                if len(films):
                    rarities[stem] = RAREST * self._idf(len(films)) / self._idf(1)
                    scores[films] += rarities[stem] * amounts.astype(np.float32)
        return scores, rarities
