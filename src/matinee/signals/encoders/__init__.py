"""An encoder turns something about a film into a vector, and the blend decides what that is worth.

An encoder's own arrays are stored under `encoders.NAME`, and what it gives the blend under `vectors.NAME`.
The modules are imported as needed, so that an answer from stored vectors loads none of them.
"""

from contextlib import suppress
from os import PathLike

import numpy as np

from matinee.data.arrays import Array, Arrays, named, under
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.signals import words

Choice = bool | str | PathLike[str] | None  # off, the default model, or a model's name or folder


def chosen(choice: Choice, default: str) -> str:
    return default if choice is True else str(choice)


def fit(films: Films, counted: Arrays, notes: list[str], by_meaning: Choice = None, by_looks: Choice = None) -> Arrays:
    """`counted` is what `words.fit` made of the films."""
    from matinee.signals.encoders import looks, lsa, meaning, sentences, spaces

    arrays: dict[str, Array] = {}
    if fitted := lsa.fit(counted):
        arrays |= named("encoders.lsa", fitted[0]) | {"vectors.lsa.directions": fitted[1]}
    if by_meaning:
        encoder = meaning.fit(films, sentences.Sentences(chosen(by_meaning, sentences.DEFAULT)))
        arrays |= named("encoders.meaning", encoder)
        arrays["vectors.meaning.directions"] = meaning.directions(encoder["vectors"], encoder)
    if by_looks:  # kept from the blend, which it does not help
        arrays["encoders.looks.vectors"] = looks.read(films, chosen(by_looks, looks.DEFAULT), notes)
    return arrays | dict(spaces.fit(arrays, notes))


def vectors_for(films: Films, arrays: Arrays) -> dict[str, Array]:
    """For films that came after the build: their rows of each `vectors.NAME.directions` that an encoder gave."""
    from matinee.signals.encoders import lsa, meaning

    vectors = {}
    if encoder := under("encoders.lsa", arrays):
        vectors["lsa"] = lsa.encode(words.fit(films), encoder)
    if encoder := under("encoders.meaning", arrays):
        vectors["meaning"] = np.zeros((len(films), encoder["projection"].shape[1]), np.float32)
        with suppress(MatineeError):  # without the model, they are like films with no description
            vectors["meaning"] = meaning.directions(meaning.read(films, meaning.model_of(encoder)), encoder)
    return vectors
