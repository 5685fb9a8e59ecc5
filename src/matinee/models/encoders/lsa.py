"""Latent semantic analysis (Deerwester et al. 1990): the main directions of the films' TF-IDF."""

from functools import cached_property
from typing import Any

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, strip_prefix
from matinee.data.ratings import Ratings
from matinee.kernels.subspace import main_directions
from matinee.models.base import FilmUpdate, Relation, Signal
from matinee.models.encoders.vector_model import VectorModel
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import Embeddings, unit
from matinee.models.stems import stemmed
from matinee.models.words import WordCounts

DIMENSIONS = 48
OVERSAMPLING = 16
SAMPLE = 10_000  # the basis is fitted on this many of the best-known films with a description
MAX_STEMS = 20_000
MIN_SIZE = 4  # films and stems, below which there are no topics
# What a word counts for in each field. A film with only genres has no description.
DESCRIBING = {"overview": 1.0, "keywords": 1.5, "tagline": 0.7, "tags": 1.0, "reviews": 0.3, "dialogue": 0.2}
FIELDS = DESCRIBING | {"genres": 2.0}
SIGNAL = Signal(
    "lsa", prior_weight=0.2, similarity_weight=0.6, tie=1, phrase="similar themes", phrase_from=0.6, salience=0.2
)


class LSA(VectorModel):
    name = "lsa"
    requires = (WordCounts,)
    needs = "a catalogue that has plots or keywords"
    compares = "description"

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        if not any(field in fitted.films for field in ("overview", "keywords", "reviews", "dialogue")):
            return {}
        stems, frequencies = _term_frequencies(fitted.cached(WordCounts))
        sample = frequencies[np.flatnonzero(np.diff(frequencies.indptr))[:SAMPLE]]
        document_frequency = np.bincount(sample.indices, minlength=len(stems))
        document_frequency[0] = 0  # the stem of stop words
        size = min(MAX_STEMS, np.count_nonzero(document_frequency > 1))
        kept = np.sort(np.argsort(-document_frequency, kind="stable")[:size])
        if min(len(kept), sample.shape[0]) < MIN_SIZE:
            return {}
        idf = np.log(1 + sample.shape[0] / document_frequency[kept]).astype(np.float32)
        tfidf = (sample[:, kept] * idf).tocsr()
        norms = np.sqrt(tfidf.power(2).sum(1) + np.float32(1e-9))
        tfidf = (tfidf / norms[:, None]).tocsr()
        rank = min(DIMENSIONS + OVERSAMPLING, tfidf.shape[0] // 2)
        basis = main_directions(tfidf, rank)[:, :DIMENSIONS]
        projection = (basis * idf[:, None]).astype(np.float16)
        centre = unit(tfidf @ basis)[0].mean(0)
        vectors = _embed(frequencies[:, kept], projection, centre)
        return {
            "projection": projection,
            "centre": centre,
            "unit_vectors": vectors,
            **add_prefix("stems", Texts.of(stems[at] for at in kept).arrays()),
            **cls.fit_index(vectors),
        }

    def extend(self, update: FilmUpdate) -> Arrays:
        fresh = Fitted(update.fresh, Ratings.of([]), {})
        counted = WordCounts(fresh.with_arrays(add_prefix(WordCounts.name, WordCounts.fit(fresh))))
        stems, frequencies = _term_frequencies(counted)
        known = Texts(**strip_prefix("stems", self.arrays))
        shared = [(at, place) for at, stem in enumerate(stems) if (place := known.find(stem)) is not None]
        fresh_stems, known_stems = np.array(shared, int).reshape(-1, 2).T
        projection = self.arrays["projection"][known_stems]
        vectors = _embed(frequencies[:, fresh_stems], projection, self.arrays["centre"])
        return {"unit_vectors": update.merged(self.vectors, vectors)}

    @property
    def vectors(self) -> Array:
        return self.arrays["unit_vectors"]

    @cached_property
    def relations(self) -> list[Relation]:
        return [Relation(Embeddings(self.vectors), [SIGNAL])]


def _term_frequencies(words: WordCounts) -> tuple[list[str], Any]:
    """The stems, and films by stems."""
    from scipy.sparse import csr_array

    stems, stem_of_word = stemmed(words.vocabulary)
    size = len(words.fitted.films)
    frequencies = csr_array((size, len(stems)), dtype=np.float32)
    described = np.zeros(size, bool)
    for field, weight in FIELDS.items():
        table = words.counts(field)
        lengths = np.diff(table.indptr)
        described |= (lengths > 0) & (field in DESCRIBING)
        sublinear_tf = 1 + np.log(table.data, dtype=np.float32)
        values = weight * sublinear_tf * described.repeat(lengths)
        frequencies += Sparse(table.indptr, stem_of_word[table.indices], values).to_scipy(len(stems))
    return stems, frequencies


def _embed(frequencies: Any, projection: Array, centre: Array) -> Array:
    vectors, norms = unit(frequencies @ projection.astype(np.float32))
    return unit(vectors - centre * (norms > 0)[:, None])[0]
