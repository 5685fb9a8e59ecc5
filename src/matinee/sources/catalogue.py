"""Any sources to one `Dataset`."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matinee.data.arrays import Array
from matinee.data.dataset import Dataset, Population, person_id
from matinee.data.errors import MatineeError
from matinee.data.progress import report as progress
from matinee.data.ratings import Ratings
from matinee.data.reading import ReadOptions
from matinee.sources.catalogues import events, imdb, kinds, media, parts, ratings, reviews
from matinee.sources.catalogues.merge import merged
from matinee.sources.catalogues.parts import Part
from matinee.sources.tables.columns import Roles, named_fields
from matinee.sources.tables.files import File
from matinee.sources.tables.reader import opened
from matinee.sources.tables.scales import Scale, Tally
from matinee.sources.tables.table import Table

STARTER = Path(__file__).parents[1] / "starter"


class Engine:
    """What reads the tables of ratings: DuckDB, unless a subclass hands them to another."""

    def tally(self, roles: Roles) -> Tally:
        return events.tally(roles)

    def load(self, roles: Roles, report: list[str], scale: Scale | None) -> events.Events:
        return events.load(roles, report, scale)

    def join(self, tables: Sequence[events.Events], rows: Sequence[Array], report: list[str]) -> Ratings:
        return ratings.ratings_of(tables, rows, report)


@dataclass
class Contents:
    """What the tables hold."""

    parts: list[Part] = field(default_factory=list)  # of every table, what it says of films
    logs: list[events.Events] = field(default_factory=list)
    reviewed: list[reviews.Reviewed] = field(default_factory=list)


def read(
    sources: Sequence[Any], reading: ReadOptions | Mapping[str, str] | None = None, engine: Engine | None = None
) -> Dataset:
    """Sources are paths, data frames, `starter` or the names of downloads. A mapping is the option `columns`."""
    if not len(sources):
        raise MatineeError("Name a source: a file, folder or zip, or a download such as ml-32m.")
    sources = once_each(sources)
    engine = engine or Engine()
    movielens = [at for at, source in enumerate(sources) if is_name(source) and source != "imdb"]
    report: list[str] = []
    files: list[File] = []
    with opened(list(map(resolved, sources)), report, files) as tables:
        contents = contents_of(tables, ReadOptions.of(reading), movielens, engine, report)
        if files and not contents.parts:
            raise MatineeError("Subtitles, posters and trailers need a table of the films they are of. Name one too.")
        progress("Merging")
        films, place = merged(contents.parts, report)
        films = media.attached(films, files, report)
    rows = [place[log.part.rows] for log in contents.logs]
    for log, own_rows in zip(contents.logs, rows, strict=True):
        check_has_ratings(log.part.table, bool((own_rows >= 0).any()), report)
    populations = keep_people_apart(sources, contents, movielens)
    rated = engine.join(contents.logs, rows, report)
    said = reviews.gathered(contents.reviewed, place)
    names = [name_of(source) for source in sources]
    return Dataset(films.having("reviews", reviews.descriptions(said)), rated, names, report, said, populations)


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


def contents_of(
    tables: Sequence[Table], reading: ReadOptions, movielens: Sequence[int], engine: Engine, report: list[str]
) -> Contents:
    """Every table is recognised before any is read, so that a question comes at once."""
    named_fields(reading, tables)
    recognised = []
    for table in tables:
        if imdb.role(table):
            continue
        if kinds.is_spare(table, tables):
            report.append(f"{table.path}: skipped, as it holds a sample of another table.")
            continue
        # The user's answers are about their own files. MovieLens's are known.
        kind, roles = kinds.recognised(table, ReadOptions(scale=5) if table.source in movielens else reading)
        if kind:
            recognised.append((kind, roles))
        else:
            report.append(f"{table.path}: skipped, as it holds no films or ratings.")
    scales = iter(ratings.shared_scales([roles for kind, roles in recognised if kind == "ratings"], engine.tally))
    contents = Contents()
    for kind, roles in recognised:
        progress(f"Reading {roles.table.path}")
        if kind != "tags" and "review" in roles:
            contents.reviewed.append(reviews.load(roles, report))
            contents.parts.append(contents.reviewed[-1].part)
        if kind == "ratings":
            log = engine.load(roles, report, next(scales))
            if "review" in roles and not log.names:  # unsigned reviews are nobody's ratings
                continue
            check_has_ratings(log.part.table, bool(log.names), report)
            contents.logs.append(log)
            contents.parts.append(log.part)
        elif kind == "films":
            contents.parts.append(parts.films(roles, report))
        elif kind == "tags":
            contents.parts.append(parts.tags(roles, report))
    for files in imdb.sets(tables):
        linked = {id for part in contents.parts for id in part["imdb"] if id}
        contents.parts.append(imdb.films(files, linked, report))
    contents.parts.sort(key=lambda part: part.table.source)
    return contents


def check_has_ratings(table: Table, has_any: bool, report: list[str]) -> None:
    """A table of ratings that yields none was misread, and its empty result must not replace a good library."""
    if not has_any:
        lines = [line for line in report if line.startswith(f"{table.path}: ") and ": read " not in line]
        raise MatineeError(" ".join([f"{table.path} yields no ratings, so nothing was built.", *lines]))


def keep_people_apart(sources: Sequence[Any], contents: Contents, public: Sequence[int]) -> list[Population]:
    """Tables are of one population if they number their films alike. A public data set is always its own."""

    def data_set(part: Part) -> tuple[str, int | None]:
        return part.space, part.table.source if part.table.source in public else None

    def place(table: Table) -> str:
        source = sources[table.source]
        where = source if is_name(source) else Path(source).resolve()
        return hashlib.sha256(repr((str(where), table.path)).encode()).hexdigest()[:16]

    data_sets = list(dict.fromkeys(data_set(log.part) for log in contents.logs))
    for log in contents.logs:
        number = data_sets.index(data_set(log.part)) + 1
        log.people = [person_id(number, name) for name in log.people]
        for people in (each.reviews.people for each in contents.reviewed if each.part.table is log.part.table):
            people[:] = [name and person_id(number, name) for name in people]
    every_part = [*(log.part for log in contents.logs), *contents.parts]
    populations = []
    for key in data_sets:
        tables = [part.table for part in every_part if data_set(part) == key]
        places = [place(table) for table in tables if is_path(sources[table.source])]
        populations.append(Population(name_of(sources[tables[0].source]), list(dict.fromkeys(places))))
    return populations
