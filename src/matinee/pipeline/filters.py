"""Which films a list may hold."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import cache, lru_cache
from itertools import chain

import numpy as np

from matinee.data.arrays import Array, Arrays, Texts, add_prefix, starts_of, strip_prefix
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.genres import genre_key
from matinee.data.languages import language_code
from matinee.data.options import Filters, ListOptions
from matinee.data.selection import Selection
from matinee.data.titles import key
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.pipeline.obscurity import crowd_pleasers

RULES = [spec.name for spec in fields(Filters) if spec.name not in ("among", "exclude")]


class ItemFilter:
    def __init__(self, fitted: Fitted) -> None:
        self.fitted, self.films, self.stats = fitted, fitted.films, fitted.cached(ItemStats)
        self._cached = lru_cache(16)(self._select)
        self._holders = lru_cache(64)(self._holders_of)

    def select(self, options: ListOptions, among: Array | None = None, exclude: Array | None = None) -> Selection:
        """`among` and `exclude` are rows of the catalogue."""
        rules = tuple(getattr(options, name) for name in RULES)
        select: Callable[..., Selection] = self._cached if among is None and exclude is None else self._select
        return select(rules, options.obscurity, options.n if options.obscurity else 0, among, exclude)

    def _select(
        self, rules: tuple[object, ...], obscurity: float, n: int, among: Array | None, exclude: Array | None
    ) -> Selection:
        allowed = np.full(len(self.films), among is None)
        if among is not None:
            allowed[among] = True
        if exclude is not None:
            allowed[exclude] = False
        allowed[self.fitted.withdrawn] = False
        before = allowed.sum()
        for passed in self._tests(Filters(**dict(zip(RULES, rules, strict=True)))):  # type: ignore[arg-type]
            allowed &= passed
        if obscurity > 0:
            allowed[crowd_pleasers(self.fitted, np.flatnonzero(allowed), obscurity, n)] = False
        return Selection(allowed, whole=among is None and allowed.sum() == before)

    def _tests(self, filters: Filters) -> Iterator[Array]:
        for genre in filters.genre:
            yield self._holders(genre, genre_key, "genres")
        for genre in filters.not_genre:
            yield ~self._holders(genre, genre_key, "genres")
        for person in filters.person:
            yield self._holders(person, key, "director", "cast")
        if filters.language:
            yield np.any([self._holders(language, language_code, "languages") for language in filters.language], 0)
        for name, least, most in (
            ("year", filters.min_year, filters.max_year),
            ("runtime", filters.min_runtime, filters.max_runtime),
            ("rating", filters.min_rating, None),
            ("votes", filters.min_votes, None),
        ):
            if least is not None or most is not None:
                known = {"rating": self.stats.stars, "votes": self.stats.votes}
                values = known[name] if name in known else self.films.number(name)
                if not (values > 0).any():
                    raise MatineeError(f"This library has no {name} for any film, so it cannot filter by that.")
                yield (values >= (least or 0)) & (values <= (np.inf if most is None else most))

    def _holders_of(self, value: str, normal: Callable[[str], str | None], *columns: str) -> Array:
        """The films that list the value in one of these columns."""
        if not any(column in self.films for column in columns):
            raise MatineeError(f"This library has no {' or '.join(columns)} for any film, so it cannot filter by that.")
        holders, wanted = np.zeros(len(self.films), bool), normal(value)
        for column in columns:
            names, starts, rows = self.fitted.cached(_index, column, normal)
            if wanted and (at := names.find(wanted)) is not None:
                holders[rows[starts[at] : starts[at + 1]]] = True
        if holders.any() or (columns == ("languages",) and wanted):
            return holders
        from rapidfuzz import process

        spelt = {name for column in columns for cell in set(self.films.text(column)) for name in cell.split("|")}
        near = process.extract(value, sorted(spelt - {""}), processor=str.lower, limit=5)
        message = f"No film in this library has {value!r} in its {' or '.join(columns)}."
        raise NotFoundError(message, [name for name, _, _ in near])


def _index(fitted: Fitted, column: str, normal: Callable[[str], str | None]) -> tuple[Texts, Array, Array]:
    """The column's values in their normal form, and each one's span of the rows that have it."""

    def fit() -> Arrays:
        index, known = defaultdict[str, list[int]](list), cache(normal)
        for row, cell in enumerate(fitted.films.text(column)):
            for name in cell.split("|") if cell else ():
                index[known(name) or ""].append(row)
        starts = starts_of(np.array([len(rows) for rows in index.values()], int))
        rows = np.fromiter(chain.from_iterable(index.values()), np.int32)
        return {**add_prefix("names", Texts.of(index).arrays()), "starts": starts, "rows": rows}

    kept = fitted.disk_cache(f"holders-{column}", fit)
    return Texts(**strip_prefix("names", kept)), kept["starts"], kept["rows"]
