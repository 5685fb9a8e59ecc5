"""An encoder turns something about a film into a vector, and the blend decides what that is worth.

An encoder's own arrays are stored under `encoders.NAME`, and what it gives the blend under `vectors.NAME`.
"""

from contextlib import suppress
from os import PathLike

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix, from_json, strip_prefix, to_json
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.models import words
from matinee.models.encoders import looks, lsa, meaning, models, sentences, spaces

Choice = bool | str | PathLike[str] | None  # off, the default model, or a model's name or folder


def chosen(choice: Choice, default: str) -> str:
    return default if choice is True else str(choice)


def fit(films: Films, counted: Arrays, notes: list[str], by_meaning: Choice = None, by_looks: Choice = None) -> Arrays:
    """`counted` is what `words.fit` made of the films."""
    arrays: dict[str, Array] = {}
    if fitted := lsa.fit(counted):
        arrays |= add_prefix("encoders.lsa", fitted[0]) | {"vectors.lsa.directions": fitted[1]}
    if by_meaning:
        encoder = meaning.fit(films, sentences.Sentences(chosen(by_meaning, sentences.DEFAULT)))
        arrays |= add_prefix("encoders.meaning", encoder)
        arrays["vectors.meaning.directions"] = meaning.directions(encoder["vectors"], encoder)
    if by_looks:  # kept from the blend, which it does not help
        model = models.located(chosen(by_looks, looks.DEFAULT))
        seen = {"vectors": looks.read(films, model, notes), "record": to_json({"model": model})}
        arrays |= add_prefix("encoders.looks", seen)
    return arrays | dict(spaces.fit(arrays, notes))


def choices(arrays: Arrays) -> dict[str, str]:
    """The models that a library was built with, as `building.fit` takes them."""
    encoders = {name: strip_prefix(f"encoders.{name}", arrays) for name in ("meaning", "looks")}
    return {name: from_json(encoder["record"])["model"] for name, encoder in encoders.items() if encoder}


def rows_for(films: Films, arrays: Arrays) -> dict[str, Array]:
    """For films that came after the build: their rows of each array that holds an encoding of text."""
    rows = {}
    if encoder := strip_prefix("encoders.lsa", arrays):
        rows["vectors.lsa.directions"] = lsa.encode(words.fit(films), encoder)
    if encoder := strip_prefix("encoders.meaning", arrays):
        vectors = np.zeros((len(films), len(encoder["centre"])), np.float32)
        with suppress(MatineeError):  # without the model, they are like films with no description
            vectors = meaning.read(films, meaning.model_of(encoder))
        rows |= {
            "encoders.meaning.vectors": vectors,
            "vectors.meaning.directions": meaning.directions(vectors, encoder),
        }
    return rows
