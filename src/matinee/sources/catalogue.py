"""Any sources to one `Dataset`."""

import hashlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from matinee.data.arrays import Array
from matinee.data.dataset import Dataset, Population, person_id
from matinee.data.errors import MatineeError
from matinee.data.progress import report as progress
from matinee.data.ratings import Ratings
from matinee.sources.catalogues import events, imdb, media, parts, reviews
from matinee.sources.catalogues.formats import PLAIN, Format, format_of
from matinee.sources.catalogues.merge import merged
from matinee.sources.catalogues.parts import KEYS, Part
from matinee.sources.tables.columns import Fields, chosen, fields_of, is_catalogue, own_columns
from matinee.sources.tables.files import File
from matinee.sources.tables.reader import Table, opened

STARTER = Path(__file__).parents[1] / "starter"
Load = Callable[[Table, Fields, list[str]], events.Events]
Join = Callable[[Sequence[events.Events], Sequence[Array], list[str]], Ratings]


def read(
    sources: Sequence[Any],
    columns: Mapping[str, str] | None = None,
    load: Load = events.load,
    join: Join = events.ratings_of,
) -> Dataset:
    """Sources are paths, data frames, `starter` or the names of downloads. `columns` maps fields to headings.

    Another engine takes over the tables of ratings by giving its own `load` and `join`.
    """
    if not len(sources):
        raise MatineeError("Name a source: a file, folder or zip, or a download such as ml-32m.")
    sources = once_each(sources)
    movielens = [at for at, source in enumerate(sources) if is_name(source) and source != "imdb"]
    report: list[str] = []
    files: list[File] = []
    with opened([*map(resolved, sources)], report, files) as tables:
        given = [table for table in tables if table.source < len(sources)]
        found, rated, reviewed = sort_out(given, chosen(columns or {}, given), report, load)
        if files and not found:
            raise MatineeError("Subtitles, posters and trailers need a table of the films they are of. Name one too.")
        progress("Merging")
        films, place = merged(found, report)
        films = media.attached(films, files, report)
    populations = keep_people_apart(sources, found, rated, reviewed, movielens)
    ratings = join(rated, [place[table.part.rows] for table in rated], report)
    names = [name_of(source) for source in sources]
    said = reviews.gathered(reviewed, place)
    return Dataset(films.having("reviews", reviews.descriptions(said)), ratings, names, report, said, populations)


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def once_each(sources: Sequence[Any]) -> list[Any]:
    return list({Path(source).absolute() if is_path(source) else id(source): source for source in sources}.values())


def name_of(source: Any) -> str:
    return Path(source).absolute().name if is_path(source) else "data frame"


def is_name(source: Any) -> bool:
    """A file or folder wins over a download of the same name."""
    if not isinstance(source, str):
        return False
    return source == "starter" or (bool(re.fullmatch(r"imdb|ml-[\w-]+", source)) and not Path(source).exists())


def resolved(source: Any) -> Any:
    if not is_name(source):
        return source
    if source == "starter":
        return STARTER / "movielens"
    from matinee.sources.services import downloads

    if source not in downloads.NAMES:
        raise MatineeError(f"There is no file or download {source!r}. The downloads are {', '.join(downloads.NAMES)}.")
    return downloads.fetch(source)


def keep_people_apart(
    sources: Sequence[Any],
    found: Sequence[Part],
    rated: Sequence[events.Events],
    reviewed: Sequence[reviews.Reviewed],
    public: Sequence[int],
) -> list[Population]:
    """Tables are of one population if they number their films alike. A public data set is always its own."""

    def data_set(part: Part) -> tuple[str, int | None]:
        return part.space, part.table.source if part.table.source in public else None

    def place(table: Table) -> str:
        source = sources[table.source]
        where = source if is_name(source) else Path(source).resolve()
        return hashlib.sha256(repr((str(where), table.path)).encode()).hexdigest()[:16]

    data_sets = list(dict.fromkeys(data_set(table.part) for table in rated))
    for table in rated:
        number = data_sets.index(data_set(table.part)) + 1
        table.people = [person_id(number, name) for name in table.people]
        for people in (each.reviews.people for each in reviewed if each.part.table is table.part.table):
            people[:] = [name and person_id(number, name) for name in people]
    given = [part for part in [*(table.part for table in rated), *found] if part.table.source < len(sources)]
    populations = []
    for key in data_sets:
        tables = [part.table for part in given if data_set(part) == key]
        places = [place(table) for table in tables if is_path(sources[table.source])]
        populations.append(Population(name_of(sources[tables[0].source]), list(dict.fromkeys(places))))
    return populations


def is_spare(table: Table, tables: Sequence[Table]) -> bool:
    """The Movies Dataset's ratings_small.csv numbers its people afresh, so it cannot join ratings.csv."""
    whole = table.path.replace("_small.", ".")
    return whole != table.path and any(other.path == whole and other.source == table.source for other in tables)


def recognised(table: Table, choices: Fields) -> tuple[Fields, Format]:
    format = format_of(table)
    rows = table.query(f"FROM {table.view} LIMIT 100")
    sample = {
        name: [cell for row in rows if (cell := (row[at] or "").strip())] for at, name in enumerate(table.columns)
    }
    fields = fields_of(table, choices, sample) | dict(format.fields)
    if format is PLAIN and "user" not in fields:
        fields = own_columns(table, fields, sample) | fields
    return fields, format


def kind_of(fields: Fields, format: Format) -> str | None:
    if format.unused or fields.keys().isdisjoint(KEYS):
        return None
    if fields.get("tags") == ["tag"] and fields.keys().isdisjoint(("title", "rating")):
        return "tags"
    return "ratings" if "user" in fields else "films" if is_catalogue(fields) else "reviews"


def sort_out(
    tables: Sequence[Table], choices: Fields, report: list[str], load: Load
) -> tuple[list[Part], list[events.Events], list[reviews.Reviewed]]:
    found: list[Part] = []
    rated: list[events.Events] = []
    reviewed: list[reviews.Reviewed] = []
    for table in (table for table in tables if not imdb.role(table)):
        progress(f"Reading {table.path}")
        fields, format = recognised(table, choices)
        kind = "a sample of another table" if is_spare(table, tables) else kind_of(fields, format)
        if kind in ("ratings", "films", "reviews") and "review" in fields:
            reviewed.append(reviews.load(table, fields, report))
            found.append(reviewed[-1].part)
        if kind == "ratings":
            rated.append(load(table, fields, report))
            found.append(rated[-1].part)
        elif kind == "films":
            found.append(parts.films(table, fields, format, report))
        elif kind == "tags":
            found.append(parts.tags(table, fields, report))
        elif kind == "reviews":
            continue
        elif kind or format.unused or (table.file and not table.file.chosen):
            report.append(f"{table.path}: skipped, as it holds {kind or 'no films or ratings'}.")
        else:
            raise MatineeError(
                f"{table.path} has no column of titles or film ids, only: {', '.join(table.header)[:200]}. "
                "Expected a table of films or ratings with a header; name its columns as in --column title=NAME."
            )
    for files in imdb.sets(tables):
        found.append(imdb.films(files, {id for part in found for id in part["imdb"] if id}, report))
    return sorted(found, key=lambda part: part.table.source), rated, reviewed
