"""What a film is about and who made it, as weighted terms: content-based filtering with a cosine for each field."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, from_json, starts_of, strip_prefix, to_json
from matinee.data.films import Film
from matinee.data.reasons import listed
from matinee.data.selection import Selection
from matinee.kernels import lookups
from matinee.kernels.top import highest
from matinee.models import term_weights
from matinee.models.base import FilmUpdate, Model, Relation, Signal
from matinee.models.content_fields import FIELDS, ContentField
from matinee.models.fitted import Fitted
from matinee.models.histories import SHORT_HISTORY, Histories
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.models.relations import Pool, Query, TermVectors

TOP_POSTINGS = 48  # a term leads only to its best-known films, so that a look-up costs the same in any library
LEADING_FILMS = 40  # of a person's films, at most, lead to others by their terms
ERA = Signal("era", similarity_weight=0.25)
ERA_HALF_LIFE = 12  # years between two films
REMEMBERED = 2**14  # cells that reasons have read: the same films come up again and again
COMMONPLACE = 0.15  # a value that this share of the films have, such as Drama, is no reason
SAME_SERIES, RELATED_TITLE = 0.6, 0.3  # the kinship from which a reason says so


class Content(Model):
    name = "content"

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        self.widths: dict[str, int] = from_json(self.arrays["widths"])  # of each field that some film has
        by_name = {field.name: field for field in FIELDS}
        self.fields = [by_name[name] for name in self.widths]
        self.places = {name: place for place, name in enumerate(self.widths)}
        self.sizes = [len(self.arrays[f"{name}.document_frequency"]) for name in self.widths]
        columns = np.eye(len(self.fields), dtype=np.float32).repeat(list(self.widths.values()), 1)
        self.terms = TermVectors(self.arrays["ids"], self.arrays["weights"], columns, 1 + sum(self.sizes))
        self._first_columns = columns.argmax(1)
        self._leads = self.per_column(lambda field: field.lead)
        self._telling_values = lru_cache(REMEMBERED)(self._read_values)

    @classmethod
    def signature(cls) -> str:
        return f"{super().signature()} {[(field.name, field.max_terms, field.personal) for field in FIELDS]}"

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        arrays: dict[str, Array] = {}
        blocks = {}
        for field in sorted(FIELDS, key=lambda field: not field.personal):
            vocabulary, numbers, weights = term_weights.fit(fitted.films, field)
            if numbers.shape[1]:
                arrays |= add_prefix(field.name, vocabulary)
                blocks[field] = (numbers, weights)
        sizes = [len(arrays[f"{field.name}.document_frequency"]) for field in blocks]
        widths = {field.name: numbers.shape[1] for field, (numbers, _) in blocks.items()}
        ids, weights = _side_by_side(list(blocks.values()), sizes)
        personal_width = sum(widths[field.name] for field in blocks if field.personal)
        return arrays | {"widths": to_json(widths)} | _tables(ids, weights, personal_width, sum(sizes))

    def extend(self, update: FilmUpdate) -> Arrays:
        blocks = []
        for field in self.fields:
            vocabulary = strip_prefix(field.name, self.arrays)
            width = self.widths[field.name]
            blocks.append(term_weights.encode(update.fresh, field, vocabulary, len(self.terms.ids), width))
        ids, weights = _side_by_side(blocks, self.sizes)
        ids = update.merged(self.terms.ids, ids)
        weights = update.merged(self.terms.weights, weights)
        return _tables(ids, weights, self.arrays["personal.ids"].shape[1], sum(self.sizes))

    # For other models

    def per_column(self, weight_of: Callable[[ContentField], float]) -> Array:
        """A weight for each field, as one for each column of the terms."""
        return np.array([weight_of(field) for field in self.fields], np.float32) @ self.terms.fields

    def matrix(self, films: Array, weight_of: Callable[[ContentField], float]) -> Sparse:
        """These films by terms."""
        ids = self.terms.ids[films]
        weights = self.terms.weights[films] * self.per_column(weight_of)
        return Sparse(starts_of((ids > 0).sum(1)), ids[ids > 0], weights[ids > 0])

    def has_any(self, field: str, terms: Sequence[str]) -> Array:
        """Marks the films that have one of these terms."""
        if field not in self.places:
            return np.zeros(len(self.terms.ids), bool)
        place = self.places[field]
        numbers = map(self._vocabularies[field].find, terms)
        wanted = np.zeros(self.terms.vocabulary_size, bool)
        wanted[[1 + sum(self.sizes[:place]) + number for number in numbers if number is not None]] = True
        first = self._first_columns[place]
        return np.asarray(wanted.take(self.terms.ids[:, first : first + self.widths[field]].T).any(0))

    # Picks for people

    @cached_property
    def relations(self) -> list[Relation]:
        signals = [field.signal for field in self.fields if field.personal]
        ids = self.arrays["personal.ids"]
        columns = self.terms.fields[: len(signals), : ids.shape[1]]
        table = TermVectors(ids, self.arrays["personal.weights"], columns, self.terms.vocabulary_size)
        return [Relation(table, signals)]

    def retrieve(
        self, histories: Histories, mix: Array, weight_of: Callable[[Signal], float], pool: Pool, scores: Array
    ) -> None:
        """Content has to speak for films that nothing else knows, and for people who have few films."""
        is_cold = self.fitted.cached(_cold_films)[histories.films]
        weights = mix @ histories.weights * (is_cold | (histories.lengths <= SHORT_HISTORY))
        if not weights.any():
            return
        people = np.flatnonzero(weights.any(1))[:, None]
        leading = highest(weights[people[:, 0]], min(LEADING_FILMS, np.count_nonzero(weights, 1).max()))
        related, shares = self._related(histories.films[people, leading], weights[people, leading])
        cells = pool.columns.take(related) + people * scores.shape[1]
        np.add.at(scores.ravel(), cells.ravel(), shares.ravel())

    def _related(self, films: Array, weights: Array) -> tuple[Array, Array]:
        """For each row of weighted films: those that share a term with them, and roughly how much they share.

        Repeats share nothing, and nor does the row's first film where it pads.
        """
        starts = self.arrays["top_postings.starts"]
        terms = self.terms.ids.take(films, 0).reshape(len(films), -1)
        worth = np.square(self.terms.weights.take(films, 0)) * (weights[..., None] * self._leads)
        longest = (starts[terms + 1] - starts[terms]).sum(1).max()
        others = films[:, :1].astype(np.int32).repeat(longest, 1)
        shares = np.zeros(others.shape, np.float32)
        postings = (starts, self.arrays["top_postings.films"], len(self.terms.ids))
        lookups.sum_postings(postings, terms, worth.reshape(terms.shape), others, shares)
        return others, shares

    # Films like one

    @cached_property
    def aspects(self) -> list[Signal]:
        return [*(self.fields[place].signal for place in self._compared), ERA]

    def similarity(self, films: Array, others: Array) -> Array:
        cosines = self.terms.affinity(Query.each(films), others)[:, :, 0].swapaxes(0, 1)
        cosines[self.places["series"]] = self._kinship(dict(zip(self.widths, cosines, strict=True)))
        cosines[self._scarce] = np.sqrt(cosines[self._scarce])
        years = self.fitted.films.number("year")
        era = np.exp2(np.abs(years[films, None] - years[others]) / -ERA_HALF_LIFE)
        return np.concatenate([cosines[self._compared], np.nan_to_num(era)[None]])

    def confidence(self, films: Array) -> Array:
        """A film that has a field has a term in its first column."""
        known = np.ones((len(self.aspects), *films.shape), np.float32)
        first_terms = self.terms.ids.take(films, 0).take(self._first_columns[self._compared], -1)
        known[:-1] = np.moveaxis(first_terms, -1, 0) > 0
        return known

    def similar_candidates(self, films: Array, selection: Selection, count: int) -> list[Array]:
        related, shares = self._related(films[:, None], np.ones((len(films), 1), np.float32))
        shares *= selection.allowed.take(related)
        return [np.take_along_axis(related, highest(shares, 2 * count), 1)]

    def describe(self, signal: Signal, value: float, film: Film, other: Film) -> str:
        if signal.name == "series":
            return _series_phrase(value, film, other)
        if "{}" not in signal.phrase:
            return super().describe(signal, value, film, other)
        field = self.fields[self.places[signal.name]]
        theirs = self._telling_values(field.name, other.row)
        shared = [value for term, value in self._telling_values(field.name, film.row).items() if term in theirs]
        if not shared:
            return ""
        return signal.phrase.format(", ".join(shared[:3]) if signal.phrase == "{}" else listed(shared[:2]))

    def _read_values(self, name: str, row: int) -> dict[str, str]:
        """A film's values of a field by their terms, without those that would be no reason."""
        field = self.fields[self.places[name]]
        values = {field.normal(value): value for value in self.fitted.films[row].values(name)}
        commonplace = () if field.billed else self._commonplace[name]
        return {term: value for term, value in values.items() if term not in commonplace}

    @staticmethod
    def _kinship(cosines: dict[str, Array]) -> Array:
        """How surely two films are of one series.

        A sequel's mark on a shared title tells of one. The same title alone (Heat, The Heat) needs shared facts,
        and some words of it (The Bourne Identity, The Bourne Legacy) need shared people.
        """
        stem = cosines["series"]
        nothing = np.zeros_like(stem)
        title = cosines.get("title", nothing)
        genres = cosines.get("genres", nothing + 1)
        people = cosines.get("director", nothing) + cosines.get("cast", nothing)
        topics = cosines.get("keywords", nothing) + cosines.get("tags", nothing)
        support = np.minimum(4 * (people + topics) + 0.25 * genres, 1)
        marked = np.sqrt(genres) * (title < 0.99)
        kinship: Array = np.maximum(stem * np.maximum(support, marked), title**1.5 * np.minimum(4 * people, 1))
        return kinship

    @cached_property
    def _compared(self) -> list[int]:
        return [place for place, field in enumerate(self.fields) if field.signal.similarity_weight]

    @cached_property
    def _scarce(self) -> list[int]:
        return [place for place, field in enumerate(self.fields) if field.scarce]

    @cached_property
    def _vocabularies(self) -> dict[str, Texts]:
        return {name: Texts(**strip_prefix(f"{name}.vocabulary", self.arrays)) for name in self.widths}

    @cached_property
    def _commonplace(self) -> dict[str, set[str]]:
        """In a handful of films, nothing is."""
        most = max(COMMONPLACE * len(self.terms.ids), TOP_POSTINGS)
        terms = {}
        for name, vocabulary in self._vocabularies.items():
            numbers = np.flatnonzero(self.arrays[f"{name}.document_frequency"] > most)
            terms[name] = {vocabulary[number] for number in numbers.tolist()}
        return terms


def _cold_films(fitted: Fitted) -> Array:
    """Marks the films that neither the ratings nor the guide know."""
    cold: Array = (fitted.cached(Popularity).watched == 0) & np.isnan(fitted.films.number("reach"))
    return cold


def _series_phrase(kinship: float, film: Film, other: Film) -> str:
    if film.title == other.title and not film.text("series"):
        return "the same title" if kinship > SAME_SERIES else ""
    if kinship > SAME_SERIES:
        return "same series"
    return "a related title" if kinship > RELATED_TITLE else ""


def _side_by_side(blocks: Sequence[tuple[Array, Array]], sizes: Sequence[int]) -> tuple[Array, Array]:
    """The fields' terms, numbered through all of their vocabularies, and their weights."""
    offsets = starts_of(np.array(sizes)).tolist()
    ids = [(numbers + offset) * (numbers > 0) for (numbers, _), offset in zip(blocks, offsets, strict=False)]
    return np.hstack(ids), np.hstack([weights for _, weights in blocks])


def _tables(ids: Array, weights: Array, personal_width: int, terms: int) -> dict[str, Array]:
    """The terms, a narrow copy of the personal ones, and for each term the best-known films that have it."""
    keys = np.sort((ids.astype(np.int64) << 32 | np.arange(len(ids))[:, None])[ids > 0])
    counts = np.bincount(keys >> 32, minlength=terms + 1)
    places = np.arange(len(keys)) - starts_of(counts)[keys >> 32]
    return {
        "ids": ids,
        "weights": weights,
        "personal.ids": ids[:, :personal_width].copy(),
        "personal.weights": weights[:, :personal_width].copy(),
        "top_postings.starts": starts_of(counts.clip(max=TOP_POSTINGS)),
        "top_postings.films": keys[places < TOP_POSTINGS].astype(np.int32),
    }
