"""An encoder turns something about a film into a vector.

A pretrained model's vectors are data, stored under `encoded.NAME`: a library is fitted again without that model.
"""

from os import PathLike

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix, strip_prefix, to_json
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.splice import resized
from matinee.models.base import FilmUpdate
from matinee.models.encoders import looks, meaning, pretrained, sentences

Choice = bool | str | PathLike[str] | None  # off, the default model, or a model's name or folder


def chosen(choice: Choice, default: str) -> str:
    return default if choice is True else str(choice)


def encode(films: Films, notes: list[str], by_meaning: Choice = None, by_looks: Choice = None) -> Arrays:
    arrays: dict[str, Array] = {}
    if by_meaning:
        reader = sentences.Sentences(chosen(by_meaning, sentences.DEFAULT))
        vectors = meaning.read(films, reader)
        if not vectors.any():
            raise MatineeError("Meaning needs plots, keywords, reviews or dialogue, and these sources have none.")
        arrays |= add_prefix(meaning.ENCODED, {"vectors": vectors, "record": to_json(reader.record)})
    if by_looks:
        model = pretrained.located(chosen(by_looks, looks.DEFAULT))
        vectors = looks.read(films, model, notes)
        arrays |= add_prefix(looks.ENCODED, {"vectors": vectors, "record": to_json({"model": model})})
    return arrays


def carry(arrays: Arrays, old: Films, new: Films, notes: list[str]) -> Arrays:
    """A library's vectors, for its films in another order and with some changed. Only those are read again."""
    carried = add_prefix("encoded", strip_prefix("encoded", arrays))
    if not carried:
        return carried
    old_rows = old.rows_of(new)
    for name in carried:
        if name.endswith(".vectors"):
            carried[name] = resized(carried[name], len(old) + 1)[old_rows]  # -1 takes the row of zeros
    if f"{meaning.ENCODED}.vectors" in carried:
        is_changed = [was < 0 or meaning.differs(old[was], new[row]) for row, was in enumerate(old_rows.tolist())]
        rows = np.flatnonzero(is_changed)
        meaning.read_again(carried, new.take(rows), rows, notes)
    return carried


def extend(arrays: Arrays, update: FilmUpdate) -> Arrays:
    """The vectors after a live change to films."""
    encoded = add_prefix("encoded", strip_prefix("encoded", arrays))
    for name in encoded:
        if name.endswith(".vectors"):
            encoded[name] = resized(encoded[name], len(update.order))
    if f"{meaning.ENCODED}.vectors" in encoded:
        meaning.read_again(encoded, update.fresh, update.rows, [])
    return encoded
