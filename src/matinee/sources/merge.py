"""Which rows of different tables are one film, and the catalogue that they make together."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any
from unicodedata import normalize

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.films import NUMBERS, Films
from matinee.sources.parts import Part, joined, split_titles
from matinee.sources.tables import located

LINKS = ("imdb", "tmdb")
ANY = -1  # years between two films
SAME_LIST = 0.95  # the share of each of two lists that is in the other
SMALL_WORDS = {"the", "a", "an", "of", "and", "in", "to", "on", "for", "part", "la", "le", "de"}
Names = list[str]  # a film's title, then its other titles


def names_of(part: Part) -> list[Names]:
    pairs = zip(part["title"], part["aka"], strict=True)
    return [[title, *aka.split("|")] if title and aka else [title] if title else [] for title, aka in pairs]


def spelling(names: Names) -> str:
    """Stricter than `titles.key`: The Batman is not Batman."""
    return "".join(titles.words(names[0])) or names[0]


def same(ours: Names, theirs: Names) -> bool:
    return ours[0] == theirs[0] or not set(map(titles.key, ours)).isdisjoint(map(titles.key, theirs))


def agree(ours: Names, theirs: Names) -> bool:
    """Whether two films that share an id may be one. Sources add subtitles, and spell titles their own way."""
    if not ours or not theirs or same(ours, theirs):
        return True
    from rapidfuzz.fuzz import partial_ratio

    def alike(a: str, b: str) -> bool:
        words = [set(titles.words(title)) - SMALL_WORDS for title in (a, b)]
        shared = len(words[0] & words[1])
        return 2 * shared >= max(1, min(map(len, words))) or partial_ratio(titles.key(a), titles.key(b)) >= 85

    return any(alike(a, b) for a in ours for b in theirs)


class Merger:
    """Gives each film of each part a row."""

    def __init__(self, report: list[str]) -> None:
        self.report = report
        self.names: list[Names] = []
        self.years: list[float | None] = []
        self.rows: dict[str, dict[str, int]] = defaultdict(dict)  # by namespace, then id
        self.ids: dict[str, dict[int, str]] = defaultdict(dict)  # the other way round
        self.added: list[Part] = []
        self.key = cache(titles.key)

    def add_all(self, parts: Sequence[Part]) -> None:
        """Titles under the user's own ids go first, then their links, so that everything else has something to join."""

        def turn(part: Part) -> tuple[bool, bool, bool, int]:
            own, titled = "id" in part.columns and part.space not in LINKS, any(part["title"])
            linking = any(link in part.columns for link in LINKS)
            rank = 0 if own and titled else 1 if own and linking else 2 if titled else 3
            return part.aside, part.model_written, part.rated and rank > 1, rank

        for part in sorted(filter(len, parts), key=turn):
            self.add(part)

    def add(self, part: Part) -> None:
        if part.rated and not part.space:
            self.settle_key(part)
        names = names_of(part)
        if "id" in part.columns and not part.space:
            part.space = self.space_by_titles(part, names) if any(names) else self.space_by_ids(part)
        before = len(self.names)
        refused = self.join_by_ids(part, names)
        if before and any(names):
            self.join_by_titles(part, names)
        self.record(part, names)
        if before and any(names) and not part.model_written and not part.aside:
            joins = sum(0 <= row < before for row in part.rows)
            self.report.append(f"{part.table.path}: merged {joins:,} films, added {len(self.names) - before:,}.")
        if refused and not part.model_written:
            where = located(refused, "film")
            self.report.append(f"{part.table.path}: refused {len(refused):,} joins whose titles disagree ({where}).")

    def settle_key(self, part: Part) -> None:
        """A column of ratings headed `movie` or `item` may hold ids or titles. The catalogue shows which."""
        if ("id" in part.columns) == ("title" in part.columns):
            return
        cells = part.columns.get("id") or part.columns["title"]
        worded = [cell for cell in cells if not cell.isdecimal()]
        if 2 * len(worded) <= len(cells):
            return
        known = {self.key(name) for names in self.names for name in names}
        as_titles = sum(self.key(titles.split_year(cell)[0]) in known for cell in worded)
        as_ids = sum(any(cell in rows for rows in self.rows.values()) for cell in worded)
        if as_ids > as_titles and "title" in part.columns:
            part.columns = {"id": cells}
        elif as_titles > as_ids and "id" in part.columns:
            part.columns["title"] = part.columns.pop("id")
            split_titles(part, movielens=False)

    def own_spaces(self) -> list[str]:
        return list(dict.fromkeys(part.space for part in self.added if part.space and part.space not in LINKS))

    def space_by_titles(self, part: Part, names: list[Names]) -> str:
        """An earlier namespace, if its ids mean the same titles."""
        for space in dict.fromkeys([*self.own_spaces(), *(other.space for other in self.added if other.space)]):
            rows = self.rows[space]
            shared = [(self.names[rows[id]], mine) for id, mine in zip(part["id"], names, strict=True) if id in rows]
            shared = [pair for pair in shared if all(pair)]
            sample = shared[:: len(shared) // 200 + 1]
            if 2 * sum(same(*pair) for pair in sample) > len(sample):
                return space
            if not shared and any(o.space == space and o.table.columns == part.table.columns for o in self.added):
                return space  # one catalogue in several files
            if shared and not part.model_written:
                self.report.append(f"{part.table.path}: its ids mean other films, so it joins by title and year.")
        return f"own {len(self.added)}"

    def space_by_ids(self, part: Part) -> str:
        """With no titles to check, the namespace of the table's own folder, or else the one that knows most ids."""
        ids = set(part["id"])
        near = {other.space for other in self.added if other.table.folder == part.table.folder}
        share = {space: len(ids & self.rows[space].keys()) / len(ids) for space in (*self.own_spaces(), *LINKS)}
        # Small numbers are ids in every namespace, so a public one must know nearly all of them.
        fit = [s for s in share if share[s] >= 0.8 or s.startswith("own") or (s in near and s not in LINKS)]
        if fit:
            return max(fit, key=lambda space: (space in near, share[space]))
        if not self.added or any(link in part.columns for link in LINKS):
            return f"own {len(self.added)}"
        raise MatineeError(
            f"{part.table.path} has no titles, and its ids are not those of {self.added[0].table.path}. Add the "
            "movies.csv or links.csv that came with it; or, if they are TMDB's ids, say --column tmdb=NAME."
        )

    def join_by_ids(self, part: Part, names: list[Names]) -> list[str]:
        """Through the part's own ids, then through links. Gives the titles that were refused."""
        part.rows, refused = [-1] * len(part), {}
        taken: set[int] = set()
        for field, space in (("id", part.space), *zip(LINKS, LINKS, strict=True)):
            rows, owned = self.rows[space], self.ids[part.space] if field != "id" else {}
            for at, id in enumerate(part[field] if rows else ()):
                if part.rows[at] < 0 and (row := rows.get(id)) is not None and row not in taken and row not in owned:
                    if part.rated or agree(self.names[row], names[at]):
                        part.rows[at] = row
                        taken.add(row)
                    else:
                        refused[at] = names[at][0]
        return [title for at, title in refused.items() if part.rows[at] < 0]

    def join_by_titles(self, part: Part, names: list[Names]) -> None:
        """The same year first, then a year apart, then a lone film of that title where a year is missing.

        Last, in two lists of nearly all the same films, namesakes that are left over are one film and no remake.
        """
        waiting = {at: titles.key(names[at][0]) for at, row in enumerate(part.rows) if row < 0 and names[at]}
        by_title = defaultdict(list)
        for row, known in enumerate(self.names if waiting else ()):
            for key in set(map(self.key, known)):
                by_title[key].append(row)
        years, links = part["year"], {link: part[link] for link in LINKS}
        taken = set(part.rows) | (set() if part.model_written else self.ids[part.space].keys())
        for gap in (0, 1, None, ANY):
            if gap == ANY and (
                part.model_written or len(set(part.rows) - {-1}) < SAME_LIST * max(len(part), len(self.names))
            ):
                break
            for at, key in list(waiting.items()):
                rows = [
                    row
                    for row in by_title.get(key, ())
                    if row not in taken
                    and gap in (ANY, abs(years[at] - year) if (year := self.years[row]) and years[at] else None)
                    and not any(ids[at] and self.ids[link].get(row, ids[at]) != ids[at] for link, ids in links.items())
                ]
                if len(rows) > 1:
                    rows = [row for row in rows if spelling(self.names[row]) == spelling(names[at])]
                if len(rows) == 1 or (rows and gap == 0):
                    part.rows[at] = rows[0]
                    del waiting[at]
                    if part.space or not part.rated:
                        taken.add(rows[0])

    def record(self, part: Part, names: list[Names]) -> None:
        new: dict[Any, int] = {}
        for at, (row, year) in enumerate(zip(part.rows, part["year"], strict=True)):
            if row < 0:  # people spell one title in many ways, but each id is a film of its own
                film = (spelling(names[at]), year) if part.rated and not part.space and names[at] else at
                row = part.rows[at] = new.setdefault(film, len(self.names))
            if row == len(self.names):
                self.names.append([])
                self.years.append(None)
            self.years[row] = self.years[row] or year
            self.names[row] += [name for name in names[at] if name not in self.names[row]]
        for field, space in (("id", part.space), *zip(LINKS, LINKS, strict=True)):
            rows_by_id, ids = self.rows[space], self.ids[space]
            for id, row in zip(part[field], part.rows, strict=True):
                if id and (rows_by_id.setdefault(id, row) == row or space in LINKS):
                    ids.setdefault(row, id)
        self.added.append(part)


def merged(parts: Sequence[Part], report: list[str]) -> tuple[Films, Array]:
    """The catalogue, and where in it each of the parts' `rows` went."""
    merger = Merger(report)
    merger.add_all(parts)
    parts = sorted(filter(len, parts), key=lambda part: (part.model_written, part.rated))
    listing = [part for part in parts if not part.aside and (part.rated or "title" in part.columns)] or parts
    order = list(dict.fromkeys(row for part in listing for row in part.rows))
    if not order:
        raise MatineeError(" ".join(["Found no films. Expected a table of films or ratings.", *report[:4]]))
    place = np.full(len(merger.names), -1)
    place[order] = range(len(order))
    for part in parts:
        if unknown := np.count_nonzero(place[part.rows] < 0):
            why = "are not in the catalogue" if part.aside else "have no title and no rating"
            report.append(f"{part.table.path}: skipped {unknown:,} films that {why}.")
    columns = filled(parts, len(merger.names))
    columns = {name: [cells[row] for row in order] for name, cells in columns.items()}
    main = max(
        listing, key=lambda part: (not part.model_written, bool(part.space), part.rated and part.space not in LINKS)
    ).space
    own = [merger.ids[main].get(row, "") for row in order]
    names = [merger.names[row] for row in order]
    columns["id"] = all_ids(own, columns)
    if untitled := sum(not known for known in names):
        report.append(
            f"{untitled:,} films have no title, so their ids stand in. Add a table of titles, such as movies.csv."
        )
    columns["title"] = [title or id for title, id in zip(columns["title"], columns["id"], strict=True)]
    columns["aka"] = [
        joined(["", *(name for name in known if name != title)]) if known[1:] else ""
        for known, title in zip(names, columns["title"], strict=True)
    ]
    numeric = any(own) and all(re.fullmatch(r"|0|[1-9][0-9]{0,14}", id) for id in own)
    return Films.of(columns, numeric), place


def filled(parts: Sequence[Part], size: int) -> dict[str, list[Any]]:
    """Earlier parts win a field, and later ones fill its gaps."""
    columns: dict[str, list[Any]] = {name: [None] * size for name in ("title", "year", *LINKS, "model_written")}
    for part in parts:
        for name in [name for name in part.columns if name not in ("id", "aka")]:
            column = columns.setdefault(name, [None] * size)
            for row, cell in zip(part.rows, part[name], strict=True):
                if not column[row] and (cell or name in NUMBERS):
                    column[row] = cell
                    if part.model_written and cell:
                        columns["model_written"][row] = 1
    return columns


def all_ids(own: list[str], columns: dict[str, list[Any]]) -> list[str]:
    """Films without an id of the main namespace get a readable one, which is never a bare number."""
    ids, taken, uses = list(own), set(own), Counter[str]()
    for at in (at for at, id in enumerate(own) if not id):
        title, year, imdb, tmdb = (columns[name][at] for name in ("title", "year", *LINKS))
        unaccented = titles.ACCENTS.sub("", normalize("NFKD", f"{title or ''} {year or ''}".replace("'", "")))
        words = titles.WORD.findall(normalize("NFC", unaccented).lower())
        slug = "-".join(words if words[1:] or (words and not words[0].isdecimal()) else ["film", *words])
        id = base = imdb or (f"tmdb-{tmdb}" if tmdb else slug)
        while id in taken:
            uses[base] += 1
            id = f"{base}-{uses[base] + 1}"
        taken.add(id)
        ids[at] = id
    return ids
