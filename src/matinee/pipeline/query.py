"""What a search's text names: films by their titles, a person, a decade."""

import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

import numpy as np

from matinee.data import titles
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.finder import IMDB_ID, LONGEST, Finder
from matinee.data.names import AKA
from matinee.models import words
from matinee.models.bm25 import BM25
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.stems import stems_of
from matinee.pipeline.people import ROLES, People, Person, is_full_name

SHORT_TEXT = 5  # words; a longer text is not taken for a misspelling
LONGEST_NAME = 4  # words
FEW_STEMS = 4  # in a text of more, a decade is more likely when the story is set
MIN_PREFIX = 3  # letters that count as the start of a title
MAX_STARTING = 200  # films, of those whose titles start so
MIN_NEAR_TITLE = 8  # letters, from which a text of real words may still be a slip for a title
START_SLIPS = 2  # a letter left out also shifts where the title's start is cut, and so counts twice
NAME_SHARE = 0.5  # a word is a surname if it is in the credits of this share of the films that have it
NAME_SAMPLE = 100  # films, from which that share is taken
LAST_NEW_DECADE = 20  # "20s" is the 2020s, and "30s" the 1930s
DECADE = re.compile(r"\b(19|20)?(\d0)['’]?s\b", re.IGNORECASE)
OWN_ID = re.compile(r"id:\s*\S+", re.IGNORECASE)


class TitleMatch(Enum):
    """Each value is the reason that the film is given."""

    EXACT = "this title"
    NEAR = "a title like this"
    START = "the title starts so"


@dataclass(frozen=True)
class Query:
    text: str
    stems: list[str]
    titled: dict[int, TitleMatch]  # by row
    person: Person | None  # whom the whole text names
    decade: int | None

    @property
    def has_exact_title(self) -> bool:
        return TitleMatch.EXACT in self.titled.values()

    @property
    def may_be_a_title(self) -> bool:
        """A long text in lower case is a description, and so is one with a decade."""
        if self.decade or not self.stems:
            return False
        return len(self.text.split()) <= SHORT_TEXT or not self.text[1:].islower()


def parse(fitted: Fitted, finder: Finder, text: str) -> Query:
    text = text.strip()[:LONGEST]
    if not text:
        raise MatineeError('Say what to look for, as in: matinee search "dinosaurs escape in a theme park"')
    if OWN_ID.fullmatch(text) or IMDB_ID.fullmatch(text):
        return Query(text, [], _found(finder, text, TitleMatch.EXACT), None, None)
    stems = list(dict.fromkeys(filter(None, stems_of(words.split(text)))))
    titled = _titled(finder, text)
    person = _person(fitted, text, stems)
    if not person and TitleMatch.EXACT not in titled.values() and len(text.split()) <= SHORT_TEXT:
        _, known = fitted.cached(BM25).score(stems)
        has_typo = len(known) < len(stems)
        titled |= _found(finder, text, TitleMatch.NEAR)
        titled = titled or _misspelt_title(finder, text, has_typo)
        person = _misspelt_person(fitted, text, list(titled)) if has_typo else None
        if person:
            titled = {}
    decade = _decade(text) if len(stems) <= FEW_STEMS else None
    return Query(text, stems, titled, person, decade)


def _found(finder: Finder, text: str, match: TitleMatch) -> dict[int, TitleMatch]:
    """The film that any other command would take the text for."""
    with suppress(NotFoundError):
        return {finder.find(text).row: match}
    return {}


def _titled(finder: Finder, text: str) -> dict[int, TitleMatch]:
    """The films whose titles are the text, or start with it."""
    title, year = titles.split_year(text)
    key = titles.key(title)
    titled = {}
    if len(key) >= MIN_PREFIX:
        starting = np.sort(finder.names.rows[finder.names.starting(key)])
        titled = dict.fromkeys(starting[:MAX_STARTING].tolist(), TitleMatch.START)
    for row, kind in reversed(finder.names.called(key)):
        is_exact = kind <= AKA and year in (None, finder.films[row].year)
        titled[row] = TitleMatch.EXACT if is_exact else TitleMatch.NEAR
    return titled


def _misspelt_title(finder: Finder, text: str, has_typo: bool) -> dict[int, TitleMatch]:
    """The search box's first suggestion. A text of real words must be one slip from the whole title."""
    from rapidfuzz.distance import OSA

    key = titles.key(text)
    for row in finder.suggest(text, 1):
        title = titles.key(finder.films[row].title)
        is_one_slip = len(key) >= MIN_NEAR_TITLE and OSA.distance(key, title) == 1
        starts_alike = len(key) >= MIN_NEAR_TITLE and OSA.distance(key, title[: len(key)]) <= START_SLIPS
        if is_one_slip or (has_typo and starts_alike):
            return {row: TitleMatch.NEAR}
    return {}


def _misspelt_person(fitted: Fitted, text: str, rivals: list[int]) -> Person | None:
    """Unless the text is as like the title of a film that is better known than any of theirs."""
    audience = fitted.cached(ItemStats).audience
    for person in fitted.cached(People).misspelt(text):
        if audience[person.known_for[0]] > audience[rivals].max(initial=0):
            return person
    return None


def _person(fitted: Fitted, text: str, stems: list[str]) -> Person | None:
    """The best-known person of this name or, failing that, of this surname."""
    if len(text.split()) > LONGEST_NAME:
        return None
    people = fitted.cached(People).called(text)
    for person in people:
        if " " in person.name and is_full_name(text, person):
            return person
    if people and (is_full_name(text, people[0]) or _is_mostly_a_name(fitted, stems)):
        return people[0]
    return None


def _is_mostly_a_name(fitted: Fitted, stems: list[str]) -> bool:
    """Who types "kurosawa" means a person, and who types "winter" or "bird" does not."""
    scores, _ = fitted.cached(BM25).score(stems[-1:])
    films = [fitted.films[row] for row in np.flatnonzero(scores)[:NAME_SAMPLE]]
    credits = (" ".join(film.text(role) for role in ROLES) for film in films)
    credited = sum(stems[-1] in stems_of(words.split(names)) for names in credits)
    return credited > NAME_SHARE * len(films)


def _decade(text: str) -> int | None:
    """1980 for "80s" or "1980's"."""
    found = DECADE.search(text)
    if not found:
        return None
    century, decade = found.groups()
    usual = "20" if int(decade) <= LAST_NEW_DECADE else "19"
    return int((century or usual) + decade)
