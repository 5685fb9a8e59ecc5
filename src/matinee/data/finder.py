"""Which film someone means by what they typed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from matinee.data.arrays import Arrays
from matinee.data.entries import Entry
from matinee.data.errors import NotFoundError
from matinee.data.films import Films
from matinee.data.matching import DISTINCTIVE, LOOSE_TITLE, NAMESAKES, RANK_OFFSET, Clues, Match, Matcher, digits
from matinee.data.names import AKA, FAMOUS, HEAD, TAIL, Names, fit, parts
from matinee.data.titles import bare, key, parse, split_year, words

__all__ = ["Finder", "Found", "fit"]

OTHER_ARTICLE_PENALTY = 20  # times the obscurity, for "The Batman" when "batman" was typed
AKA_PENALTY = 3
WHOLE_TITLE_BONUS = 30  # among suggestions
TYPO_LENGTHS = (4, 10, 16)  # a title has room for one more slip at each
LETTERS_PER_SLIP = 7  # for a film that is not famous; twice that if every typed word is a real one
SHORTEST_QUOTE = 9  # letters
COMMON_WORD = 3  # titles that hold a word, from which it names none of them
MAX_CLIPPED = 200  # films that are compared with a title that lacks its small words
MISTYPED_THE = ("teh", "hte", "th", "te", "thw", "tge")
LONGEST = 500  # characters of a text that are read
IMDB_ID = re.compile(r"(?:\S*imdb\.com/\S*?)?(tt\d{7,})(?:[/?]\S*)?", re.IGNORECASE)
BARE_YEAR = re.compile(r"(.*[^\s,])[\s,]+\[?((?:18|19|20)\d\d)\]?")

STOP_WORDS = frozenset(("the", "a", "an", "and", "of", "part", "vol", "chapter", "la", "le", "les", "el", "il", "das"))


def content_words(words: list[str]) -> list[str]:
    return [word for word in words if word not in STOP_WORDS]


class Found(NamedTuple):
    row: int
    others: list[int]  # films that the text could mean as well
    exact: bool  # False for a typo, a part of the title or a neighbouring year: say which film was taken


class Finder:
    def __init__(self, films: Films, arrays: Arrays) -> None:
        self.films = films
        self.names = Names(films, arrays)
        self._matcher = Matcher(self.names)

    def by_id(self, id: int | str) -> int | None:
        return self.names.with_id("id", str(id).strip())

    def find(self, film: str | int) -> Found:
        """The film for a title, "Title (1995)", "id:6", "tt0113277", or an id given as a number."""
        text = film.strip()[:LONGEST] if isinstance(film, str) else f"id:{film}"
        if text[:3].lower() == "id:":
            row = self.by_id(text[3:])
        elif imdb := IMDB_ID.fullmatch(text):
            if "imdb" not in self.films:
                raise NotFoundError(f"This library has no IMDb ids such as {imdb[1]}. Give the film's title.")
            row = self.names.with_id("imdb", imdb[1].lower())
        elif found := self._by_title(text):
            return found
        else:
            raise self._no_such_title(text)
        if row is None:
            raise NotFoundError(f"No film in this library has the id {text.removeprefix('id:')!r}.")
        return Found(row, [], exact=True)

    def _no_such_title(self, text: str) -> NotFoundError:
        hint = f' For the film with that id, write "id:{text}".' if self.by_id(text) is not None else ""
        title, _ = split_year(text)
        suggestions = [str(self.films[row]) for row in self._resembling(title)]
        return NotFoundError(f"No film called {text!r} is in this library.{hint}", suggestions)

    def match(self, entries: Iterable[Entry]) -> list[int | None]:
        """The film of each row of a history, if the library has it."""
        return [match.row for match in self.judge(entries)]

    def judge(self, entries: Iterable[Entry]) -> list[Match]:
        """The film of each row of a history, with any doubt about it."""
        known: dict[Clues, Match] = {}
        matches = []
        for entry in entries:
            clues = Clues.of(entry)
            if clues not in known:
                known[clues] = self._judge(clues)
            matches.append(known[clues])
        return matches

    def _judge(self, clues: Clues) -> Match:
        """What people type may be shortened or misspelt, which an export's titles never are."""
        match = self._matcher.match(clues)
        if match.row is not None or not clues.typed or clues.year or clues.television:
            return match
        title = clues.title[:LONGEST]
        found = self._by_title(title)
        if not found:
            return match
        if found.exact:
            return Match(found.row, NAMESAKES if found.others else "", tuple(found.others))
        # "Hustlers" is no typo for The Hustler, and in a long list nobody would see that it was taken for one.
        if len(key(title)) < DISTINCTIVE and not self._shortened(title):
            return match
        return Match(found.row, LOOSE_TITLE, tuple(found.others))

    def suggest(self, text: str, n: int = 10) -> list[int]:
        """Films for a title that is still being typed."""
        title, year = split_year(text[:LONGEST])
        if not (typed := words(title)):
            return []
        wanted = key(title)
        starting = self.names.rows[self.names.starting(wanted)]
        containing = self.names.containing(" " + " ".join(typed))
        rows = {*np.sort(starting)[: 4 * n].tolist(), *islice(containing, n)}
        # A whole title goes first, unless it is obscure and likely just the start of a famous one.
        whole = self._whole(title)
        bonus = dict.fromkeys(whole, WHOLE_TITLE_BONUS)
        ranked = sorted(rows.union(whole), key=lambda row: self.names.ranks.item(row) / bonus.get(row, 1))
        if year:
            ranked.sort(key=lambda row: self.films[row].year != year)
        elif dated := BARE_YEAR.fullmatch(title):
            ranked += self._near_year(self._whole(dated[1]), int(dated[2]))
        if len(ranked) < n and len(wanted) > 3:
            ranked += self._starting_nearly(wanted)
        return list(dict.fromkeys(ranked))[:n]

    def _by_title(self, text: str) -> Found | None:
        readings = [split_year(text), parse(text)[:2]]
        if dated := BARE_YEAR.fullmatch(text):  # after the whole text, for the sake of "Blade Runner 2049"
            readings.append((dated[1], int(dated[2])))
        for search in (self._whole, self._shortened, self._clipped, self._misspelt, self._quoted):
            for title, year in dict.fromkeys(readings):
                if rows := self._near_year(search(title), year):
                    exact = search == self._whole and year in (None, self.films[rows[0]].year)
                    more = [] if year else self._better_known(title, rows[0])
                    return Found(rows[0], list(dict.fromkeys(rows[1:] + more)), exact)
        return None

    def _better_known(self, title: str, than: int) -> list[int]:
        """Who types "lord of the rings" may well not mean the cartoon of just that name."""
        ranks = self.names.ranks
        called = self.names.called(key(title))
        return [row for row, kind in called if kind == HEAD and ranks.item(row) < ranks.item(than)]

    def _near_year(self, rows: Sequence[int], year: int | None) -> list[int]:
        if year is None:
            return list(dict.fromkeys(rows))
        years = {row: self.films[row].year for row in rows}
        same = [row for row in years if years[row] == year]
        return same or [row for row in years if years[row] in (year - 1, year + 1, None)]

    def _whole(self, title: str) -> list[int]:
        """Best-known first, but "batman" is Batman unless The Batman is far better known."""
        typed = words(title)

        def obscurity(name: tuple[int, int]) -> int:
            row, kind = name
            as_typed = f"|{''.join(typed)}|" in self.names.words[row].replace(" ", "") + "|"
            penalty = 1 if as_typed else OTHER_ARTICLE_PENALTY
            if kind == AKA:
                penalty *= AKA_PENALTY
            return (self.names.ranks.item(row) + RANK_OFFSET) * penalty

        return [row for row, kind in sorted(self.names.called(key(title)), key=obscurity) if kind <= AKA]

    def _shortened(self, title: str) -> list[int]:
        """A lone word such as "resurrection" is too common to stand for the film whose subtitle it is."""
        typed = bare(words(title))
        is_telling = len(typed) > 1 or self._is_rare("".join(typed))
        called = self.names.called(key(title))
        return [row for row, kind in called if kind <= HEAD or (is_telling and self.names.is_famous(row))]

    def _is_rare(self, word: str) -> bool:
        return len(list(islice(self.names.containing(f" {word} "), COMMON_WORD))) < COMMON_WORD

    def _clipped(self, title: str) -> list[int]:
        """Without its small words: "godfather 2", "monty python holy grail"."""
        wanted = content_words(words(title))
        if not wanted:
            return []
        rows = islice(self.names.containing(f" {max(wanted, key=len)} "), MAX_CLIPPED)
        names = ((row, name.split()) for row in rows for name in self.names.words[row].split("|"))
        fitting = [row for row, name in names if content_words(name) == wanted]
        return fitting if len(wanted) > 1 else [row for row in fitting if self.names.is_famous(row)]

    def _misspelt(self, title: str) -> list[int]:
        """Short titles lie close together, and real words are seldom typos, so both get less room."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        typed = words(title)
        if len(typed) > 1 and typed[0] in MISTYPED_THE:
            typed[0] = "the"
        wanted = "".join(bare(typed))
        are_real_words = all(next(self.names.containing(f" {word} "), None) is not None for word in typed)
        max_slips = sum(len(wanted) >= length for length in TYPO_LENGTHS) - are_real_words
        if max_slips < 0 or not wanted:
            return []
        span = self.names.starting(wanted[0])
        pools: list[tuple[Sequence[int], list[str]]] = [(range(span.start, span.stop), self.names.all_keys[span])]
        if len(wanted) > 6 and not are_real_words:  # the first letter may be wrong too
            pools.append(self._famous)
        letters_per_slip = LETTERS_PER_SLIP * (1 + are_real_words)
        found = []
        for places, keys in pools:
            near = process.extract(wanted, keys, scorer=OSA.distance, score_cutoff=max_slips, limit=None)
            for name, slips, at in near:
                row, kind = self.names.at(places[at])
                is_famous = self.names.is_famous(row)
                is_close = is_famous or slips * letters_per_slip <= len(wanted)
                is_its_name = kind < TAIL or (is_famous and len(typed) > 1)
                has_its_letters = len(wanted) > 4 or set(name) >= set(wanted)
                if is_close and is_its_name and has_its_letters and digits(name) == digits(wanted):
                    found.append((slips, kind > AKA, row))
        found.sort()
        return [row for slips, _, row in found if slips == found[0][0]]

    def _quoted(self, title: str) -> list[int]:
        """A telling stretch of a famous title: "eternal sunshine", "shawshank"."""
        typed = bare(words(title))
        if len("".join(typed)) < SHORTEST_QUOTE:
            return []
        rows = list(islice(self.names.containing(f" {' '.join(typed)} "), 10))
        if len(typed) == 1 and (len(rows) != 1 or bare(words(self.films[rows[0]].title))[:1] != typed):
            return []
        return [row for row in rows if self.names.is_famous(row)]

    def _starting_nearly(self, wanted: str) -> Iterator[int]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        span = self.names.starting(wanted[0])
        size = len(wanted)
        starts = [name[:size] for name in self.names.all_keys[span]]
        near = process.extract(wanted, starts, scorer=OSA.distance, score_cutoff=1 if size < 5 else 2, limit=None)
        # A letter left out or added also shifts the cut, and so counts twice.
        rows = [(self.names.rows.item(span.start + at), slips) for _, slips, at in near]
        return (row for row, _ in sorted(rows, key=lambda each: (each[0] + RANK_OFFSET) * 10 ** each[1]))

    def _resembling(self, title: str, n: int = 5) -> list[int]:
        from rapidfuzz import fuzz, process

        by_parts = [row for part, _ in parts(title) for row, _ in self.names.called(part)]
        near = process.extract(key(title), self.names.all_keys, scorer=fuzz.ratio, limit=n, score_cutoff=1)
        by_spelling = [self.names.rows.item(place) for _, _, place in near]
        return list(dict.fromkeys(by_parts[:2] + self.suggest(title, n) + by_spelling))[:n]

    @cached_property
    def _famous(self) -> tuple[Sequence[int], list[str]]:
        places = np.flatnonzero(self.names.ranks[self.names.rows] < FAMOUS).tolist()
        return places, [self.names.keys[place] for place in places]
