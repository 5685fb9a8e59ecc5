"""Films by title, person or description."""

import re
from contextlib import suppress

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import Film
from matinee.data.finder import IMDB_ID, LONGEST, Finder
from matinee.data.names import AKA
from matinee.data.options import SearchOptions
from matinee.data.picks import Picks
from matinee.data.ratings import Ratings, Taste
from matinee.data.reasons import CREDITS, listed
from matinee.data.selection import Selection
from matinee.models import bm25, words
from matinee.models.encoders.meaning import MeaningSearch
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.stems import stems_of
from matinee.pipeline.group import utility_by_place
from matinee.pipeline.hybrid import HybridRecommender
from matinee.pipeline.rerank import best, depth, rerank

# A score is a sum of points. Words bring their BM25; the rest were set on the queries marked "tune" in benchmarks/.
POINTS = {"meaning": 50.0, "fame": 12.0, "person": 15.0, "decade": 12.0, "taste": 6.0}
TITLE_POINTS = {"this title": 60.0, "a title like this": 30.0, "the title starts so": 6.0}
FEW_WORDS = 4  # fewer count as this many, so that a lone word is not outvoted by fame
HALF = 30.0  # the points that show as a score of 0.5
CLOSE = 0.2  # in meaning
CANDIDATES = 200  # looked at closely for names and taste


class Query:
    """A text, and the points that it gives each film."""

    def __init__(self, fitted: Fitted, finder: Finder, text: str, allowed: Array, count: int) -> None:
        self.fitted, self.spaced, self.titled = fitted, _spaced(text), _titled(finder, text)
        stems = [] if _is_id(text) else list(dict.fromkeys(filter(None, stems_of(words.split(text)))))
        self.points, self.rarities = fitted.cached(bm25.BM25).score(stems)
        self.points *= max(1, FEW_WORDS / max(1, len(stems)))
        rows = np.flatnonzero((self.points > 0) & allowed)
        rows = best(rows, self.points[rows], count)[0]
        self.closeness = fitted.cached(MeaningSearch).closeness(text if stems else "", allowed, count, rows)
        self.points += POINTS["meaning"] * self.closeness
        people = {row: {name for f in CREDITS for name in self.people(fitted.films[row], f)} for row in rows.tolist()}
        most = self.points.max(initial=0)
        for row, names in people.items():
            if self.spaced in map(_spaced, names):  # all of a person's films fit the name equally
                self.points[row] = most
            self.points[row] += POINTS["person"] * len(names)
        # In a longer text, a decade is more likely when the story is set.
        self.decade = _decade(text) if len(stems) <= FEW_WORDS else None
        if self.decade:
            then = fitted.films.number("year") // 10 * 10 == self.decade
            self.points[then & ((self.points > 0) | (len(stems) == 1))] += POINTS["decade"]
        for row, how in self.titled.items():
            self.points[row] += TITLE_POINTS[how]

    def people(self, film: Film, field: str) -> list[str]:
        """Those whom the text names in full. A name of one word, such as Sting, must be the whole text."""
        names = ((name, _spaced(name)) for name in film.values(field))
        return [name for name, spaced in names if (spaced in self.spaced if " " in name else spaced == self.spaced)]

    def why(self, row: int) -> list[str]:
        film, how = self.fitted.films[row], self.titled.get(row, "")
        if TITLE_POINTS.get(how, 0) >= HALF:
            return [how]
        people = {field: names for field in CREDITS if (names := self.people(film, field))}
        phrases = [how, *(CREDITS[field].format(listed(names)) for field, names in people.items())]
        told = set(stems_of(word for names in people.values() for word in words.split(" ".join(names))))
        own_words = [word for field in reversed(bm25.FIELDS) for word in words.split(film.text(field))]
        own = dict(zip(stems_of(own_words), own_words, strict=True))
        if matched := sorted((own.keys() - told) & self.rarities.keys(), key=lambda root: (-self.rarities[root], root)):
            phrases.append("matches " + ", ".join(own[root] for root in matched[:5]))
        if film.year and film.year // 10 * 10 == self.decade:
            phrases.append(f"from the {self.decade}s")
        if self.closeness[row] > CLOSE and not people:
            phrases.append("close in meaning")
        return list(filter(None, phrases)) or ["loosely related in meaning"]


def _spaced(text: str) -> str:
    return f" {' '.join(titles.words(text))} "


def search(
    fitted: Fitted, finder: Finder, text: str, options: SearchOptions, selection: Selection, taste: Taste | None = None
) -> Picks:
    if not (asked := text.strip()[:LONGEST]):
        raise MatineeError('Say what to look for, as in: matinee search "dinosaurs escape in a theme park"')
    if options.method != "hybrid":
        raise NotFoundError(f"search has no method {options.method!r}, only hybrid.")
    count = max(CANDIDATES, depth(options))
    query = Query(fitted, finder, asked, selection.allowed, count)
    rows = np.flatnonzero((query.points > 0) & selection.allowed)
    rows, points = best(rows, query.points[rows] + POINTS["fame"] * fitted.cached(ItemStats).fame(rows), count)
    liking = _liking(fitted, taste, rows) if taste and len(rows) else np.zeros(len(rows))
    points, suited = points + POINTS["taste"] * liking, set(rows[liking > 0.8].tolist())
    rows, scores = rerank(fitted, rows, points / (points + HALF), options)

    def explain() -> list[str]:
        return ["; ".join(query.why(row) + ["suits your taste"] * (row in suited)) for row in rows.tolist()]

    trouble = fitted.cached(MeaningSearch).trouble
    return Picks(text, fitted.films, rows, scores, explain, notes=[trouble] if trouble else [])


def _decade(text: str) -> int | None:
    """1980 for "80s" or "1980's"."""
    if not (found := re.search(r"\b(19|20)?(\d0)['’]?s\b", text, re.IGNORECASE)):
        return None
    return int((found[1] or ("20" if found[2] < "30" else "19")) + found[2])


def _is_id(text: str) -> bool:
    return bool(re.fullmatch(r"id:\s*\S+", text, re.IGNORECASE) or IMDB_ID.fullmatch(text))


def _titled(finder: Finder, text: str) -> dict[int, str]:
    """The films that the text may name, each with a key of TITLE_POINTS."""
    exact, near, start = TITLE_POINTS
    if _is_id(text):
        with suppress(NotFoundError):
            return {finder.find(text).row: exact}
    (title, year), names = titles.split_year(text), finder.names
    key = titles.key(title)
    starting = np.sort(names.rows[names.starting(key)])[:CANDIDATES].tolist() if len(key) > 2 else []
    found = dict.fromkeys(starting, start)
    for row, kind in reversed(names.called(key)):
        found[row] = exact if kind <= AKA and year in (None, finder.films[row].year) else near
    if exact not in found.values() and len(text.split()) < 6:
        with suppress(NotFoundError):
            found[finder.find(text).row] = near
    return found


def _liking(fitted: Fitted, taste: Taste, rows: Array) -> Array:
    """From 0 to 1: where each film stands among these in the person's own list. What they watched is not left out."""
    allowed = np.zeros(len(fitted.films), bool)
    allowed[rows] = True
    selection = Selection(allowed)
    nothing = Ratings.of([Taste.of("", [])])
    utility = utility_by_place(fitted.cached(HybridRecommender, False), Ratings.of([taste]), nothing, selection)
    liking: Array = utility[0, selection.rows.searchsorted(rows)]
    return liking
