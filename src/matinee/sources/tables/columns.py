"""The role of each column of a table, from its heading and its cells. Catalogues, logs and histories all ask here."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from matinee.data import opinions
from matinee.data.errors import MatineeError
from matinee.data.reading import IGNORE, ReadOptions
from matinee.data.suitability import suits_of
from matinee.sources.tables import dates, headings
from matinee.sources.tables.headings import FILM_KEYS, HEADINGS, OF_A_PERSON
from matinee.sources.tables.layout import plain
from matinee.sources.tables.scales import RatingColumn, is_rating, mark_of
from matinee.sources.tables.table import Table
from matinee.sources.tables.values import is_blank

Fields = dict[str, list[str]]  # a field, and the columns that hold it
HONORIFICS = frozenset(("mr", "mrs", "ms", "miss", "dr", "mx", "prof"))
DESCRIPTIONS = ("genres", "overview", "director", "cast")


@dataclass
class Roles:
    table: Table
    reading: ReadOptions
    fields: Fields = field(default_factory=dict)
    given: set[str] = field(default_factory=set)  # the fields that the user, or a known format, named
    ignored: set[str] = field(default_factory=set)  # columns
    sample: Mapping[str, list[str]] | None = None  # for a piece of a table, the first rows of the whole

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def has_any(self, names: Iterable[str]) -> bool:
        return not self.fields.keys().isdisjoint(names)

    def column(self, name: str) -> str:
        """The field's first column; empty if it has none."""
        return self.fields[name][0] if name in self.fields else ""

    def heading(self, name: str) -> str:
        return self.table.heading(self.column(name))

    def filled(self, column: str) -> list[str]:
        """The column's cells in the first rows, but for the blank ones."""
        return [cell for cell in (self.sample or self.table.sample)[column] if not is_blank(cell)]

    @property
    def key(self) -> str:
        """The field that names the film; empty if none does."""
        return next((key for key in FILM_KEYS if key in self.fields), "")

    @property
    def unused(self) -> list[str]:
        taken = self.ignored.union(*self.fields.values())
        return [column for column in self.table.columns if column not in taken]

    def rating_column(self, **known: object) -> RatingColumn:
        """`known` is what a service is known to write."""
        stated = headings.RATING_WITH_TOP.fullmatch(self.column("rating"))
        if stated:
            known["top"] = int(stated[1])
        return RatingColumn(self.table.path, self.heading("rating"), self.reading, **known)  # type: ignore[arg-type]

    def described(self, scale: object = None, kept: Iterable[str] = ()) -> str:
        """The report's line on how the table was read."""
        roles = []
        for name, columns in self.fields.items():
            written = " + ".join(map(self.table.heading, columns))
            role = written if plain(written) == plain(name) else f"{written} as {name}"
            roles.append(f"{role} ({scale})" if name == "rating" and scale else role)
        line = f"{self.table.path}: columns {', '.join(roles)}."
        if kept := list(kept):
            line += f" Kept for --where and --show, but not searched: {', '.join(map(self.table.heading, kept))}."
        left = [column for column in self.unused if column not in kept and not column.startswith("_")]
        if left:
            line += f" Unused: {', '.join(map(self.table.heading, left))}."
        return line


def named_fields(reading: ReadOptions, tables: Sequence[Table], must_exist: bool = True) -> Fields:
    """The user's own choices, checked. Commas part the names that a field has in different tables."""
    present = {column: table.heading(column) for table in tables for column in table.columns}
    known = {plain(name): name for name in (*HEADINGS, IGNORE)}
    fields: Fields = {}
    for word, names in reading.columns.items():
        name = known.get(plain(word)) or field_headed(plain(word))
        if not name:
            raise MatineeError(f"There is no field {word!r}. Choose from {', '.join(known.values())}.")
        written = [names] if plain(names) in present else names.split(",")
        columns = [each if each in present else plain(each) for each in written]
        if must_exist and not present.keys() >= set(columns):
            raise MatineeError(f"There is no column {names!r}. The columns are: {', '.join(present.values())[:500]}.")
        fields.setdefault(name, []).extend(columns)
    return fields


def field_headed(column: str) -> str | None:
    return next((name for name, usual in HEADINGS.items() if column in usual), None)


def roles_of(
    table: Table, reading: ReadOptions, known: Mapping[str, Sequence[str]] | None = None, is_history: bool = False
) -> Roles:
    """`known` gives the fields of a known format, which the user's own choices outrank."""
    roles = Roles(table, reading)
    for choices in (named_fields(reading, [table], must_exist=False), known or {}):
        for name, columns in choices.items():
            free = [column for column in columns if column in roles.unused]
            if name == IGNORE:
                roles.ignored.update(free)
            elif free and name not in roles:
                roles.fields[name] = free
    roles.given = set(roles.fields)
    _assign(roles, "user")
    is_personal = is_history or "user" in roles
    if is_personal:
        _assign_personal(roles)
    else:
        _assign(roles, "rating")
        _assign(roles, "review")
    _assign_film(roles, is_personal)
    _settle_rating(roles, is_personal)
    _settle_id(roles, is_history)
    roles.fields = dict(sorted(roles.fields.items(), key=lambda each: table.columns.index(each[1][0])))
    return roles


def is_catalogue(roles: Roles) -> bool:
    """Whether a row is a film, and not someone's rating or review of one."""
    return "user" not in roles and (roles.has_any(DESCRIPTIONS) or "review" not in roles)


def _assign(roles: Roles, name: str, usual: Sequence[str] | None = None) -> None:
    """Give the field the first free column that has one of its headings, and cells to match."""
    if name in roles:
        return
    free = roles.unused
    fitting = (column for column in usual or HEADINGS[name] if column in free and _fits(roles, name, column))
    first = next(fitting, None)
    parts = [column for column in free if re.fullmatch(headings.JOINED.get(name, ""), column) and column != first]
    if first or parts:
        roles.fields[name] = [*parts, first] if first else parts


def _assign_personal(roles: Roles) -> None:
    _assign(roles, "rating", [*HEADINGS["rating"], *filter(headings.RATING_WITH_TOP.fullmatch, roles.unused)])
    for name in OF_A_PERSON:
        _assign(roles, name)
    # Cells such as "plan to watch" or "thumbs up" speak for themselves, under any heading.
    unknown = [column for column in roles.unused if field_headed(column) in (None, "watchlist", "seen", "liked")]
    if telling := [column for column in unknown if _holds_only_events(roles.filled(column))]:
        _assign(roles, "event", telling)
    if "account" in roles and "account" not in roles.given:
        is_profile = roles.column("user") in headings.PROFILES.split()
        if not (is_profile and spans_accounts(roles, roles.column("account"))):
            del roles.fields["account"]


def _assign_film(roles: Roles, is_personal: bool) -> None:
    others = headings.NOT_THE_FILMS.split() if is_personal else []
    for name, usual in HEADINGS.items():
        if name in OF_A_PERSON or (name == "episode" and not is_personal):
            continue
        usual = [heading for heading in usual if heading not in others]
        if name == "id":
            usual = _id_headings(roles, is_personal)
        if name == "title" and "user" in roles and roles.column("id") not in ("", "id"):
            usual.remove("name")  # the person's, as likely as not
        if usual:
            _assign(roles, name, usual)
    if is_personal and "title" not in roles:
        _assign(roles, "title", [column for column in roles.unused if column.endswith("title")] or ["title"])


def _id_headings(roles: Roles, is_personal: bool) -> list[str]:
    """A column headed `movie` or `film` holds ids if they are numbers, or if the titles are elsewhere."""
    usual = list(HEADINGS["id"])
    free = roles.unused
    is_typed = is_personal and "user" not in roles  # in a person's own list, 1917 is a title
    for name in ("movie", "film"):
        if name in free and ("title" in free or (_numeric(roles.filled(name)) and not is_typed)):
            usual.append(name)
    if is_personal:  # a bare `id` numbers the rows of a log, if anything else names the film
        usual.sort(key="id".__eq__)
    return usual


def _settle_rating(roles: Roles, is_personal: bool) -> None:
    """Tell a person's rating from the public's, and either from a certificate such as PG-13."""
    if "rating" in roles.unused and not is_personal and not _numeric(roles.filled("rating")):
        roles.fields.setdefault("certificate", ["rating"])
    if roles.column("rating") not in headings.OWN_RATING.split() or "rating" in roles.given:
        return
    _assign(roles, "average", ["rating", "score"])
    if not is_personal and "average" in roles:
        del roles.fields["rating"]  # a catalogue holds what the public thinks


def _settle_id(roles: Roles, is_history: bool) -> None:
    """In a log or a table of reviews, a bare `id` numbers the rows if anything else names the film."""
    is_bare = roles.column("id") == "id" and "id" not in roles.given
    if is_bare and not is_history and not is_catalogue(roles) and roles.has_any(FILM_KEYS[1:]):
        del roles.fields["id"]


def spans_accounts(roles: Roles, accounts: str) -> bool:
    """Whether one id occurs under several accounts, as when people are numbered or named afresh in each."""
    sample = roles.table.sample
    pairs = {pair for pair in zip(sample[accounts], sample[roles.column("user")], strict=True) if all(pair)}
    return len(pairs) > len({person for _, person in pairs})


def _fits(roles: Roles, name: str, column: str) -> bool:
    """Whether the cells bear out the heading. Many headings can mean two things."""
    cells = roles.filled(column)
    if name == "event":
        return _are_events(column, cells)
    if name == "rating":
        # A log's ratings that cannot be read must stop the reading, and so they keep their role.
        return mostly(cells, is_rating) or ("user" in roles and column != "stars" and "score" not in roles.unused)
    if name == "title":
        is_number = column in ("movie", "film") and _numeric(cells) and "user" in roles
        return not is_number and not mostly(cells, lambda cell: plain(cell) in HONORIFICS, if_empty=False)
    if name in ("cast", "review"):
        return not _numeric(cells) or (not cells and column != "stars")
    if name in ("liked", "favourite", "disliked"):
        share = 1 if column == "likes" else 0.5  # that heading may count other people's likes, mostly 0 and 1
        return mostly(cells, lambda cell: cell == "-1" or opinions.verdict_stars(cell), share)
    if name in ("seen", "watchlist"):
        return mostly(cells, lambda cell: opinions.truth(cell) is not None, if_empty=False)
    if name == "suits":
        return mostly(cells, suits_of, if_empty=False)
    if name == "progress":
        return mostly(cells, lambda cell: 0 <= mark_of(cell).score < opinions.MOST_PERCENT, if_empty=False)
    if name == "clock":
        return roles.has_any(headings.TIMES) and mostly(cells, dates.CLOCK.fullmatch, if_empty=False)
    if name in headings.TIMES and column in ("time", "rated", "watched", "seen"):
        return mostly(cells, lambda cell: dates.second(cell) > dates.EARLIEST_TIME)
    return True


def _are_events(column: str, cells: Sequence[str]) -> bool:
    """A column of statuses that are not known keeps its role, so that they are asked about."""
    if headings.ALWAYS_EVENTS.fullmatch(column):
        return True
    if column in ("status", "list", "shelf") and any(map(opinions.event_of, set(cells))):
        return True
    return (column == "status" and len(set(cells)) > 1) or mostly(cells, opinions.event_of, if_empty=False)


def mostly(cells: Sequence[str], holds: Callable[[str], object], share: float = 0.5, if_empty: bool = True) -> bool:
    verdicts = {cell: bool(holds(cell)) for cell in set(cells)}
    return sum(map(verdicts.__getitem__, cells)) >= share * len(cells) if cells else if_empty


def _numeric(cells: Sequence[str]) -> bool:
    return mostly(cells, lambda cell: not math.isnan(mark_of(cell).score))


def _holds_only_events(cells: Sequence[str]) -> bool:
    events = set(map(opinions.event_of, set(cells)))
    return None not in events and len(events) > 1
