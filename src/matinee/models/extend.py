"""A model with new and changed films. Each gets its row of every table, and nothing is fitted again."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from matinee.data import names
from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, starts_of, strip_prefix
from matinee.data.films import Films
from matinee.models import cold_start, content, encoders, item_stats, popularity, words
from matinee.models.fitted import Fitted

NOT_BY_FILM = ("popularity.histogram", "popularity.edges")
# What classic methods keep that only ratings teach, and that so holds for any catalogue.
FROM_RATINGS = ("item-knn", "ease", "graph", "factors")


def spliced(old: Arrays, new: Arrays, order: Array) -> dict[str, Array]:
    """Rows of two ragged tables, numbered through both. Runs are copied whole, so a few changes cost little."""
    starts = np.concatenate([old["starts"], old["starts"][-1] + new["starts"][1:]])
    runs = np.split(order, np.flatnonzero(np.diff(order) != 1) + 1) if len(order) else []
    spans = [slice(starts[run[0]], starts[run[-1] + 1]) for run in runs]
    both = {name: np.concatenate([old[name], new[name]]) for name in old if name != "starts"}
    columns = {name: np.concatenate([cells[:0], *(cells[span] for span in spans)]) for name, cells in both.items()}
    return columns | {"starts": starts_of(np.diff(starts)[order])}


def order_of(size: int, rows: Array) -> Array:
    """For `spliced`: the old rows, with new ones in these places or after them."""
    order = np.arange(max(size, rows.max(initial=-1) + 1))
    order[rows] = size + np.arange(len(rows))
    return order


def with_films(films: Films, fresh: Films, rows: Array) -> Films:
    order = order_of(len(films), rows)

    def column(some: Films, field: str) -> Arrays:
        return (some.texts.get(field) or Texts.of(some.text(field))).arrays()

    texts = {f: Texts(**spliced(column(films, f), column(fresh, f), order)) for f in {**films.texts, **fresh.texts}}
    numbers = {f: np.append(films.number(f), fresh.number(f))[order] for f in {**films.numbers, **fresh.numbers}}
    return Films(texts, numbers, films.numeric_ids)


def extended(fitted: Fitted, fresh: Films, rows: Array) -> Fitted:
    """With the `fresh` films in these rows, which rise. Rows past the end are new films."""
    films, old, size = with_films(fitted.films, fresh, rows), fitted.arrays, len(fitted.films)
    order = order_of(size, rows)
    arrays = {name: array for name, array in old.items() if not name.startswith("ready.")}  # those lists lack them
    arrays |= add_prefix("films", films.arrays())
    arrays |= add_prefix("finder", _names(strip_prefix("finder", old), films, fresh, rows, order))
    arrays |= add_prefix("words", _words(fitted, fresh, order))
    for name, array in old.items():
        by_film = name.startswith(("popularity.", "standing.", "vectors."))
        if by_film and array.shape[:1] == (size,) and name not in NOT_BY_FILM:
            arrays[name] = _resized(array, len(films))
    for name, vectors in encoders.rows_for(fresh, old).items():
        arrays[name] = _resized(old[name], len(films))
        arrays[name][rows] = vectors
    terms = content.encode(fresh, strip_prefix("content", old))
    for name in ("ids", "weights"):
        arrays[f"content.{name}"] = table = np.concatenate([old[f"content.{name}"], terms[name]])[order]
        arrays[f"content.personal.{name}"] = table[:, : old["content.personal.ids"].shape[1]].copy()
    arrays |= add_prefix("content", content.champions(strip_prefix("content", arrays)))
    arrays |= _guessed(Fitted(films, fitted.ratings, arrays), rows, size)

    def kept(name: str, fit: Callable[[], Arrays]) -> Arrays:
        if name not in FROM_RATINGS:
            return fit()
        return _for_films(fitted.kept(name, lambda: _for_films(fit(), size)), len(films))

    return replace(fitted, films=films, arrays=arrays, kept=kept)


def _resized(array: Array, size: int) -> Array:
    """A copy, cut or padded with zeros."""
    return np.concatenate([array[:size], np.zeros((max(0, size - len(array)), *array.shape[1:]), array.dtype)])


def _for_films(fitted_: Arrays, size: int) -> Arrays:
    if "starts" in fitted_:
        starts = fitted_["starts"][: size + 1]
        return {**fitted_, "starts": np.pad(starts, (0, size + 1 - len(starts)), "edge")}
    return {**fitted_, "films": _resized(fitted_["films"], size)}


def _guessed(fitted: Fitted, rows: Array, size: int) -> Arrays:
    """What ratings would have shown of these films, where they have none."""
    arrays, traits = dict(fitted.arrays), fitted.arrays["popularity.traits"]
    traits[size:], arrays["popularity.eras"][size:] = traits[:size].mean(0), 1
    traits[rows, 2] = popularity.age(fitted.films.number("year")[rows], arrays["popularity.newest"])
    if (ridge := strip_prefix("ridge", arrays)) and len(unseen := rows[arrays["popularity.watched"][rows] == 0]):
        arrays |= cold_start.fill(content.Content(fitted), arrays, ridge, unseen)
    known = item_stats.fit(fitted.films, strip_prefix("popularity", arrays))
    for name, values in known.items():
        arrays[f"standing.{name}"][rows] = values[rows]
    if not ridge:
        traits[rows, 0], traits[rows, 1] = np.log(known["audience"][rows]), known["quality"][rows]
    return arrays


def _words(fitted: Fitted, fresh: Films, order: Array) -> Arrays:
    vocabulary, arrays, size = words.numbering(), dict[str, Array](), len(fitted.films)
    list(map(vocabulary.__getitem__, words.vocabulary(fitted)))
    blank = Sparse(np.zeros(size + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.uint16)).arrays()
    for field in {**fitted.films.texts, **fresh.texts}:
        if field not in words.NOT_WORDS:
            old = strip_prefix(f"words.counts.{field}", fitted.arrays) or blank
            new = words.count_terms(fresh.text(field), words.split, vocabulary).arrays()
            arrays |= add_prefix(f"counts.{field}", spliced(old, new, order))
    return arrays | add_prefix("vocabulary", Texts.of(vocabulary).arrays())


def _names(old: Arrays, films: Films, fresh: Films, rows: Array, order: Array) -> Arrays:
    """The finder's sorted indexes, with the fresh films' entries in their places."""
    new, keys = names.fit(fresh), Texts(**strip_prefix("keys", old))
    stay = np.flatnonzero(~np.isin(old["rows"], rows))
    places = stay.searchsorted([bisect_right(keys, key) for key in Texts(**strip_prefix("keys", new))])
    merged = np.insert(stay, places, len(keys) + np.arange(len(places)))
    arrays = {
        "rows": np.append(old["rows"], rows[new["rows"]].astype(np.int32))[merged],
        "ranks": np.append(old["ranks"], np.arange(len(old["ranks"]), len(films))),
        "kinds": np.append(old["kinds"], new["kinds"])[merged],
        **add_prefix("keys", spliced(strip_prefix("keys", old), strip_prefix("keys", new), merged)),
        **add_prefix("words", spliced(strip_prefix("words", old), strip_prefix("words", new), order)),
    }
    for field in filter(films.__contains__, names.IDS):
        id_of, others = films.texts[field].__getitem__, old.get(field, np.arange(len(films), dtype=np.int32))
        others, ranked = others[~np.isin(others, rows)], sorted(rows.tolist(), key=id_of)
        arrays[field] = np.insert(others, [bisect_right(others, id_of(row), key=id_of) for row in ranked], ranked)
    return arrays
