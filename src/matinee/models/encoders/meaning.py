"""What each film is about, as a sentence model (Reimers and Gurevych 2019) reads it."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from matinee.data.arrays import Array, Arrays, from_json
from matinee.data.errors import MatineeError
from matinee.data.films import Film, Films
from matinee.models.base import FilmUpdate, Relation, Signal
from matinee.models.encoders import pretrained
from matinee.models.encoders.sentences import Sentences
from matinee.models.encoders.vector_model import VectorModel
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import Embeddings, unit

ENCODED = "encoded.meaning"
DIMENSIONS = 64  # principal components for the rankers, where each costs every answer time
SAMPLE = 20_000  # films, from which those are found
MAX_TOPICS = 20
# What each passage counts for beside the plot.
LABELS_WEIGHT = 0.7
LONG_TEXT_WEIGHTS = {"reviews": 0.6, "dialogue": 0.4}
PASSAGES = 4  # taken from a long text
PASSAGE_WORDS = 100
SIGNAL = Signal(
    "meaning",
    prior_weight=0.4,
    similarity_weight=1.6,
    finds_similar=True,
    tie=0.6,
    phrase="a similar story",
    phrase_from=0.45,
)


def passages(film: Film) -> Iterator[tuple[str, float]]:
    """Texts and their weights; none for a film with only a title and genres. Read apart, labels do not drown a plot."""
    keywords = list(dict.fromkeys(film.values("keywords") + film.values("tags")))
    topics = ", ".join(keywords[:MAX_TOPICS])
    plot = film.text("overview") or film.text("tagline")
    if plot:
        yield plot, 1
    if plot or topics:
        labels = (film.title, ", ".join(film.values("genres")), topics)
        yield ". ".join(filter(None, labels)), LABELS_WEIGHT
    for field, weight in LONG_TEXT_WEIGHTS.items():
        words = film.text(field).split()
        count = min(PASSAGES, math.ceil(len(words) / PASSAGE_WORDS))
        for passage in range(count):
            first = len(words) * passage // count
            yield " ".join(words[first : first + PASSAGE_WORDS]), weight / count


def differs(film: Film, other: Film) -> bool:
    return list(passages(film)) != list(passages(other))


def read(films: Films, sentences: Sentences) -> Array:
    """Films by the model's dimensions."""
    pieces = [(row, *passage) for row in range(len(films)) for passage in passages(films[row])]
    texts = [text for _, text, _ in pieces]
    encoded = pretrained.cached("Reading for meaning", str(sentences.record["digest"]), texts, sentences.encode_all)
    vectors = np.zeros((len(films), sentences.size), np.float32)
    for (row, _, weight), vector in zip(pieces, encoded, strict=True):
        vectors[row] += weight * vector.astype(np.float32)
    return unit(vectors)[0]


def read_again(arrays: Arrays, films: Films, rows: Array, notes: list[str]) -> None:
    """Write these films' vectors into their rows. Without the library's model, they keep those that they had."""
    if len(rows):
        try:
            arrays[f"{ENCODED}.vectors"][rows] = read(films, reader_of(arrays))
        except MatineeError as error:
            notes.append(f"The meaning of {len(rows):,} new or changed films was not read. {error}")


def reader_of(arrays: Arrays) -> Sentences:
    """The sentence model that the library was built with."""
    record = from_json(arrays[f"{ENCODED}.record"])
    sentences = Sentences(record["model"], record["revision"])
    if sentences.record["digest"] != record["digest"]:
        raise MatineeError(f"The model {record['model']} has changed since this library was built. Build it again.")
    return sentences


class Meaning(VectorModel):
    name = "meaning"
    needs = "--meaning"
    compares = "description"

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        vectors = fitted.arrays.get(f"{ENCODED}.vectors")
        if vectors is None:
            return {}
        sample = vectors[np.flatnonzero(vectors.any(1))[:SAMPLE]]
        centre = sample.sum(0) / (len(sample) + 1)  # as if with an empty film, so that a lone film keeps a direction
        centred = sample - centre
        _, weakest_first = np.linalg.eigh(centred.T @ centred)
        projection = weakest_first[:, ::-1][:, :DIMENSIONS].copy()
        reduced = _reduce(vectors, projection, centre)
        return {"centre": centre, "projection": projection, "unit_vectors": reduced, **cls.fit_index(vectors)}

    def extend(self, update: FilmUpdate) -> Arrays:
        fresh = update.fitted.arrays[f"{ENCODED}.vectors"][update.rows]
        reduced = _reduce(fresh, self.arrays["projection"], self.arrays["centre"])
        return {"unit_vectors": update.merged(self.arrays["unit_vectors"], reduced)}

    @property
    def vectors(self) -> Array:
        return self.fitted.arrays[f"{ENCODED}.vectors"]

    @cached_property
    def relations(self) -> list[Relation]:
        return [Relation(Embeddings(self.arrays["unit_vectors"]), [SIGNAL])]


class MeaningSearch:
    """How close films are to a text. `trouble` says why it cannot tell, if the library's model is not to be had."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.sentences = None
        self.trouble = ""
        if Meaning.is_in(fitted):
            try:
                self.sentences = reader_of(fitted.arrays)
            except MatineeError as error:
                self.trouble = f"Searched by words alone. {error}"

    def closeness(self, text: str, allowed: Array, k: int, also: Array) -> Array:
        """How far each film's cosine is above the mean film's. Approximate search covers the best `k` and `also`."""
        closeness = np.zeros(len(allowed), np.float32)
        if self.sentences and text:
            meaning = self.fitted.cached(Meaning)
            query = self.sentences.encode(text)
            rows, cosines = meaning.near(query, allowed, k, also)
            baseline = max(0, meaning.arrays["centre"] @ query)
            closeness[rows] = (cosines - baseline).clip(0)
        return closeness


def _reduce(vectors: Array, projection: Array, centre: Array) -> Array:
    reduced = vectors @ projection - centre @ projection
    return unit(reduced * vectors.any(1, keepdims=True))[0]
