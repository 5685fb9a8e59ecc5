"""Films by title, person or description: each gets points for how it fits the query, and the most points win."""

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array
from matinee.data.errors import NotFoundError
from matinee.data.films import Film
from matinee.data.finder import Finder
from matinee.data.options import SearchOptions
from matinee.data.picks import Picks
from matinee.data.ratings import Taste
from matinee.data.reasons import CREDITS, counted, listed
from matinee.data.selection import Selection
from matinee.models import bm25, words
from matinee.models.encoders.meaning import MeaningSearch
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.methods import Ranked
from matinee.models.stems import stems_of
from matinee.pipeline.leaning import Leaning
from matinee.pipeline.lists import as_picks, on_offer
from matinee.pipeline.paging import page, past_the_end
from matinee.pipeline.people import Person, is_full_name
from matinee.pipeline.query import FEW_STEMS, Query, TitleMatch, parse
from matinee.pipeline.rerank import SPARE, best

# Words bring their BM25. The other points were set on the queries marked "tune" in benchmarks/.
MEANING_POINTS = 50.0
FAME_POINTS = 12.0
PERSON_POINTS = 15.0
DECADE_POINTS = 12.0
TASTE_POINTS = 6.0
TITLE_POINTS = {TitleMatch.EXACT: 60.0, TitleMatch.NEAR: 30.0, TitleMatch.START: 6.0}
HALF = 30.0  # the points that show as a score of 0.5
CANDIDATES = 200  # looked at closely for names and taste
BEFORE_NAMESAKE = 5  # a director's films that come before a lesser film with their name for its title
JUST_BELOW = 0.001  # points
CLOSE = 0.2  # in meaning, from which a reason says so
WORDS_IN_A_REASON = 5


def search(
    fitted: Fitted, finder: Finder, text: str, options: SearchOptions, selection: Selection, taste: Taste | None = None
) -> Picks:
    query = parse(fitted, finder, text)
    if options.method != "hybrid":
        raise NotFoundError(f"search has no method {options.method!r}, only hybrid.")
    named = [row for row, match in query.titled.items() if match is not TitleMatch.START]  # and so wanted, seen or not
    offered = selection if taste is None else on_offer(selection, taste, options, spared=named)
    leaning = Leaning(fitted, taste) if taste else None
    scorers = []

    def rank(offered: Selection, depth: int) -> Ranked:
        scorers.append(QueryScorer(fitted, query, offered.allowed, max(CANDIDATES, depth)))
        rows, points = scorers[-1].rank()
        if leaning:
            points = points + TASTE_POINTS * leaning.liking(rows)
        return rows, points / (points + HALF)

    def reasons() -> list[str]:
        plain = ["; ".join(scorers[-1].explain(row)) for row in rows.tolist()]
        return leaning.reasons(rows, plain) if leaning else plain

    rows, scores = page(fitted, rank, offered, options, CANDIDATES - SPARE)
    notes = [note for note in (_absence(query, len(rows)), fitted.cached(MeaningSearch).trouble) if note]
    if not len(rows) and len(selection.rows):
        no_fit = f"Nothing is left: the text fits none of the {counted(len(offered.rows))} to choose from."
        notes.append(past_the_end(options) if options.offset else no_fit)
    return as_picks(text, fitted, (rows, scores), options, reasons, notes=notes)


def _absence(query: Query, found: int) -> str:
    """So that loose matches are not taken for the film that was asked for."""
    if not found or query.person or query.has_exact_title or not query.may_be_a_title:
        return ""
    if query.titled:
        return f"No film in this library has exactly the title {query.text!r}."
    return f"No film called {query.text!r} is in this library. These fit it as a description."


class QueryScorer:
    """The points that one query gives each film, and the reasons for them."""

    def __init__(self, fitted: Fitted, query: Query, allowed: Array, count: int) -> None:
        self.fitted = fitted
        self.query = query
        self.allowed = allowed
        self.count = count
        self.stats = fitted.cached(ItemStats)
        self.padded_text = _padded(query.text)
        self.word_points, self.idf = fitted.cached(bm25.BM25).score(query.stems)
        # Fewer words count as FEW_STEMS, so that a lone word is not outvoted by fame.
        self.word_points *= max(1, FEW_STEMS / max(1, len(query.stems)))
        self.candidates, _ = self._best(self.word_points, np.flatnonzero(self.word_points > 0))
        text = query.text if query.stems else ""
        self.closeness = fitted.cached(MeaningSearch).closeness(text, allowed, count, self.candidates)

    def rank(self) -> tuple[Array, Array]:
        """The best films and their points."""
        points = self.word_points + MEANING_POINTS * self.closeness
        for row in self.candidates.tolist():
            named = {name for field in CREDITS for name in self._named(self.fitted.films[row], field)}
            points[row] += PERSON_POINTS * len(named)
        if self.query.decade:
            points[self._of_the_decade(points)] += DECADE_POINTS
        for row, match in self.query.titled.items():
            points[row] += TITLE_POINTS[match]
        matching = np.flatnonzero(points > 0)
        points[matching] += FAME_POINTS * self.stats.fame(matching)
        if self.query.person:
            self._put_first(self.query.person, points)
        return self._best(points, np.flatnonzero(points > 0))

    def _best(self, points: Array, rows: Array) -> tuple[Array, Array]:
        rows = rows[self.allowed[rows]]
        return best(rows, points[rows], self.count)

    def _of_the_decade(self, points: Array) -> Array:
        """Its films that fit the rest of the query, if there is any."""
        of_the_decade: Array = self.fitted.films.number("year") // 10 * 10 == self.query.decade
        return of_the_decade if len(self.query.stems) == 1 else of_the_decade & (points > 0)

    def _put_first(self, person: Person, points: Array) -> None:
        """All of a person's films fit their name equally, so fame orders them, with their main line of work first."""
        namesakes = [row for row, match in self.query.titled.items() if match is TitleMatch.EXACT]
        others = np.delete(points, np.array([*namesakes, *person.films], int))
        floor = max(HALF, others.max(initial=0))
        points[person.films] = floor + FAME_POINTS * self.stats.fame(person.films)
        points[person.known_for] += PERSON_POINTS
        leading = person.known_for[:BEFORE_NAMESAKE]
        is_meant = person.is_director or (" " in person.name and is_full_name(self.query.text, person))
        for row in namesakes:
            if is_meant and self.stats.audience[row] < self.stats.audience[leading[0]]:
                points[row] = points[leading[-1]] - JUST_BELOW
            else:
                points[row] = max(points[row], points[leading[0]] + TITLE_POINTS[TitleMatch.START])

    def _named(self, film: Film, field: str) -> list[str]:
        """Those whom the text names. Within a longer text it takes a full name, of more than one word."""
        person = _padded(self.query.person.name) if self.query.person else None
        padded = {name: _padded(name) for name in film.values(field)}
        return [name for name, own in padded.items() if own == person or (" " in name and own in self.padded_text)]

    def explain(self, row: int) -> list[str]:
        film = self.fitted.films[row]
        match = self.query.titled.get(row)
        if match in (TitleMatch.EXACT, TitleMatch.NEAR):
            return [match.value]
        phrases = [match.value] if match else []
        people = []
        for field, phrase in CREDITS.items():
            if names := self._named(film, field):
                phrases.append(phrase.format(listed(names)))
                people += names
        if matched := self._matched_words(film, people):
            phrases.append("matches " + ", ".join(matched))
        if film.year and film.year // 10 * 10 == self.query.decade:
            phrases.append(f"from the {self.query.decade}s")
        if self.closeness[row] > CLOSE and not people:
            phrases.append("close in meaning")
        return phrases or ["loosely related in meaning"]

    def _matched_words(self, film: Film, people: list[str]) -> list[str]:
        """The query's words as the film has them, the rarest first, without those of names that are told already."""
        told = set(stems_of(words.split(" ".join(people))))
        own_words = [word for field in reversed(bm25.FIELDS) for word in words.split(film.text(field))]
        spellings = dict(zip(stems_of(own_words), own_words, strict=True))
        shared = (spellings.keys() - told) & self.idf.keys()
        rarest = sorted(shared, key=lambda stem: (-self.idf[stem], stem))
        return [spellings[stem] for stem in rarest[:WORDS_IN_A_REASON]]


def _padded(text: str) -> str:
    """With a space at each end, so that one text is within another only by whole words."""
    return f" {' '.join(titles.words(text))} "
