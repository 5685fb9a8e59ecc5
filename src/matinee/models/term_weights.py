"""One field of content as TF-IDF weights, with a fixed number of terms for each film."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from matinee.data.arrays import Array, Arrays, Texts, add_prefix, starts_of, strip_prefix
from matinee.data.films import Films
from matinee.models import words
from matinee.models.content_fields import ContentField
from matinee.models.relations import unit

LONE_TERM = 0.01  # a term that no other film has can match nothing, so it gives way to the others


class Counted(NamedTuple):
    """An entry for each film and distinct term, in order of film."""

    films: Array
    terms: Array
    frequencies: Array


def fit(films: Films, field: ContentField) -> tuple[Arrays, Array, Array]:
    """The field's vocabulary, and films by terms: their numbers from 1, and their weights."""
    vocabulary = words.numbering()
    counted = _count(films, field, vocabulary)
    document_frequency = np.bincount(counted.terms).astype(np.int32)
    width = min(field.max_terms, np.bincount(counted.films).max(initial=0))
    arrays = add_prefix("vocabulary", Texts.of(vocabulary).arrays()) | {"document_frequency": document_frequency}
    return arrays, *_strongest(field, counted, document_frequency, len(films), (len(films), width))


def encode(films: Films, field: ContentField, arrays: Arrays, catalogue_size: int, width: int) -> tuple[Array, Array]:
    """The same for later films. Their terms that the vocabulary lacks are left out."""
    vocabulary = words.numbering(Texts(**strip_prefix("vocabulary", arrays)))
    known_terms = len(vocabulary)
    counted = _count(films, field, vocabulary)
    document_frequency = np.pad(arrays["document_frequency"], (0, len(vocabulary) - known_terms), constant_values=1)
    numbers, weights = _strongest(field, counted, document_frequency, catalogue_size, (len(films), width))
    is_known = numbers <= known_terms
    return numbers * is_known, weights * is_known


def _count(films: Films, field: ContentField, vocabulary: dict[str, int]) -> Counted:
    numbered = [list(map(vocabulary.__getitem__, terms)) for terms in field.read(films)]
    lengths = np.array([len(terms) for terms in numbered], int)
    keys = np.arange(len(films)).repeat(lengths) << 32 | np.fromiter(chain.from_iterable(numbered), np.int64)
    keys, first_places, counts = np.unique(keys, return_index=True, return_counts=True)
    rows = keys >> 32
    billing = first_places - starts_of(lengths)[rows]
    frequencies = (2.0 + billing) ** -0.5 if field.billed else 1 + np.log(counts)
    return Counted(rows, keys & 0xFFFFFFFF, frequencies)


def _strongest(
    field: ContentField, counted: Counted, document_frequency: Array, documents: int, shape: tuple[int, int]
) -> tuple[Array, Array]:
    holders = document_frequency[counted.terms]
    idf = np.log(1 + documents / holders) if field.uses_idf else 1
    weights = counted.frequencies * idf
    worth = counted.frequencies if field.billed else weights * np.where(holders > 1, 1, LONE_TERM)
    order = np.argsort(counted.films * 1000.0 - worth, kind="stable")  # by film, then strongest first
    columns = np.arange(len(order)) - starts_of(np.bincount(counted.films, minlength=shape[0]))[counted.films]
    kept = columns < shape[1]
    cells = (counted.films[kept], columns[kept])
    numbers = np.zeros(shape, np.int32)
    numbers[cells] = counted.terms[order[kept]] + 1
    table = np.zeros(shape, np.float32)
    table[cells] = weights[order[kept]]
    return numbers, unit(table)[0]
