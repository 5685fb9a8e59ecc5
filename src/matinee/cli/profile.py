import os
import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime
from functools import partial
from io import StringIO
from pathlib import Path

from matinee.cli import output
from matinee.cli.common import add_format, open_library
from matinee.cli.terminal import note, plain
from matinee.data.errors import MatineeError, NotFoundError
from matinee.library import Library
from matinee.store.profiles import Profiles

ACTIONS = """list: every profile. show, export (as CSV) or delete NAME. remove NAME FILM: forget one film.
dump FILE and load FILE move the whole database, as between SQLite and PostgreSQL."""


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        default="list",
        choices=("list", "show", "export", "remove", "delete", "dump", "load"),
        help=ACTIONS,
    )
    parser.add_argument("name", nargs="?", metavar="NAME", help="(default, for show and export: me)")
    parser.add_argument("film", nargs="?", metavar="FILM")
    add_format(parser)


def run(args: Namespace) -> None:
    profiles, name = Profiles(), args.name or "me"
    match args.action, args.name, args.film:
        case "list", None, None:
            rows = [[each, len(profiles.entries(each))] for each in profiles.names()]
            if not rows:
                note('There are no profiles yet. Start one, as in: matinee rate "Heat" 4.5')
            output.write_rows(args.format, ["profile", "entries"], rows)
        case "show", _, None:
            show(open_library(args), name, args.format)
        case "export", _, None:
            if args.format == "json":
                raise MatineeError("An export is CSV. For JSON, run: matinee profile show --format json")
            sys.stdout.writelines(f"{plain(line)}\n" for line in profiles.export(name).splitlines())
        case "remove", str(), str():
            note(f"Removed {remove(open_library(args), name, args.film)} from profile {name}.")
        case "delete", str(), None:
            profiles.delete(name)
            note(f"Deleted profile {name}.")
        case "dump", str(), None:
            count = profiles.database.dump(dumped := StringIO())  # first, so that a failure leaves no file behind
            with open(name, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:  # as private as SQLite
                file.write(dumped.getvalue())
            note(f"Wrote {count:,} rows to {name}.")
        case "load", str(), None:
            with Path(name).open(encoding="utf-8", errors="replace") as file:
                note(f"Loaded {profiles.database.load(file):,} rows.")
        case _:
            raise MatineeError(f"Write one of these. {ACTIONS}")


def remove(library: Library, name: str, title: str) -> str:
    if library.profiles.remove(name, title, library.finder):  # a row that matched nothing goes by its own title
        return title
    if not library.profiles.remove(name, film := library.film(title), library.finder):
        raise NotFoundError(f"Profile {name} does not hold {film}.")
    return str(film)


def show(library: Library, name: str, format: str) -> None:
    rows = []
    for entry, row in zip(*library.profiles.matched(name, library.finder), strict=True):
        id = None if row is None else library.films[row].id
        date = f"{datetime.fromtimestamp(entry.time, UTC):%Y-%m-%d}" if entry.time else None
        rows.append([entry.title, entry.year, id, entry.kind, entry.stars, date])
    output.write_rows(format, ["title", "year", "id", "kind", "stars", "date"], rows, f"Profile {name}")
