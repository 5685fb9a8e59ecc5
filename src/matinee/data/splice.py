"""Putting a few new rows into a large table without rebuilding it."""

import numpy as np

from matinee.data.arrays import Array, Arrays, Texts, starts_of
from matinee.data.films import Films


def order_of(size: int, rows: Array) -> Array:
    """For `spliced`: the `size` old rows, with new ones in these places or after them."""
    order = np.arange(max(size, rows.max(initial=-1) + 1))
    order[rows] = size + np.arange(len(rows))
    return order


def spliced(old: Arrays, new: Arrays, order: Array, pointer: str = "starts") -> dict[str, Array]:
    """Rows of two ragged tables, numbered through both. Runs are copied whole, so a few changes cost little."""
    starts = np.concatenate([old[pointer], old[pointer][-1] + new[pointer][1:]])
    breaks = np.flatnonzero(np.diff(order) != 1) + 1
    runs = np.split(order, breaks) if len(order) else []
    spans = [slice(starts[run[0]], starts[run[-1] + 1]) for run in runs]
    table = {pointer: starts_of(np.diff(starts)[order])}
    for name in old.keys() - {pointer}:
        cells = np.concatenate([old[name], new[name]])
        table[name] = np.concatenate([cells[:0], *(cells[span] for span in spans)])
    return table


def resized(array: Array, size: int) -> Array:
    """A copy with `size` rows, cut or padded with zeros."""
    padding = np.zeros((max(0, size - len(array)), *array.shape[1:]), array.dtype)
    return np.concatenate([array[:size], padding])


def with_films(films: Films, fresh: Films, rows: Array) -> Films:
    """The catalogue with the `fresh` films in these rows. Rows past its end are new films."""
    order = order_of(len(films), rows)

    def column(some: Films, field: str) -> Arrays:
        return (some.texts.get(field) or Texts.of(some.text(field))).arrays()

    texts = {}
    for field in {**films.texts, **fresh.texts}:
        texts[field] = Texts(**spliced(column(films, field), column(fresh, field), order))
    numbers = {}
    for field in {**films.numbers, **fresh.numbers}:
        numbers[field] = np.append(films.number(field), fresh.number(field))[order]
    return Films(texts, numbers, films.numeric_ids)
