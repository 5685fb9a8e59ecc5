"""An inverted index from stems to films, weighted by BM25F."""

import math
from bisect import bisect_left
from functools import partial

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, named, starts_of, under
from matinee.signals import words
from matinee.signals.encoders.stems import stemmed
from matinee.signals.model import Model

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


def fields(model: Model) -> list[str]:
    return [f for f in model.films.texts if f not in UNSEARCHED and f"words.counts.{f}.starts" in model.arrays]


def _fit(model: Model) -> Arrays:
    stems, of_words = stemmed(under("words", model.arrays))
    keys, amounts = [], []
    for field in fields(model):
        table, (weight, damping) = words.counts(model, field), FIELDS.get(field, OTHER_FIELD)
        films, terms = table.owners(), of_words[table.columns]
        lengths = np.bincount(films, table.values, len(table))
        scales = weight / (1 - damping + damping * lengths * np.count_nonzero(lengths) / max(lengths.sum(), 1))
        keys.append((terms.astype(np.int64) << 32 | films)[terms > 0])
        amounts.append((table.values * scales.astype(np.float32)[films])[terms > 0])
    pairs, places = np.unique(np.concatenate(keys), return_inverse=True)
    sums = np.bincount(places, np.concatenate(amounts))
    starts = starts_of(np.bincount(pairs >> 32, minlength=len(stems)))
    postings = Sparse(starts, pairs.astype(np.int32), (sums * (1 + SATURATION) / (sums + SATURATION)).astype("f2"))
    return named("stems", Texts.of(stems).arrays()) | named("postings", postings.arrays())


class Index:
    def __init__(self, model: Model) -> None:
        arrays, self.size = model.kept("search", partial(_fit, model)), len(model.films)
        self.stems, self.postings = Texts(**under("stems", arrays)), Sparse(**under("postings", arrays))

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
