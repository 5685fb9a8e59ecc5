"""What one table says about films."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from matinee.data import titles
from matinee.data.fields import OWN, RESERVED, field_name
from matinee.data.films import NUMBERS
from matinee.sources.catalogues.formats import PLAIN, Format, format_of
from matinee.sources.tables import cells
from matinee.sources.tables.columns import Fields, Roles
from matinee.sources.tables.headings import FILM_KEYS, OUT_OF_TEN
from matinee.sources.tables.scales import top_of
from matinee.sources.tables.sql import quoted
from matinee.sources.tables.table import Table
from matinee.sources.tables.values import is_blank, number, plain_ids

REPETITIVE = ("genres", "languages", "countries", "suits", "year", "runtime", "stars")  # each cell is read once
ABRIDGED = ("year", "countries", "suits")
NOT_KEPT = re.compile(r"index|unnamed.*|.*_\d+|trailer")  # a repeated heading ends in its number
USUAL_MEAN = 0.99  # the quantile of a catalogue's mean ratings that shows their scale, whatever slips lie above


@dataclass(eq=False)
class Part:
    table: Table
    columns: dict[str, list[Any]]
    space: str = ""  # the namespace of its ids
    rated: bool = False  # its films are those of a table of ratings
    aside: bool = False  # it speaks of films, but adds none unless no other table does
    other_ids: set[str] = field(default_factory=set)  # of its series and whatever else is no film
    other_titles: set[str] = field(default_factory=set)  # likewise, as `titles.key` gives them
    rows: list[int] = field(default_factory=list)  # where each film is in the merged catalogue; -1 if nowhere

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> list[Any]:
        return self.columns.get(name) or [None] * len(self)


def part_of(table: Table, fields: Fields, raw: dict[str, list[str]], format: Format = PLAIN) -> Part:
    """From the cells of the table's columns."""
    columns: dict[str, list[Any]] = {}
    for name, sources in fields.items():
        read = cells.READERS.get(name, cells.kept)
        if name in REPETITIVE:
            read = cache(read)
        lists = [list(map(read, raw[source])) for source in sources]
        is_joined = len(lists) > 1 and name not in (*FILM_KEYS, *NUMBERS)
        columns[name] = [joined(row) for row in zip(*lists, strict=True)] if is_joined else lists[0]
    if "crew" in columns:
        columns["director"] = columns.pop("crew")
    if "stars" in columns:
        columns["stars"] = _out_of_five(columns["stars"], fields["stars"][0])
    if format.mend:
        format.mend(columns)
    part = Part(table, columns, format.space)
    if "title" in columns:
        split_titles(part, movielens=fields.get("id") == ["movieid"] and "crew" not in fields)
    _settle_ids(part)
    return part


def _out_of_five(means: list[float | None], heading: str) -> list[float | None]:
    given = sorted(filter(None, means))
    usual = given[int(USUAL_MEAN * len(given))] if given else 0
    top = 10 if heading in OUT_OF_TEN else top_of(usual) or 0
    return [mean * 5 / top if mean and mean <= top else None for mean in means]


def joined(lists: Iterable[str]) -> str:
    return "|".join(dict.fromkeys(item for cell in lists for item in cell.split("|") if item))


def split_titles(part: Part, movielens: bool) -> None:
    """Brackets hold other titles only in MovieLens's spelling: elsewhere they belong to the title."""
    columns: dict[str, list[Any]] = {"title": [], "year": [], "aka": []}
    for raw, year, aka in zip(part["title"], part["year"], part["aka"], strict=True):
        has_brackets = movielens or titles.split_year(raw)[1]
        title, inner_year, akas = titles.parse(raw) if has_brackets else (titles.natural(raw), None, [])
        columns["title"].append(title)
        columns["year"].append(inner_year or year)
        columns["aka"].append(joined([*akas, aka]) if aka and aka != title else "|".join(akas))
    part.columns |= columns


def _settle_ids(part: Part) -> None:
    """Find the namespace of the part's ids. Without ids of its own, it goes by IMDb's or TMDB's."""
    columns = part.columns
    if "id" in columns:
        columns["id"] = plain_ids(columns["id"])
        if any(columns["id"]) and all(re.fullmatch(r"tt\d{7,9}|", id) for id in columns["id"]):
            part.space = "imdb"
    elif space := next((key for key in ("imdb", "tmdb") if any(part[key])), ""):
        part.space = space
        columns["id"] = columns[space]
    if part.space in ("imdb", "tmdb"):
        columns["id"] = list(map(cells.READERS[part.space], columns["id"]))
        columns[part.space] = columns["id"]


def films(roles: Roles, report: list[str]) -> Part:
    """A table with a row for each film."""
    table = roles.table
    own = _own_fields(roles)
    fields = _film_fields(roles) | _as_written(roles) | own
    names = list(dict.fromkeys(column for columns in fields.values() for column in columns))
    raw = dict(zip(names, table.cells(names), strict=True))
    part = part_of(table, fields, raw, format_of(table))
    kept, dropped = _sift(part, raw, "title" if "title" in fields else "id")
    if len(kept) < len(part):
        part.columns = {name: [column[at] for at in kept] for name, column in part.columns.items()}
    report.append(f"{table.path}: read {len(kept):,} films.")
    report.append(roles.described(kept=[column for [column] in own.values()]))
    report += table.skipped_as_broken()
    for why, places in dropped.items():
        report += table.skipped(places, why)
    for name, noun in {"year": "year", "runtime": "runtime", "votes": "votes", "stars": "rating"}.items():
        if name in fields:
            written = raw[fields[name][0]]
            odd = [at for at, value in zip(kept, part[name], strict=True) if value is None and _is_said(written[at])]
            report += table.skipped(odd, f"unreadable {noun} cells")
    return part


def _film_fields(roles: Roles) -> Fields:
    """The roles as fields of `Films`. With nobody to have given it, a rating is the film's mean."""
    unwanted = {"rating", "average", "review", "time", "plays"}
    if "director" in roles:
        unwanted.add("crew")
    fields = {name: columns for name, columns in roles.fields.items() if name not in unwanted}
    if means := roles.fields.get("rating") or roles.fields.get("average"):
        fields["stars"] = means
    return fields


def _own_fields(roles: Roles) -> Fields:
    """The user's other columns, under names that options can take."""
    fields = {}
    for column in roles.unused:
        name = field_name(roles.table.heading(column))
        if name and not NOT_KEPT.fullmatch(column):
            fields[OWN + name if name in RESERVED else name] = [column]
    return fields


def _as_written(roles: Roles) -> Fields:
    """Columns of which their field keeps only a part, such as the year of `release_date`, under their own names."""
    columns = [roles.column(name) for name in ABRIDGED if name in roles]
    named = {field_name(roles.table.heading(column)): [column] for column in columns}
    return {name: column for name, column in named.items() if name and name not in RESERVED and "year" not in name}


def _sift(part: Part, raw: dict[str, list[str]], key: str) -> tuple[list[int], dict[str, list[int]]]:
    """The places of the rows that are films, and of the others by what is wrong with them."""
    header = tuple(map(part.table.heading, raw))
    types = part.columns.pop("type", [""] * len(part))
    media = list(map(cache(cells.medium), types))
    kept = []
    dropped = defaultdict(list)
    seen = set()
    rows = zip(zip(*raw.values(), strict=True), part[key], part["id"], media, strict=True)
    for at, (row, name, id, medium) in enumerate(rows):
        if not any(row) or row == header:
            continue
        if not name:
            dropped["without a title" if key == "title" else "without an id"].append(at)
        elif medium:
            dropped[f"of {medium}"].append(at)
            part.other_ids.add(id)
            part.other_titles.add(titles.key(name))
        elif (id or row) in seen:
            dropped["with a repeated id" if id else "repeated"].append(at)
        else:
            seen.add(id or row)
            kept.append(at)
    return kept, dropped


def _is_said(cell: str) -> bool:
    return not is_blank(cell) and number(cell) != 0


def tags(roles: Roles, report: list[str]) -> Part:
    """A table with a row for each time a film was tagged. A film's commonest tag comes first."""
    table = roles.table
    film = quoted(roles.column(roles.key))
    tag = quoted(roles.column("tags"))
    rows = table.query(
        f"""SELECT film, string_agg(tag, '|' ORDER BY uses DESC, tag), sum(uses) FROM (
            SELECT trim({film}) AS film, min(trim({tag})) AS tag, count(*) AS uses FROM {table.view}
            WHERE trim({film}) != '' AND trim({tag}) != '' GROUP BY 1, lower(trim({tag}))
        ) GROUP BY film ORDER BY film"""
    )
    report.append(f"{table.path}: read {sum(row[2] for row in rows):,} tags of {len(rows):,} films.")
    report += table.skipped_as_broken()
    part = part_of(table, {roles.key: ["film"]}, {"film": [row[0] for row in rows]})
    part.columns["tags"] = [row[1] for row in rows]
    return part
