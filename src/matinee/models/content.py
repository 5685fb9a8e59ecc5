"""What a film is about and who made it, as weighted terms. A film added after the build is read the same way."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, starts_of, strip_prefix
from matinee.data.films import Films
from matinee.data.genres import genre_key
from matinee.kernels import lookups
from matinee.models import words
from matinee.models.fitted import Fitted
from matinee.models.relations import Terms, unit

CHAMPIONS = 48  # a term leads only to its best-known films, so that a look-up costs the same in any library
_SEQUEL = re.compile(r"(:| - |,? (part|vol|volume|chapter|episode)\b| (\d\d?|[ivx]{1,4})\b| and the ).*|^(the|an?) ")


def _listed(field: str, key: Callable[[str], str] = str.lower) -> Callable[[Films], Iterator[list[str]]]:
    return lambda films: (list(map(key, cell.split("|"))) if cell else [] for cell in films.text(field))


def _series(films: Films) -> Iterator[list[str]]:
    """The catalogue's word for it, and the title without what marks a sequel."""
    for series, title in zip(films.text("series"), films.text("title"), strict=True):
        stem = _SEQUEL.sub("", title.lower()).removesuffix("s")
        yield [stem, series] if series else [stem]


def _words(*fields: str) -> Callable[[Films], Iterator[list[str]]]:
    def read(films: Films) -> Iterator[list[str]]:
        texts = map(" ".join, zip(*map(films.text, fields), strict=True))
        return (words.split(f"{text} ".replace("s ", " ")) for text in texts)

    return read


def _kind(films: Films) -> Iterator[list[str]]:
    """Coarse facts. How much a catalogue says about a film is itself a sign of how well known it is."""
    numbers = (np.nan_to_num(films.number(name)).astype(int).tolist() for name in ("year", "runtime", "votes"))
    texts = map(films.text, ("genres", "languages", "certificate", "keywords", "tagline", "overview"))
    for year, runtime, votes, genres, languages, rated, keywords, tagline, plot in zip(*numbers, *texts, strict=True):
        yield [
            *(f"{genres} {year // 10}", f"genres {genres}", f"{genres[:5]}: {year // 10}", f"rated {rated}"),
            *(f"year {year}", f"years {year // 4}", f"runtime {runtime // 15}", f"language {languages[:2]}"),
            *(f"votes {votes.bit_length()}", f"told {len(keywords).bit_length()} {bool(tagline)}"),
            *(f"keywords {(keywords.count('|') ** 2).bit_length()}", f"plot {len(plot) // 100}"),
            *(f"{genres.count('|')} genres", f"{languages.count('|')} languages"),
        ]


# Each field's reader, and how many terms a film keeps. People's tastes are matched on the first five.
FIELDS: dict[str, tuple[Callable[[Films], Iterator[list[str]]], int]] = {
    "genres": (_listed("genres", genre_key), 6),
    "director": (_listed("director"), 2),
    "cast": (_listed("cast"), 6),
    "keywords": (_listed("keywords"), 12),
    "series": (_series, 2),
    "title": (_words("title"), 4),
    "tags": (_listed("tags"), 10),
    "plot": (_words("overview", "tagline"), 24),
    "kind": (_kind, 14),
}
PERSONAL = ("genres", "director", "cast", "keywords", "series")
_IN_ORDER = ("director", "cast")  # billing matters more than rarity


def _count(films: Films, field: str, vocabulary: dict[str, int]) -> tuple[Array, Array, Array]:
    """Each film's distinct terms: the film, the term's number within the field, and its weight before rarity."""
    numbered = [list(map(vocabulary.__getitem__, terms)) for terms in FIELDS[field][0](films)]
    lengths = np.array([len(terms) for terms in numbered], int)
    rows = np.arange(len(films)).repeat(lengths)
    keys = rows << 32 | np.fromiter(chain.from_iterable(numbered), np.int64)
    keys, first, times = np.unique(keys, return_index=True, return_counts=True)
    billing = first - starts_of(lengths)[keys >> 32]
    return keys >> 32, keys & 0xFFFFFFFF, (2.0 + billing) ** -0.5 if field in _IN_ORDER else 1 + np.log(times)


def _keep_best(
    field: str, counted: tuple[Array, Array, Array], holders: Array, total: int, shape: tuple[int, int]
) -> tuple[Array, Array]:
    """The numbers (from 1) and weights of each film's strongest terms."""
    rows, terms, amounts = counted
    weights = amounts * (1 if field == "kind" else np.log(1 + total / holders[terms]))
    # A word that no other film has can match nothing, so it gives way.
    worth = amounts if field in _IN_ORDER else weights * np.where(holders[terms] > 1, 1, 0.01)
    order = np.argsort(rows * 1000.0 - worth, kind="stable")
    columns = np.arange(len(rows)) - starts_of(np.bincount(rows, minlength=shape[0]))[rows]
    kept = columns < shape[1]
    ids, table = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    ids[rows[kept], columns[kept]], table[rows[kept], columns[kept]] = terms[order[kept]] + 1, weights[order[kept]]
    return ids, unit(table)[0]


def encode(films: Films, fitted: Arrays | None = None) -> Arrays:
    """The films' terms. With what was `fitted` before, they join its vocabularies; unknown terms are left out."""
    arrays: dict[str, Array] = {}
    ids, weights, offset = [], [], 0
    for number, (field, (_, width)) in enumerate(FIELDS.items()):
        vocabulary = words.numbering()
        if fitted:
            list(map(vocabulary.__getitem__, Texts(**strip_prefix(f"{field}.vocabulary", fitted))))
        counted = _count(films, field, vocabulary)
        if fitted:
            holders, total, width = fitted[f"{field}.holders"], len(fitted["ids"]), fitted["widths"][number]
        else:
            holders, total = np.bincount(counted[1]).astype(np.int32), len(films)
            width = min(width, np.bincount(counted[0]).max(initial=0))
            arrays |= add_prefix(f"{field}.vocabulary", Texts.of(vocabulary).arrays()) | {f"{field}.holders": holders}
        all_holders = np.pad(holders, (0, len(vocabulary) - len(holders)), constant_values=1)
        numbers, table = _keep_best(field, counted, all_holders, total, (len(films), width))
        known = (numbers > 0) & (numbers <= len(holders))
        ids.append(((numbers + offset) * known).astype(np.int32))
        weights.append(table * known)
        offset += len(holders)
    widths = np.array([block.shape[1] for block in ids])
    return arrays | {
        "ids": np.hstack(ids),
        "weights": np.hstack(weights),
        "widths": widths,
        "size": np.array(offset + 1),
    }


def champions(arrays: Arrays) -> Arrays:
    """For each term, the best-known films that have it."""
    ids = arrays["ids"]
    keys = np.sort((ids.astype(np.int64) << 32 | np.arange(len(ids))[:, None])[ids > 0])
    counts = np.bincount(keys >> 32, minlength=int(arrays["size"]))
    films = keys[np.arange(len(keys)) - starts_of(counts)[keys >> 32] < CHAMPIONS].astype(np.int32)
    return {"champions.starts": starts_of(counts.clip(max=CHAMPIONS)), "champions.films": films}


def fit(films: Films) -> Arrays:
    arrays = encode(films)
    personal = arrays["widths"][: len(PERSONAL)].sum()
    narrow = {f"personal.{name}": arrays[name][:, :personal].copy() for name in ("ids", "weights")}
    return {**arrays, **narrow, **champions(arrays)}


class Content:
    def __init__(self, fitted: Fitted) -> None:
        self.arrays = arrays = strip_prefix("content", fitted.arrays)
        widths, size = arrays["widths"], int(arrays["size"])
        self.fields = [field for field, width in zip(FIELDS, widths, strict=True) if width]
        self.personal_fields = [field for field in self.fields if field in PERSONAL]
        columns = np.eye(len(FIELDS), dtype=np.float32).repeat(widths, 1)[widths > 0]
        self.terms = Terms(arrays["ids"], arrays["weights"], columns, size)
        narrow = columns[: len(self.personal_fields), : arrays["personal.ids"].shape[1]]
        self.personal = Terms(arrays["personal.ids"], arrays["personal.weights"], narrow, size)

    def related(self, films: Array, weights: Array) -> tuple[Array, Array]:
        """For each row of films: those that share a term with them, and roughly how much they share.

        `weights` are for their terms. Repeats share nothing, and nor does the row's first film where it pads.
        """
        starts, champions = self.arrays["champions.starts"], self.arrays["champions.films"]
        terms = self.terms.ids.take(films, 0).reshape(len(films), -1)
        worth = (np.square(self.terms.weights.take(films, 0)) * weights).reshape(terms.shape)
        others = films[:, :1].astype(np.int32).repeat((starts[terms + 1] - starts[terms]).sum(1).max(), 1)
        shares = np.zeros(others.shape, np.float32)
        lookups.sum_holders((starts, champions, len(self.terms.ids)), terms, worth, others, shares)
        return others, shares

    def matrix(self, rows: Array, field_weights: Array) -> Sparse:
        """These films by terms."""
        ids, weights = self.terms.ids[rows], self.terms.weights[rows] * (field_weights @ self.terms.fields)
        return Sparse(starts_of((ids > 0).sum(1)), ids[ids > 0], weights[ids > 0])

    def by_field(self, weights: dict[str, float]) -> Array:
        return np.array([weights.get(field, 0) for field in self.fields], np.float32)

    def numbers(self, field: str, terms: Sequence[str]) -> Array:
        """The ids of those of a field's terms that some film has."""
        vocabulary = Texts(**strip_prefix(f"{field}.vocabulary", self.arrays))
        first = 1 + sum(len(self.arrays[f"{earlier}.holders"]) for earlier in list(FIELDS)[: list(FIELDS).index(field)])
        return np.array([first + number for term in terms if (number := vocabulary.find(term)) is not None], np.int32)
