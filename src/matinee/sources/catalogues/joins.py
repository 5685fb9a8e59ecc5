"""Which rows of different tables are one film."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from matinee.data import sameness, titles
from matinee.data.errors import MatineeError
from matinee.sources.catalogues.parts import Part, split_titles
from matinee.sources.tables.table import located

LINKS = ("imdb", "tmdb")
NOWHERE = -1  # the row of what has joined no film
ANY_YEAR = -1
SAME_LIST = 0.95  # the share of each of two lists that is in the other
KNOWN_IDS = 0.8  # small numbers are ids in every namespace, so a public one must know this share of a table's
TITLES_COMPARED = 200  # to tell whether two tables' ids mean the same films
NAMESAKES_COMPARED = 20  # for one film, so that a catalogue full of "Episode 1" joins in linear time
Names = list[str]  # a film's title, then its other titles


def names_of(part: Part) -> list[Names]:
    pairs = zip(part["title"], part["aka"], strict=True)
    return [list(filter(None, [title, *(aka or "").split("|")])) if title else [] for title, aka in pairs]


def id_fields(part: Part) -> Iterator[tuple[str, str]]:
    """Each field that may hold an id, and its namespace."""
    yield "id", part.space
    for link in LINKS:
        yield link, link


def _turn(part: Part) -> tuple[bool, bool, int]:
    """Titles under the user's own ids go first, then their links, so that everything else has something to join."""
    has_own_ids = "id" in part.columns and part.space not in LINKS
    has_titles = any(part["title"])
    if has_own_ids and has_titles:
        rank = 0
    elif has_own_ids and any(link in part.columns for link in LINKS):
        rank = 1
    else:
        rank = 2 if has_titles else 3
    return part.aside, part.rated and rank > 1, rank


class Joiner:
    """Gives each film of each part a row."""

    def __init__(self, report: list[str]) -> None:
        self.report = report
        self.names: list[Names] = []
        self.years: list[int | None] = []
        self.rows: dict[str, dict[str, int]] = defaultdict(dict)  # by namespace, then id
        self.ids: dict[str, dict[int, str]] = defaultdict(dict)  # the other way round
        self.wrong_links: list[tuple[str, int, str]] = []  # each a field, a row, and an id that is another film's
        self.other_titles: set[str] = set()  # the keys of what catalogues have skipped as no films
        self.added: list[Part] = []
        self.key = cache(titles.key)

    def add_all(self, parts: Sequence[Part]) -> None:
        self.other_titles.update(*(part.other_titles for part in parts))
        for part in sorted(filter(len, parts), key=_turn):
            self.add(part)

    def add(self, part: Part) -> None:
        if part.rated and not part.space:
            self.settle_key(part)
        names = names_of(part)
        if "id" in part.columns and not part.space:
            part.space = self.space_by_titles(part, names) if any(names) else self.space_by_ids(part)
        before = len(self.names)
        refused = self.join_by_ids(part, names)
        doubtful = TitleJoin(self, part, names).run() if before and any(names) else []
        others = self.not_films(part, names) if part.rated else []
        self.record(part, names, left_out={*doubtful, *others})
        self.disown(part, refused)
        path = part.table.path
        if before and any(names) and not part.aside:
            joins = sum(0 <= row < before for row in part.rows)
            self.report.append(f"{path}: merged {joins:,} films, added {len(self.names) - before:,}.")
        troubles = {
            "refused {} joins whose titles disagree": [at for at in refused if part.rows[at] >= before],
            "left out {} that could mean several films, for lack of a year or an id": doubtful,
            "left out {} that a catalogue lists as television or other media": others,
        }
        for trouble, places in troubles.items():
            if places:
                where = located([names[at][0] if names[at] else part["id"][at] for at in places], "film")
                self.report.append(f"{path}: {trouble.format(f'{len(places):,}')} ({where}).")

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
            sample = shared[:: len(shared) // TITLES_COMPARED + 1]
            if 2 * sum(sameness.same_title(*pair) for pair in sample) > len(sample):
                return space
            has_twin = any(other.space == space and other.table.columns == part.table.columns for other in self.added)
            if has_twin and not shared:
                return space  # one catalogue in several files
            if shared:
                self.report.append(f"{part.table.path}: its ids mean other films, so it joins by title and year.")
        return f"own {len(self.added)}"

    def space_by_ids(self, part: Part) -> str:
        """With no titles to check, the namespace of the table's own folder, or else the one that knows most ids."""
        ids = set(part["id"])
        near = {other.space for other in self.added if other.table.folder == part.table.folder}
        share = {space: len(ids & self.rows[space].keys()) / len(ids) for space in (*self.own_spaces(), *LINKS)}

        def may_be(space: str) -> bool:
            return share[space] >= KNOWN_IDS or space.startswith("own") or (space in near and space not in LINKS)

        if spaces := list(filter(may_be, share)):
            return max(spaces, key=lambda space: (space in near, share[space]))
        if not self.added or any(link in part.columns for link in LINKS):
            return f"own {len(self.added)}"
        raise MatineeError(
            f"{part.table.path} has no titles, and its ids are not those of {self.added[0].table.path}. Add the "
            "movies.csv or links.csv that came with it; or, if they are TMDB's ids, say --column tmdb=NAME."
        )

    def join_by_ids(self, part: Part, names: list[Names]) -> dict[int, tuple[str, int]]:
        """Through the part's own ids, then through links. Gives, by place, the namespace and row that were refused."""
        part.rows = [NOWHERE] * len(part)
        years = part["year"]
        refused = {}
        taken: set[int] = set()
        for field, space in id_fields(part):
            rows = self.rows[space]
            owned = {} if field == "id" else self.ids[part.space]  # two ids of one source are never one film
            for at, id in enumerate(part[field] if rows else ()):
                row = rows.get(id)
                if row is None or part.rows[at] != NOWHERE or row in taken or row in owned:
                    continue
                # An IMDb id is seldom wrong, and a film may have two English titles that share no word.
                is_vouched_for = space == "imdb" and sameness.years_agree(self.years[row], years[at])
                if part.rated or is_vouched_for or sameness.titles_agree(self.names[row], names[at]):
                    part.rows[at] = row
                    taken.add(row)
                else:
                    refused[at] = space, row
        return {at: refusal for at, refusal in refused.items() if part.rows[at] == NOWHERE}

    def disown(self, part: Part, refused: dict[int, tuple[str, int]]) -> None:
        """A link that two films claim is the film's that its site itself lists under it, or else the earlier one's."""
        for at, (space, earlier) in refused.items():
            if space not in LINKS or part.rows[at] == NOWHERE:
                continue
            id = part[space][at]
            is_authority = part.space == space
            right = part.rows[at] if is_authority else earlier
            wrong = earlier if is_authority else part.rows[at]
            self.rows[space][id] = right
            self.ids[space].pop(wrong, None)
            self.wrong_links.append((space, wrong, id))

    def not_films(self, part: Part, names: list[Names]) -> list[int]:
        """The places of what a table of ratings names and a catalogue has skipped."""
        other_ids = set[str]().union(*(other.other_ids for other in self.added if other.space == part.space))
        return [
            at
            for at, (row, id) in enumerate(zip(part.rows, part["id"], strict=True))
            if row == NOWHERE
            if (id and id in other_ids) or (names[at] and self.key(names[at][0]) in self.other_titles)
        ]

    def record(self, part: Part, names: list[Names], left_out: set[int]) -> None:
        """Give new rows to the films that joined none, and remember everyone's names, years and ids."""
        # People spell one title in many ways, but each id is a film of its own.
        goes_by_spelling = part.rated and not part.space
        new: dict[Any, int] = {}
        for at, year in enumerate(part["year"]):
            if at in left_out:
                continue
            if part.rows[at] == NOWHERE:
                film = (sameness.spelling(names[at][0]), year) if goes_by_spelling and names[at] else at
                part.rows[at] = new.setdefault(film, len(self.names))
            row = part.rows[at]
            if row == len(self.names):
                self.names.append([])
                self.years.append(None)
            self.years[row] = self.years[row] or year
            self.names[row] += [name for name in names[at] if name not in self.names[row]]
        for field, space in id_fields(part):
            for id, row in zip(part[field], part.rows, strict=True):
                if not id or row == NOWHERE:
                    continue
                first_row = self.rows[space].setdefault(id, row)
                if first_row == row or space in LINKS:
                    self.ids[space].setdefault(row, id)
        self.added.append(part)


class TitleJoin:
    """Joins the films of a part that no id has joined.

    The same year goes first, then a year apart, then a lone film of that title where a year is missing. Last, in two
    lists of nearly all the same films, namesakes that are left over are one film and no remake.
    """

    def __init__(self, joiner: Joiner, part: Part, names: list[Names]) -> None:
        self.joiner = joiner
        self.part = part
        self.names = names
        self.years = part["year"]
        self.links = {link: part[link] for link in LINKS}
        self.waiting = {at: joiner.key(names[at][0]) for at, row in enumerate(part.rows) if row < 0 and names[at]}
        self.taken = set(part.rows) | joiner.ids[part.space].keys()
        self.namesakes = defaultdict[tuple[str, int | None], deque[int]](deque)  # by key and year
        wanted = set(self.waiting.values())
        for row, known in enumerate(joiner.names if wanted else ()):
            for key in wanted.intersection(map(joiner.key, known)):
                self.namesakes[key, joiner.years[row]].append(row)
                self.namesakes[key, ANY_YEAR].append(row)

    def run(self) -> list[int]:
        """Gives the places of rated titles that could mean several films. Nobody can say which was rated."""
        part = self.part
        doubtful = []
        for gap in (0, 1, None, ANY_YEAR):
            if gap == ANY_YEAR and not self._is_same_list():
                break
            for at in list(self.waiting):
                rows = self._candidates(at, gap)
                if len(rows) > 1 and part.rated:
                    doubtful.append(at)
                    del self.waiting[at]
                elif len(rows) == 1 or (rows and gap == 0):
                    part.rows[at] = rows[0]
                    del self.waiting[at]
                    if part.space or not part.rated:
                        self.taken.add(rows[0])
        return doubtful

    def _candidates(self, at: int, gap: int | None) -> list[int]:
        """The films that this may be: of several, those that are spelt just as it is."""
        rows = []
        for year in _years_apart(self.years[at], gap):
            namesakes = self.namesakes.get((self.waiting[at], year), deque())
            while namesakes and namesakes[0] in self.taken:
                namesakes.popleft()
            rows += [row for row in islice(namesakes, NAMESAKES_COMPARED) if self._may_be(at, row)]
        if len(rows) < 2:
            return rows
        spelling = sameness.spelling(self.names[at][0])
        alike = [row for row in rows if sameness.spelling(self.joiner.names[row][0]) == spelling]
        return rows if self.part.rated and not alike else alike

    def _may_be(self, at: int, row: int) -> bool:
        links = ((ids[at], self.joiner.ids[link].get(row)) for link, ids in self.links.items())
        return row not in self.taken and not any(ours and theirs and ours != theirs for ours, theirs in links)

    def _is_same_list(self) -> bool:
        joins = len(set(self.part.rows) - {NOWHERE})
        return joins >= SAME_LIST * max(len(self.part), len(self.joiner.names))


def _years_apart(year: int | None, gap: int | None) -> list[int | None]:
    """The years that lie this far from a film's. A gap of None is one to or from an unknown year."""
    if gap == ANY_YEAR:
        return [ANY_YEAR]
    if gap is None:
        return [None] if year else [ANY_YEAR]
    return [*sorted({year - gap, year + gap})] if year else []
