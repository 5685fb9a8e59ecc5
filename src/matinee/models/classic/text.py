"""Films as bags of words: count, tfidf and content."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, add_prefix, strip_prefix
from matinee.data.errors import MatineeError
from matinee.data.ratings import Ratings, Taste
from matinee.kernels.sparse import inverse_norms, one_row, product, transposed, unit_rows
from matinee.models import words
from matinee.models.classic.common import because, pull, recent_part, without_zeros
from matinee.models.encoders import stems
from matinee.models.fitted import Fitted, not_kept

LABELS = ("keywords", "cast", "genres", "director", "tags")
PROSE = ("tagline", "overview")


def alike(fitted: Fitted, tfidf: bool, fields: Sequence[str], stop_words: str | None) -> "Words":
    known = [field for field in fitted.films.texts if field not in words.NOT_WORDS]
    usual = [field for field in (LABELS + PROSE if tfidf else LABELS) if field in known]
    by_name = {field.lower(): field for field in known}
    for field in fields:
        if field not in by_name:
            raise MatineeError(f"This library has no text field {field!r}. Choose from {', '.join(known)}.")
    chosen = [by_name[field] for field in fields] or usual or [field for field in PROSE if field in known] or ["title"]
    return recent_part(fitted, Words, tfidf, tuple(sorted(chosen)), stop_words, not fields)


def _weighed(fitted: Fitted, tfidf: bool, fields: Sequence[str], stop_words: str | None) -> Arrays:
    """Films by words, and words by films."""
    vocabulary, size = words.vocabulary(fitted), len(fitted.films)
    tables = [words.counts(fitted, field) for field in fields]
    films = np.concatenate([table.owners().repeat(table.values) for table in tables])
    terms = np.concatenate([table.columns.repeat(table.values) for table in tables])
    if stop_words:
        stops = stems.stop_words(stop_words)
        keep = np.array([word not in stops for word in vocabulary], bool)[terms]
        films, terms = films[keep], terms[keep]
    counts = words.tally(films, terms, size)
    if tfidf:
        idf = 1 + np.log((1 + size) / (1 + np.bincount(counts.columns)))
        rows, scales = unit_rows(replace(counts, values=counts.values * idf[counts.columns])), {}
    else:  # whole counts add exactly, so equal cosines stay equal
        rows = replace(counts, values=counts.values.astype(np.float32))
        scales = {"scales": inverse_norms(counts.owners(), counts.values, size)}
    return (
        add_prefix("rows", rows.arrays()) | add_prefix("by_word", transposed(rows, len(vocabulary)).arrays()) | scales
    )


class Words:
    """The cosine of word counts or of TF-IDF, as scikit-learn's vectorizers define them."""

    def __init__(self, fitted: Fitted, tfidf: bool, fields: Sequence[str], stop_words: str | None, usual: bool) -> None:
        self.vocabulary, self.size = words.vocabulary(fitted), len(fitted.films)
        kept = fitted.kept if usual else not_kept  # other choices of fields are too many to keep on disk
        name = f"{'tfidf' if tfidf else 'count'}-{stop_words or 'all'}"
        arrays = kept(name, partial(_weighed, fitted, tfidf, fields, stop_words))
        self.rows, self.by_word = Sparse(**strip_prefix("rows", arrays)), Sparse(**strip_prefix("by_word", arrays))
        self.scales = arrays.get("scales")

    def score(self, film: int) -> Array:
        scores = product(one_row(*self.rows.row(film)), self.by_word, self.size)[0]
        if self.scales is not None:
            scores *= self.scales * self.scales[film]
        return without_zeros(scores)

    def nearest(self, k: int, allowed: Array) -> tuple[Array, Array]:
        from matinee.kernels.nearest import nearest

        return nearest(self.by_word, self.size, k, allowed, self.scales)

    def why(self, film: int, other: int) -> str:
        (terms, weights), (other_terms, other_weights) = self.rows.row(film), self.rows.row(other)
        shared, here, there = np.intersect1d(terms, other_terms, assume_unique=True, return_indices=True)
        best = shared[np.argsort(-weights[here] * other_weights[there], kind="stable")[:5]]
        return "shared words: " + (", ".join(self.vocabulary[term] for term in best) or "none")


class Content:
    """The cosine between a film's TF-IDF and the weighted sum of a person's."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted, self.words = fitted, alike(fitted, True, (), "english")

    def score(self, people: Ratings) -> Array:
        pulls, width = people.matrix(pull(people.stars)), len(self.words.vocabulary)
        scores = np.empty((len(people), self.words.size), np.float32)
        for person in range(len(people)):
            profile = product(one_row(*pulls.row(person)), self.words.rows, width)[0]
            terms = np.flatnonzero(profile)
            scores[person] = product(unit_rows(one_row(terms, profile[terms])), self.words.by_word, self.words.size)
        return scores

    def why(self, taste: Taste, film: int) -> str:
        terms, weights = self.words.rows.row(film)
        vector = np.zeros(len(self.words.vocabulary))
        vector[terms] = weights
        theirs = self.words.rows.take(taste.films)
        closeness = np.bincount(theirs.owners(), theirs.values * vector[theirs.columns], len(taste))
        return because(self.fitted, taste, closeness)
