"""Which films a list may hold. To add a filter, declare its option in `Filters` and its rule in `RULES`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import COPIES
from matinee.data.options import Filters, ListOptions
from matinee.data.reasons import counted
from matinee.data.selection import Selection, Verdict
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.pipeline.field_index import FieldIndex
from matinee.pipeline.obscurity import crowd_pleasers
from matinee.pipeline.paging import CHOICE, STEERED_LENGTH

KEPT_SELECTIONS = 16
KEPT_VERDICTS = 64
SUGGESTIONS = 5
Asked = tuple[tuple[str, Any], ...]  # the filters that were given: each one's name and value


Rule = Callable[[Fitted, Any], Verdict]  # from the option's value


@dataclass(frozen=True)
class Listed:
    """Films that list names in some columns."""

    fact: str
    columns: tuple[str, ...]
    is_open: bool = False  # a name that no film has may still be a real one

    def all_of(self, fitted: Fitted, names: Sequence[str]) -> Verdict:
        return Verdict(np.all(self._holders(fitted, names), 0), self._unknown(fitted), self.fact)

    def any_of(self, fitted: Fitted, names: Sequence[str]) -> Verdict:
        return Verdict(np.any(self._holders(fitted, names), 0), self._unknown(fitted), self.fact)

    def none_of(self, fitted: Fitted, names: Sequence[str]) -> Verdict:
        return Verdict(~self.any_of(fitted, names).passed)

    def _unknown(self, fitted: Fitted) -> Array:
        unknown: Array = np.all([fitted.cached(FieldIndex, column).unknown for column in self.columns], 0)
        return unknown

    def _holders(self, fitted: Fitted, names: Sequence[str]) -> list[Array]:
        if not any(column in fitted.films for column in self.columns):
            raise _lacking(" or ".join(self.columns))
        return [self._holders_of(fitted, name) for name in names]

    def _holders_of(self, fitted: Fitted, name: str) -> Array:
        holders = np.zeros(len(fitted.films), bool)
        for column in self.columns:
            index = fitted.cached(FieldIndex, column)
            if (place := index.find(name)) is not None:
                holders |= index.holders([place])
        if holders.any() or (self.is_open and index.normal(name)):
            return holders
        from rapidfuzz import process

        cells = {cell for column in self.columns for cell in fitted.films.text(column)}
        spellings = {spelling for cell in cells for spelling in cell.split("|") if spelling}
        near = process.extract(name, sorted(spellings), processor=str.lower, limit=SUGGESTIONS)
        message = f"No film in this library has {name!r} in its {' or '.join(self.columns)}."
        raise NotFoundError(message, [spelling for spelling, _, _ in near])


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


def where(fitted: Fitted, condition: tuple[str, date]) -> Verdict:
    from matinee.pipeline.where import meeting

    return meeting(fitted, *condition)


def today() -> date:
    return datetime.now(UTC).date()


GENRES = Listed("genre", ("genres",))
PEOPLE = Listed("director or cast", ("director", "cast"))
LANGUAGES = Listed("language", ("languages",), is_open=True)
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
    "where": where,
}
UNSET = {name: getattr(Filters, name) for name in RULES if name != "where"}


class ItemFilter:
    """Selects from the whole library, or from a `site`: the films that everything is limited to."""

    def __init__(self, fitted: Fitted, site: Selection | None = None) -> None:
        self.fitted = fitted
        self.site = site
        self._cached = lru_cache(KEPT_SELECTIONS)(self._select)
        self._verdict = lru_cache(KEPT_VERDICTS)(lambda name, value: RULES[name](fitted, value))

    def select(self, options: ListOptions, among: Array | None = None, exclude: Array | None = None) -> Selection:
        """`among` and `exclude` are rows of the catalogue."""
        given = {name: getattr(options, name) for name in UNSET}
        asked = [(name, value) for name, value in given.items() if value != UNSET[name]]
        # Each condition is a filter of its own. With the day in its key, none outlives its "today".
        asked += [("where", (condition, today())) for condition in options.where]
        select: Callable[..., Selection] = self._cached if among is None and exclude is None else self._select
        return select(tuple(asked), options.obscurity, among, exclude)

    def _select(self, asked: Asked, obscurity: float, among: Array | None, exclude: Array | None) -> Selection:
        start = np.ones(len(self.fitted.films), bool)
        if exclude is not None:
            start[exclude] = False
        start[self.fitted.withdrawn] = False
        verdicts = dict(self._verdicts(asked, among))
        allowed = start.copy()
        for verdict in verdicts.values():
            allowed &= verdict.passed
        notes = [note for verdict in verdicts.values() for note in verdict.notes]
        notes += _unknown_notes(start, list(verdicts.values()))
        reserve = None
        if not allowed.any():
            notes.append(self._why_empty(verdicts, exclude))
        elif obscurity > 0:
            left_out = crowd_pleasers(self.fitted, np.flatnonzero(allowed), obscurity, CHOICE * STEERED_LENGTH)
            allowed[left_out] = False
            reserve = left_out[::-1]
        is_whole = among is None and allowed.sum() == start.sum()
        return Selection(allowed, is_whole, notes, reserve)

    def _verdicts(self, asked: Asked, among: Array | None) -> Iterator[tuple[str, Verdict]]:
        """Each with the words for it."""
        if self.site:
            yield "this site's choice of films", Verdict(self.site.allowed)
        if among is not None:
            yield "the list to choose from", Verdict(self._marked(among))
        for name, value in asked:
            yield f"the filter {name.replace('_', '-')} {_as_given(name, value)}", self._verdict(name, value)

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


def _as_given(name: str, value: Any) -> Any:
    if name == "where":
        return value[0]
    return ", ".join(value) if isinstance(value, tuple) else value


def _unknown_notes(start: Array, verdicts: Sequence[Verdict]) -> list[str]:
    """For each fact, how many films lack it that nothing known rules out."""
    possible = start.copy()
    for verdict in verdicts:
        possible &= verdict.passed if verdict.unknown is None else verdict.passed | verdict.unknown
    counts = {}
    for verdict in verdicts:
        if verdict.unknown is not None:
            counts[verdict.fact] = int(np.count_nonzero(possible & verdict.unknown))
    return [f"Left out {counted(count)} whose {fact} is unknown." for fact, count in counts.items() if count]


def _lacking(fact: str) -> MatineeError:
    return MatineeError(f"This library has no {fact} for any film, so it cannot filter by that.")


def _youngest_ages(fitted: Fitted) -> Array:
    from matinee.data.suitability import youngest_ages

    return youngest_ages(fitted.films)
