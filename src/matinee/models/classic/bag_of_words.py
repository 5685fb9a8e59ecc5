"""Films as bags of words, as scikit-learn's vectorizers define them: count, tfidf and content."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, add_prefix, strip_prefix
from matinee.data.errors import MatineeError
from matinee.data.options import SimilarOptions
from matinee.data.ratings import Ratings
from matinee.data.reasons import Reason
from matinee.data.selection import Selection
from matinee.data.vectors import Vectors, Working
from matinee.kernels.sparse import inverse_norms, one_row, product, transposed, unit_rows
from matinee.models import stems, words
from matinee.models.classic.common import preference, reasons_from, recently_made, without_zeros
from matinee.models.fitted import Fitted, no_disk_cache
from matinee.models.methods import Ranked, Recommender, SimilarMethod
from matinee.models.words import WordCounts

LABELS = ("keywords", "cast", "genres", "director", "tags")
PROSE = ("tagline", "overview")
WORDS_PER_REASON = 5


class CountCosine(SimilarMethod):
    """The cosine of word counts."""

    name: ClassVar[str] = "count"
    usual_fields: ClassVar[tuple[str, ...]] = LABELS

    def __init__(self, fitted: Fitted, fields: Sequence[str], stop_words: str | None, is_usual: bool) -> None:
        self.word_counts = fitted.cached(WordCounts)
        self.vocabulary = self.word_counts.vocabulary
        self.fields = fields
        self.stop_words = stop_words
        self.size = len(fitted.films)
        disk_cache = fitted.disk_cache if is_usual else no_disk_cache  # other choices of fields are too many to keep
        arrays = disk_cache(f"{self.name}-{stop_words or 'all'}", self._fit)
        self.rows = Sparse(**strip_prefix("rows", arrays))
        self.by_word = Sparse(**strip_prefix("by_word", arrays))
        self.scales = arrays.get("scales")  # one over each row's norm, unless that is 1

    @classmethod
    def create(cls, fitted: Fitted, options: SimilarOptions) -> Self:
        known = {field.lower(): field for field in words.fields_of(fitted.films)}
        for field in options.fields:
            if field not in known:
                raise MatineeError(
                    f"This library has no text field {field!r}. Choose from {', '.join(known.values())}."
                )
        for choice in (options.fields, cls.usual_fields, PROSE, ["title"]):
            if fields := [known[field] for field in choice if field in known]:
                break
        return recently_made(fitted, cls, tuple(sorted(fields)), options.stop_words, not options.fields)

    def weigh(self, counts: Sparse) -> tuple[Sparse, Arrays]:
        """Whole counts add exactly, so equal cosines stay equal."""
        scales = inverse_norms(counts.owners(), counts.data, self.size)
        return replace(counts, data=counts.data.astype(np.float32)), {"scales": scales}

    def score(self, film: int) -> Array:
        scores = product(one_row(*self.rows.row(film)), self.by_word, self.size)[0]
        if self.scales is not None:
            scores *= self.scales * self.scales[film]
        return without_zeros(scores)

    def rank_all(self, selection: Selection, n: int) -> Iterator[Ranked]:
        from matinee.kernels.nearest import nearest

        return zip(*nearest(self.by_word, self.size, n, selection.allowed, self.scales), strict=True)

    def explain(self, film: int, others: Array) -> list[str]:
        terms, weights = self.rows.row(film)
        reasons = []
        for other_terms, other_weights in map(self.rows.row, others):
            shared, here, there = np.intersect1d(terms, other_terms, assume_unique=True, return_indices=True)
            products = weights[here] * other_weights[there]
            best = shared[np.argsort(-products, kind="stable")[:WORDS_PER_REASON]]
            reasons.append("shared words: " + (", ".join(self.vocabulary[term] for term in best) or "none"))
        return reasons

    def vectors(self, films: Array) -> Vectors:
        """Over the words of its own fields in alphabetical order, as scikit-learn has them."""
        words_by_number = self.vocabulary.tolist()
        used = sorted(np.flatnonzero(self.document_frequency).tolist(), key=words_by_number.__getitem__)
        columns = np.zeros(len(words_by_number), np.int32)
        columns[used] = np.arange(len(used))
        rows = self.rows.take(films)
        return Vectors(replace(rows, indices=columns[rows.indices]), [words_by_number[term] for term in used])

    @property
    def document_frequency(self) -> Array:
        return np.diff(self.by_word.indptr)

    def _fit(self) -> Arrays:
        """Films by words, and words by films."""
        rows, scales = self.weigh(self._counts(np.arange(self.size)))
        by_word = transposed(rows, len(self.vocabulary))
        return {**add_prefix("rows", rows.arrays()), **add_prefix("by_word", by_word.arrays()), **scales}

    def _counts(self, films: Array) -> Sparse:
        """These films by words."""
        tables = [self.word_counts.counts(field).take(films) for field in self.fields]
        owners = np.concatenate([table.owners().repeat(table.data) for table in tables])
        terms = np.concatenate([table.indices.repeat(table.data) for table in tables])
        if self.stop_words:
            stop_words = stems.stop_words(self.stop_words)
            is_kept = np.array([word not in stop_words for word in self.vocabulary], bool)[terms]
            owners = owners[is_kept]
            terms = terms[is_kept]
        return words.tally(owners, terms, len(films))


class TfidfCosine(CountCosine):
    """The cosine of word counts, each times its inverse document frequency."""

    name = "tfidf"
    usual_fields = LABELS + PROSE

    def weigh(self, counts: Sparse) -> tuple[Sparse, Arrays]:
        return unit_rows(self._times_idf(counts, np.bincount(counts.indices))), {}

    def working(self, film: int, other: int) -> Working:
        """With the weights as they are before scaling, after which both norms would be 1."""
        weights = self._times_idf(self._counts(np.array([film, other])), self.document_frequency)
        return Working.of(Vectors(weights, self.vocabulary.tolist()))

    def _times_idf(self, counts: Sparse, document_frequency: Array) -> Sparse:
        idf = 1 + np.log((1 + self.size) / (1 + document_frequency))
        return replace(counts, data=counts.data * idf[counts.indices])


class ContentProfile(Recommender):
    """The cosine between a film's TF-IDF and the weighted sum of a person's (Rocchio 1971)."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.tfidf = TfidfCosine.create(fitted, SimilarOptions(stop_words="english"))

    def score(self, people: Ratings) -> Array:
        preferences = people.matrix(preference(people.stars))
        scores = np.empty((len(people), self.tfidf.size), np.float32)
        for person in range(len(people)):
            profile = product(one_row(*preferences.row(person)), self.tfidf.rows, len(self.tfidf.vocabulary))[0]
            terms = np.flatnonzero(profile)
            unit_profile = unit_rows(one_row(terms, profile[terms]))
            scores[person] = product(unit_profile, self.tfidf.by_word, self.tfidf.size)
        return scores

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        cosines = [np.maximum(self.tfidf.score(film)[person.films], 0) for film in films]
        return reasons_from(self.fitted, person[0], films, np.array(cosines))

    def vectors(self, films: Array) -> Vectors:
        return self.tfidf.vectors(films)
