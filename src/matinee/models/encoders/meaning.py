"""What each film is about, as a sentence model reads it."""

import math
from collections.abc import Iterator

import numpy as np

from matinee.data.arrays import Array, Arrays, from_json, strip_prefix, to_json
from matinee.data.errors import MatineeError
from matinee.data.films import Film, Films
from matinee.models.encoders import models
from matinee.models.encoders.sentences import Sentences
from matinee.models.encoders.spaces import Space
from matinee.models.fitted import Fitted
from matinee.models.relations import unit

SIZE = 64  # directions for the blend, where each costs every answer time
SAMPLE = 20_000
LABELS, LONG_TEXTS = 0.7, {"reviews": 0.6, "dialogue": 0.4}  # what each counts for beside the plot
PASSAGES, PASSAGE_WORDS = 4, 100


def passages(film: Film) -> Iterator[tuple[str, float]]:
    """Texts and their weights; none for a film with only a title and genres. Read apart, labels do not drown a plot."""
    topics = ", ".join([*dict.fromkeys(film.values("keywords") + film.values("tags"))][:20])
    if plot := film.text("overview") or film.text("tagline"):
        yield plot, 1
    if plot or topics:
        yield ". ".join(filter(None, (film.title, ", ".join(film.values("genres")), topics))), LABELS
    for field, weight in LONG_TEXTS.items():
        words = film.text(field).split()
        count = min(PASSAGES, math.ceil(len(words) / PASSAGE_WORDS))
        for first in (len(words) * each // count for each in range(count)):
            yield " ".join(words[first : first + PASSAGE_WORDS]), weight / count


def read(films: Films, sentences: Sentences) -> Array:
    """Films by the model's dimensions."""
    pieces = [(row, *passage) for row in range(len(films)) for passage in passages(films[row])]
    texts, vectors = [text for _, text, _ in pieces], np.zeros((len(films), sentences.size), np.float32)
    encoded = models.cached("Reading for meaning", str(sentences.record["digest"]), texts, sentences.encode_all)
    for (row, _, weight), vector in zip(pieces, encoded, strict=True):
        vectors[row] += weight * vector.astype(np.float32)
    return unit(vectors)[0]


def fit(films: Films, sentences: Sentences) -> Arrays:
    vectors = read(films, sentences)
    sample = vectors[np.flatnonzero(vectors.any(1))[:SAMPLE]]
    if not len(sample):
        raise MatineeError("Meaning needs plots, keywords, reviews or dialogue, and these sources have none.")
    centre = sample.sum(0) / (len(sample) + 1)  # as if with an empty film, so that a lone film keeps a direction
    _, weakest_first = np.linalg.eigh((sample - centre).T @ (sample - centre))
    projection = weakest_first[:, ::-1][:, :SIZE].copy()
    return {"vectors": vectors, "centre": centre, "projection": projection, "record": to_json(sentences.record)}


def directions(vectors: Array, encoder: Arrays) -> Array:
    """The few directions in which films differ most."""
    reduced = vectors @ encoder["projection"] - encoder["centre"] @ encoder["projection"]
    return unit(reduced * vectors.any(1, keepdims=True))[0]


def model_of(encoder: Arrays) -> Sentences:
    """The model that the library was built with."""
    record = from_json(encoder["record"])
    sentences = Sentences(record["model"], record["revision"])
    if sentences.record["digest"] != record["digest"]:
        raise MatineeError(f"The model {record['model']} has changed since this library was built. Build it again.")
    return sentences


class Meaning:
    """How close films are to a text. `trouble` says why it cannot tell, if the library's model is not to be had."""

    def __init__(self, fitted: Fitted) -> None:
        self.sentences, self.trouble = None, ""
        if encoder := strip_prefix("encoders.meaning", fitted.arrays):
            self.space, self.centre = fitted.cached(Space, "meaning"), encoder["centre"]
            try:
                self.sentences = model_of(encoder)
            except MatineeError as error:
                self.trouble = f"Searched by words alone. {error}"

    def closeness(self, text: str, allowed: Array, k: int, also: Array) -> Array:
        """How far each film's cosine is above the mean film's. Approximate search covers the best `k` and `also`."""
        closeness = np.zeros(len(allowed), np.float32)
        if self.sentences and text:
            query = self.sentences.encode(text)
            rows, cosines = self.space.near(query, allowed, k, also)
            closeness[rows] = (cosines - max(0, self.centre @ query)).clip(0)
        return closeness
