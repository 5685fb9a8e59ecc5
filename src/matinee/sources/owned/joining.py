"""A catalogue with the user's own films: those that it has get their facts, and the others are added."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from matinee.data import names, sameness
from matinee.data.copies import with_copies
from matinee.data.entries import Entry, film_keys
from matinee.data.films import NUMBERS, Film, Films
from matinee.data.finder import Finder
from matinee.data.genres import genre_key
from matinee.data.matching import ID_AGAINST_TITLE, STALE_ID, Match
from matinee.data.reasons import counted
from matinee.data.splice import with_films
from matinee.data.suitability import certificate_age
from matinee.sources.catalogues.merge import all_ids
from matinee.sources.owned import OwnedFilm


@dataclass(frozen=True)
class Joined:
    films: Films  # the very catalogue that was given, if nothing changed
    rows: list[int]  # of each owned film
    added: int
    has_new_facts: bool  # whether more changed than which films are owned

    def summary(self, name: str) -> str:
        return f"{name}: you own {counted(len(set(self.rows)))}, {self.added:,} of them new to the library."


def joined(films: Films, owned: Sequence[OwnedFilm], holder: str) -> Joined:
    """The holder has these films, and no others. Joining the same films again changes nothing."""
    owned = _in_known_genres(films, owned)
    rows = _rows_of(films, [film.entry for film in owned])
    facts: dict[int, dict[str, Any]] = {}
    links: dict[int, str] = {}
    for film, row in zip(owned, rows, strict=True):
        facts[row] = _of_two_copies(facts.get(row, {}), film.facts)
        links.setdefault(row, film.link)
    new = [facts.pop(row) for row in range(len(films), max(rows, default=-1) + 1)]
    described = _with_new(_with_facts(films, facts), new)
    return Joined(with_copies(described, holder, links), rows, len(new), described is not films)


def _in_known_genres(films: Films, owned: Sequence[OwnedFilm]) -> list[OwnedFilm]:
    """With "Sci-Fi" for "Science Fiction", if that is how the catalogue spells it."""
    known = {genre_key(genre): genre for cell in sorted(set(films.text("genres"))) for genre in cell.split("|")}

    def respelt(film: OwnedFilm) -> OwnedFilm:
        genres = (known.get(genre_key(genre), genre) for genre in film.facts["genres"].split("|"))
        return replace(film, facts={**film.facts, "genres": "|".join(dict.fromkeys(genres))})

    return [respelt(film) if "genres" in film.facts else film for film in owned]


def _rows_of(films: Films, entries: Sequence[Entry]) -> list[int]:
    """Those past the catalogue's end are new films. Two owned films share a row only if they are copies of one."""
    rows: list[int | None] = [None] * len(entries)
    if len(films):
        matches = Finder(films, names.fit(films)).judge(entries)
        first: dict[int, Entry] = {}
        for at in sorted(range(len(entries)), key=lambda at: bool(matches[at].doubt)):
            row = _closest(films, entries[at], matches[at])
            doubt = matches[at].doubt
            if row is None or doubt == STALE_ID:
                continue
            if _are_copies(first.setdefault(row, entries[at]), entries[at], is_doubtful=bool(doubt)):
                rows[at] = row
    new: dict[str, int] = {}
    keys = film_keys(entries, rows)
    return [new.setdefault(key, len(films) + len(new)) if isinstance(key, str) else key for key in keys]


def _closest(films: Films, entry: Entry, match: Match) -> int | None:
    """Of namesakes, the one that is spelt exactly so. An earlier run may have added it, and must not do so again."""
    if match.row is None or match.doubt == ID_AGAINST_TITLE:
        return match.row
    namesakes = (films[row] for row in (match.row, *match.others))
    return next((film.row for film in namesakes if film.title == entry.title and film.year == entry.year), match.row)


def _are_copies(one: Entry, other: Entry, is_doubtful: bool) -> bool:
    by_ids = sameness.links_agree([(one.imdb, other.imdb), (one.tmdb, other.tmdb)])
    return (not is_doubtful or one.title == other.title) if by_ids is None else by_ids


def _of_two_copies(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    facts = {**second, **first}
    if _is_stricter(second.get("certificate", ""), first.get("certificate", "")):
        facts["certificate"] = second["certificate"]
    return facts


def _is_stricter(certificate: str, than: str) -> bool:
    if certificate == than:
        return False
    ages = np.nan_to_num([certificate_age(certificate), certificate_age(than)], nan=-1)
    return bool(ages[0] > ages[1])


def _with_facts(films: Films, facts: Mapping[int, Mapping[str, Any]]) -> Films:
    changes = defaultdict[str, dict[int, Any]](dict)
    for row, own in facts.items():
        film = films[row]
        guessed = film.values("guide_fields")
        for field, fact in own.items():
            if field in guessed or _improves(film, field, fact):
                changes[field][row] = fact
        still_guessed = [field for field in guessed if field not in own]
        if still_guessed != guessed:
            changes["guide_fields"][row] = "|".join(still_guessed)
            changes["model_written"][row] = 1 if still_guessed else np.nan
    for field, column in changes.items():
        films = films.having(field, column)
    return films


def _improves(film: Film, field: str, fact: Any) -> bool:
    """An owned film's fact fills a gap. A stricter certificate and a poster on disk also replace what is there."""
    known = film.number(field) if field in NUMBERS else film.text(field)
    if not known:
        return True
    if field == "certificate":
        return _is_stricter(fact, str(known))
    return field == "poster" and fact != known and not fact.startswith(("https://", "http://"))


def _with_new(films: Films, new: Sequence[Mapping[str, Any]]) -> Films:
    if not new:
        return films
    naming = ("title", "year", "imdb", "tmdb")
    fields = dict.fromkeys([*naming, *(field for facts in new for field in facts)])
    columns = {field: [facts.get(field) for facts in new] for field in fields}
    padded = {field: [None] * len(films) + columns[field] for field in naming}
    ids = all_ids(films.text("id") + [""] * len(new), padded)[len(films) :]
    columns["title"] = [title or id for title, id in zip(columns["title"], ids, strict=True)]
    return with_films(films, Films.of({"id": ids, **columns}), len(films) + np.arange(len(new)))
