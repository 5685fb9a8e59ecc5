"""What each film is about, as a sentence model reads it."""

import json
from collections.abc import Iterator

import numpy as np

from matinee.data.arrays import Array, Arrays, under
from matinee.data.errors import MatineeError
from matinee.data.films import Film, Films
from matinee.signals.encoders import models
from matinee.signals.encoders.sentences import Sentences
from matinee.signals.encoders.spaces import Space
from matinee.signals.model import Model
from matinee.signals.tables import unit

SIZE = 64  # directions for the blend, where each costs every answer time
SAMPLE = 20_000
LONG_TEXTS = {"reviews": 0.5, "dialogue": 0.3}  # what each counts for beside the description
PASSAGES, PASSAGE_WORDS = 4, 100


def description(film: Film) -> str:
    """Empty if the catalogue has no more than a title and genres."""
    topics = ", ".join([*dict.fromkeys(film.values("keywords") + film.values("tags"))][:20])
    plot = film.text("overview") or film.text("tagline")
    parts = film.title, ", ".join(film.values("genres")), topics, plot
    return ". ".join(filter(None, parts)) if plot or topics else ""


def _passages(film: Film) -> Iterator[tuple[str, float]]:
    if text := description(film):
        yield text, 1
    for field, weight in LONG_TEXTS.items():
        words = film.text(field).split()
        count = min(PASSAGES, -(-len(words) // PASSAGE_WORDS))
        for first in (len(words) * each // count for each in range(count)):
            yield " ".join(words[first : first + PASSAGE_WORDS]), weight / count


def read(films: Films, sentences: Sentences) -> Array:
    """Films by the model's dimensions."""
    passages = [(row, *passage) for row in range(len(films)) for passage in _passages(films[row])]
    texts, vectors = [text for _, text, _ in passages], np.zeros((len(films), sentences.size), np.float32)
    encoded = models.cached("Reading for meaning", str(sentences.record["digest"]), texts, sentences.encode_all)
    for (row, _, weight), vector in zip(passages, encoded, strict=True):
        vectors[row] += weight * vector.astype(np.float32)
    return unit(vectors)[0]


def fit(films: Films, sentences: Sentences) -> Arrays:
    vectors = read(films, sentences)
    sample = vectors[np.flatnonzero(vectors.any(1))[:SAMPLE]]
    if not len(sample):
        raise MatineeError("Meaning needs plots, keywords, reviews or dialogue, and these sources have none.")
    centre = sample.sum(0) / (len(sample) + 1)  # as if with an empty film, so that a lone film keeps a direction
    projection = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, : -SIZE - 1 : -1].copy()
    record = np.frombuffer(json.dumps(sentences.record).encode(), np.uint8)
    return {"vectors": vectors, "centre": centre, "projection": projection, "record": record}


def directions(vectors: Array, encoder: Arrays) -> Array:
    """The few directions in which films differ most."""
    reduced = vectors @ encoder["projection"] - encoder["centre"] @ encoder["projection"]
    return unit(reduced * vectors.any(1, keepdims=True))[0]


def model_of(encoder: Arrays) -> Sentences:
    """The model that the library was built with."""
    record = json.loads(encoder["record"].tobytes())
    sentences = Sentences(record["model"], record["revision"])
    if sentences.record["digest"] != record["digest"]:
        raise MatineeError(f"The model {record['model']} has changed since this library was built. Build it again.")
    return sentences


class Meaning:
    """How close films are to a text. `trouble` says why not, if the library's model cannot be had."""

    def __init__(self, model: Model) -> None:
        self.sentences, self.trouble = None, ""
        if encoder := under("encoders.meaning", model.arrays):
            self.space, built = model.part(Space, "meaning"), len(encoder["vectors"])
            self.added = np.arange(built, len(model.films))
            try:
                sentences = model_of(encoder)
                self.later = (
                    read(model.films.take(self.added), sentences) if len(self.added) else encoder["vectors"][:0]
                )
                self.sentences = sentences
            except MatineeError as error:
                self.trouble = f"Searched by words alone. {error}"

    def cosines(self, text: str, allowed: Array, also: Array) -> Array:
        """For every film; where search is approximate, 0 for those that are neither near nor in `also`."""
        cosines = np.zeros(len(allowed), np.float32)
        if self.sentences:
            rows, found = self.space.near(query := self.sentences.encode(text), allowed, len(also), also)
            cosines[rows], cosines[self.added] = found, self.later @ query
        return cosines
