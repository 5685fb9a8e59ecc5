"""Which films a list may hold. To add a filter, declare its option in `Filters` and its rule in `RULES`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from matinee.data.arrays import Array, Arrays, Texts, add_prefix, starts_of, strip_prefix
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import COPIES
from matinee.data.genres import genre_key
from matinee.data.languages import language_code
from matinee.data.options import Filters, ListOptions
from matinee.data.reasons import counted
from matinee.data.selection import Selection
from matinee.data.titles import key
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.pipeline.obscurity import crowd_pleasers

KEPT_SELECTIONS = 16
KEPT_VERDICTS = 64
SUGGESTIONS = 5
Normaliser = Callable[[str], str | None]
Asked = tuple[tuple[str, Any], ...]  # the filters that were given: each one's name and value


class Verdict(NamedTuple):
    """What one filter says of every film."""

    passed: Array
    unknown: Array | None = None  # the films that failed only because they lack the fact
    fact: str = ""  # as in "whose runtime is unknown"


Rule = Callable[[Fitted, Any], Verdict]  # from the option's value


@dataclass(frozen=True)
class Listed:
    """Films that list names in some columns."""

    fact: str
    columns: tuple[str, ...]
    normal: Normaliser
    is_open: bool = False  # a name that no film has may still be a real one

    def all_of(self, fitted: Fitted, names: Sequence[str]) -> Verdict:
        return Verdict(np.all(self._holders(fitted, names), 0), self._unknown(fitted), self.fact)

    def any_of(self, fitted: Fitted, names: Sequence[str]) -> Verdict:
        return Verdict(np.any(self._holders(fitted, names), 0), self._unknown(fitted), self.fact)

    def none_of(self, fitted: Fitted, names: Sequence[str]) -> Verdict:
        return Verdict(~self.any_of(fitted, names).passed)

    def _unknown(self, fitted: Fitted) -> Array:
        texts = fitted.films.texts
        unknown: Array = ~np.any([texts[column].filled() for column in self.columns if column in texts], 0)
        return unknown

    def _holders(self, fitted: Fitted, names: Sequence[str]) -> list[Array]:
        if not any(column in fitted.films for column in self.columns):
            raise _lacking(" or ".join(self.columns))
        return [self._holders_of(fitted, name) for name in names]

    def _holders_of(self, fitted: Fitted, name: str) -> Array:
        holders = np.zeros(len(fitted.films), bool)
        wanted = self.normal(name)
        for column in self.columns:
            names, starts, rows = fitted.cached(_index, column, self.normal)
            if wanted and (at := names.find(wanted)) is not None:
                holders[rows[starts[at] : starts[at + 1]]] = True
        if holders.any() or (self.is_open and wanted):
            return holders
        from rapidfuzz import process

        cells = {cell for column in self.columns for cell in fitted.films.text(column)}
        spelt = {each for cell in cells for each in cell.split("|") if each}
        near = process.extract(name, sorted(spelt), processor=str.lower, limit=SUGGESTIONS)
        message = f"No film in this library has {name!r} in its {' or '.join(self.columns)}."
        raise NotFoundError(message, [each for each, _, _ in near])


@dataclass(frozen=True)
class Measured:
    """Films with a number within a bound."""

    fact: str
    values: Callable[[Fitted], Array]  # NaN for unknown

    def at_least(self, fitted: Fitted, bound: float) -> Verdict:
        values = self._known(fitted)
        return Verdict(values >= bound, np.isnan(values), self.fact)

    def at_most(self, fitted: Fitted, bound: float) -> Verdict:
        values = self._known(fitted)
        return Verdict(values <= bound, np.isnan(values), self.fact)

    def _known(self, fitted: Fitted) -> Array:
        values = self.values(fitted)
        if not (values > 0).any():
            raise _lacking(self.fact)
        return values


def suitable(fitted: Fitted, age: int) -> Verdict:
    """Unlike the other bounds it never raises, as it may come from a profile and not from the question."""
    ages = fitted.cached(_youngest_ages)
    return Verdict(ages <= age, np.isnan(ages), "suitability for an age")


def owned(fitted: Fitted, choice: str) -> Verdict:
    if COPIES not in fitted.films:
        raise MatineeError(
            "This library does not know which films you own. Run matinee sync, or build it with a folder of .nfo "
            "files. For one list, --among FOLDER and --exclude FOLDER do the same."
        )
    is_owned = fitted.films.texts[COPIES].filled()
    return Verdict(is_owned if choice == "only" else ~is_owned)


GENRES = Listed("genre", ("genres",), genre_key)
PEOPLE = Listed("director or cast", ("director", "cast"), key)
LANGUAGES = Listed("language", ("languages",), language_code, is_open=True)
YEAR = Measured("year", lambda fitted: fitted.films.number("year"))
RUNTIME = Measured("runtime", lambda fitted: fitted.films.number("runtime"))
RATING = Measured("rating", lambda fitted: fitted.cached(ItemStats).stars)
VOTES = Measured("votes", lambda fitted: fitted.cached(ItemStats).votes)

RULES: dict[str, Rule] = {
    "owned": owned,
    "age_limit": suitable,
    "genre": GENRES.all_of,
    "not_genre": GENRES.none_of,
    "person": PEOPLE.all_of,
    "language": LANGUAGES.any_of,
    "min_year": YEAR.at_least,
    "max_year": YEAR.at_most,
    "min_runtime": RUNTIME.at_least,
    "max_runtime": RUNTIME.at_most,
    "min_rating": RATING.at_least,
    "min_votes": VOTES.at_least,
}
UNSET = {name: getattr(Filters, name) for name in RULES}


class ItemFilter:
    """Selects from the whole library, or from a `site`: the films that everything is limited to."""

    def __init__(self, fitted: Fitted, site: Selection | None = None) -> None:
        self.fitted = fitted
        self.site = site
        self._cached = lru_cache(KEPT_SELECTIONS)(self._select)
        self._verdict = lru_cache(KEPT_VERDICTS)(lambda name, value: RULES[name](fitted, value))

    def select(self, options: ListOptions, among: Array | None = None, exclude: Array | None = None) -> Selection:
        """`among` and `exclude` are rows of the catalogue."""
        asked = tuple((name, value) for name, unset in UNSET.items() if (value := getattr(options, name)) != unset)
        select: Callable[..., Selection] = self._cached if among is None and exclude is None else self._select
        return select(asked, options.obscurity, options.n if options.obscurity else 0, among, exclude)

    def _select(self, asked: Asked, obscurity: float, n: int, among: Array | None, exclude: Array | None) -> Selection:
        start = np.ones(len(self.fitted.films), bool)
        if exclude is not None:
            start[exclude] = False
        start[self.fitted.withdrawn] = False
        verdicts = dict(self._verdicts(asked, among))
        allowed = start.copy()
        for verdict in verdicts.values():
            allowed &= verdict.passed
        notes = _unknown_notes(start, list(verdicts.values()))
        if not allowed.any():
            notes.append(self._why_empty(verdicts, exclude))
        elif obscurity > 0:
            allowed[crowd_pleasers(self.fitted, np.flatnonzero(allowed), obscurity, n)] = False
        return Selection(allowed, whole=among is None and allowed.sum() == start.sum(), notes=notes)

    def _verdicts(self, asked: Asked, among: Array | None) -> Iterator[tuple[str, Verdict]]:
        """Each with the words for it."""
        if self.site:
            yield "this site's choice of films", Verdict(self.site.allowed)
        if among is not None:
            yield "the list to choose from", Verdict(self._marked(among))
        for name, value in asked:
            shown = ", ".join(value) if isinstance(value, tuple) else value
            yield f"the filter {name.replace('_', '-')} {shown}", self._verdict(name, value)

    def _why_empty(self, verdicts: dict[str, Verdict], exclude: Array | None) -> str:
        """Names the step that took the last films."""
        steps = {label: verdict.passed for label, verdict in verdicts.items()}
        if exclude is not None:
            steps["the list to exclude"] = ~self._marked(exclude)
        left = ~self._marked(self.fitted.withdrawn)
        previous = "in this library"
        for label, passed in steps.items():
            if left.any() and not (left & passed).any():
                return f"Nothing is left: {label} lets through none of the {counted(left.sum())} {previous}."
            left &= passed
            previous = f"that got past {label}"
        return "Nothing is left: every film of this library is withdrawn."

    def _marked(self, rows: Array) -> Array:
        marks = np.zeros(len(self.fitted.films), bool)
        marks[rows] = True
        return marks


def _unknown_notes(start: Array, verdicts: Sequence[Verdict]) -> list[str]:
    """For each fact, how many films lack it that nothing known rules out."""
    possible = start.copy()
    for verdict in verdicts:
        possible &= verdict.passed if verdict.unknown is None else verdict.passed | verdict.unknown
    counts = {each.fact: (possible & each.unknown).sum() for each in verdicts if each.unknown is not None}
    return [f"Left out {counted(count)} whose {fact} is unknown." for fact, count in counts.items() if count]


def _lacking(fact: str) -> MatineeError:
    return MatineeError(f"This library has no {fact} for any film, so it cannot filter by that.")


def _youngest_ages(fitted: Fitted) -> Array:
    from matinee.data.suitability import youngest_ages

    return youngest_ages(fitted.films)


def _index(fitted: Fitted, column: str, normal: Normaliser) -> tuple[Texts, Array, Array]:
    """The column's values in their normal form, and each one's span of the rows that have it."""

    def fit() -> Arrays:
        index = defaultdict[str, list[int]](list)
        known = cache(normal)
        for row, cell in enumerate(fitted.films.text(column)):
            for name in cell.split("|") if cell else ():
                index[known(name) or ""].append(row)
        starts = starts_of(np.array([len(rows) for rows in index.values()], int))
        rows = np.fromiter(chain.from_iterable(index.values()), np.int32)
        return {**add_prefix("names", Texts.of(index).arrays()), "starts": starts, "rows": rows}

    kept = fitted.disk_cache(f"holders-{column}", fit)
    return Texts(**strip_prefix("names", kept)), kept["starts"], kept["rows"]
