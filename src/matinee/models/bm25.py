"""An inverted index from stems to films, weighted by BM25F (Robertson, Zaragoza and Taylor 2004)."""

import math
from bisect import bisect_left
from functools import partial

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, starts_of, strip_prefix
from matinee.models.fitted import Fitted
from matinee.models.stems import stemmed
from matinee.models.words import WordCounts

# The fields that are known to describe films: what a word counts for in each, and how far a long cell plays it down.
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
K1 = 1.2  # how soon more of one word stops counting
RAREST = 8.8  # the weight of a word that one film has, whatever the size of the library


class BM25:
    def __init__(self, fitted: Fitted) -> None:
        arrays = fitted.disk_cache("search", partial(_fit, fitted))
        self.size = len(fitted.films)
        self.stems = Texts(**strip_prefix("stems", arrays))
        self.postings = Sparse(**strip_prefix("postings", arrays))

    def score(self, stems: list[str]) -> tuple[Array, dict[str, float]]:
        """Each film's score, and the weight of those stems that some film has."""
        scores = np.zeros(self.size, np.float32)
        weights = {}
        for stem in dict.fromkeys(stems):
            place = bisect_left(self.stems, stem)
            if place < len(self.stems) and self.stems[place] == stem:
                films, frequencies = self.postings.row(place)
                if len(films):
                    weights[stem] = RAREST * self._idf(len(films)) / self._idf(1)
                    scores[films] += weights[stem] * frequencies.astype(np.float32)
        return scores, weights

    def _idf(self, document_frequency: int) -> float:
        return math.log((self.size + 1) / (document_frequency + 0.5))


def _fit(fitted: Fitted) -> Arrays:
    words = fitted.cached(WordCounts)
    stems, stem_of_word = stemmed(words.vocabulary)
    keys = []
    frequencies = []
    for field, (weight, damping) in FIELDS.items():
        table = words.counts(field)
        films = table.owners()
        terms = stem_of_word[table.indices]
        lengths = np.bincount(films, table.data, len(table))
        relative_lengths = lengths * np.count_nonzero(lengths) / max(lengths.sum(), 1)
        scales = (weight / (1 - damping + damping * relative_lengths)).astype(np.float32)
        keys.append((terms.astype(np.int64) << 32 | films)[terms > 0])
        frequencies.append((table.data * scales[films])[terms > 0])
    pairs, places = np.unique(np.concatenate(keys), return_inverse=True)
    sums = np.bincount(places, np.concatenate(frequencies))
    saturated = (sums * (1 + K1) / (sums + K1)).astype(np.float16)
    postings = Sparse(starts_of(np.bincount(pairs >> 32, minlength=len(stems))), pairs.astype(np.int32), saturated)
    return add_prefix("stems", Texts.of(stems).arrays()) | add_prefix("postings", postings.arrays())
