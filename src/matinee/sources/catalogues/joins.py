"""Which rows of different tables are one film."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from matinee.data import titles
from matinee.data.errors import MatineeError
from matinee.sources.catalogues.parts import Part, split_titles
from matinee.sources.tables.reader import located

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


def id_fields(part: Part) -> Iterator[tuple[str, str]]:
    """Each field that may hold an id, and its namespace."""
    yield "id", part.space
    for link in LINKS:
        yield link, link


class Joiner:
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
        for field, space in id_fields(part):
            rows = self.rows[space]
            owned = {} if field == "id" else self.ids[part.space]  # two ids of one source are never one film
            for at, id in enumerate(part[field] if rows else ()):
                row = rows.get(id)
                if row is None or part.rows[at] >= 0 or row in taken or row in owned:
                    continue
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

        def may_be(at: int, row: int, gap: int | None) -> bool:
            apart = abs(years[at] - self.years[row]) if years[at] and self.years[row] else None
            other_links = (ids[at] and self.ids[link].get(row, ids[at]) != ids[at] for link, ids in links.items())
            return row not in taken and gap in (ANY, apart) and not any(other_links)

        for gap in (0, 1, None, ANY):
            if gap == ANY and not self.is_same_list(part):
                break
            for at, key in list(waiting.items()):
                rows = [row for row in by_title.get(key, ()) if may_be(at, row, gap)]
                if len(rows) > 1:
                    rows = [row for row in rows if spelling(self.names[row]) == spelling(names[at])]
                if len(rows) == 1 or (rows and gap == 0):
                    part.rows[at] = rows[0]
                    del waiting[at]
                    if part.space or not part.rated:
                        taken.add(rows[0])

    def is_same_list(self, part: Part) -> bool:
        joins = len(set(part.rows) - {-1})
        return not part.model_written and joins >= SAME_LIST * max(len(part), len(self.names))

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
        for field, space in id_fields(part):
            rows_by_id, ids = self.rows[space], self.ids[space]
            for id, row in zip(part[field], part.rows, strict=True):
                if id and (rows_by_id.setdefault(id, row) == row or space in LINKS):
                    ids.setdefault(row, id)
        self.added.append(part)
