import re
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from matinee.cli import output
from matinee.cli.common import add_format, open_library
from matinee.cli.terminal import note, plain
from matinee.data.errors import MatineeError
from matinee.library import Library
from matinee.store import dumps
from matinee.store.database import Database
from matinee.store.folder import DamagedError
from matinee.store.profiles import Profiles

ACTIONS = """list: every profile. show, export (as CSV) or delete NAME. remove NAME FILM: forget one film.
imports NAME: list its imports. undo NAME [IMPORT]: take one back, by default the latest.
age-limit NAME [AGE|none]: show, set or lift the age that its films must suit.
dump FILE and load FILE move the whole database, as between SQLite and PostgreSQL."""
CHOICES = ("list", "show", "export", "remove", "imports", "undo", "age-limit", "delete", "dump", "load")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=CHOICES, help=ACTIONS)
    parser.add_argument("name", nargs="?", metavar="NAME", help="(default, for show, export, imports and undo: me)")
    parser.add_argument("what", nargs="?", metavar="FILM|IMPORT|AGE")
    add_format(parser)


def run(args: Namespace) -> None:
    name = args.name or "me"
    match args.action, args.name, args.what:
        case "list", None, None:
            list_profiles(profiles_of(args), args.format)
        case "show", _, None:
            show(open_library(args), name, args.format)
        case "export", _, None:
            export(profiles_of(args), name, args.format)
        case "remove", str(), str():
            film = open_library(args).remove_from_profile(name, args.what)
            note(f"Removed {film} from profile {name}.")
        case "imports", _, None:
            list_imports(Profiles(), name, args.format)
        case "undo", _, _:
            undone = profiles_of(args).undo_import(name, args.what)
            effect = f"{undone.added:,} removed, {undone.updated:,} put back as they were"
            note(f"Took {undone.source or 'the import'} back out of profile {name}. Films: {effect}.")
        case "age-limit", str(), _:
            age_limit(Profiles(), name, args.what)
        case "delete", str(), None:
            Profiles().delete(name)
            note(f"Deleted profile {name}.")
        case "dump", str(), None:
            rows = dumps.dump_to(Database(), Path(name))
            note(f"Wrote {rows:,} rows to {name}.")
        case "load", str(), None:
            with Path(name).open(encoding="utf-8", errors="replace") as file:
                rows = dumps.load(Database(), file)
            note(f"Loaded {rows:,} rows.")
        case _:
            raise MatineeError(f"Write one of these. {ACTIONS}")


def profiles_of(args: Namespace) -> Profiles:
    """The library tells which spellings are one film. But a profile must not be locked in by a damaged library."""
    profiles = Profiles()
    if profiles.names():
        with suppress(DamagedError):
            return open_library(args).profiles
    return profiles


def day(seconds: int) -> str | None:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}" if seconds else None


def list_profiles(profiles: Profiles, format: str) -> None:
    rows = [[name, len(profiles.entries(name))] for name in profiles.names()]
    if not rows:
        note('There are no profiles yet. Start one, as in: matinee rate "Heat" 4.5')
    output.write_rows(format, ["profile", "entries"], rows)


def age_limit(profiles: Profiles, name: str, age: str | None) -> None:
    if age is None:
        limit = profiles.age_limit(name)
        print("none" if limit is None else limit)
    elif age.lower() == "none":
        profiles.limit_age(name, None, create=False)
        note(f"Profile {name} has no age limit now.")
    elif re.fullmatch("[0-9]{1,3}", age):
        is_new = profiles.revision(name) is None
        profiles.limit_age(name, int(age))
        subject = "The new profile" if is_new else "Profile"
        note(f"{subject} {name} gets only films known to suit the age of {age}.")
    else:
        raise MatineeError(f"An age limit is a number of years, or none, not {age!r}.")


def list_imports(profiles: Profiles, name: str, format: str) -> None:
    rows = [[each.id, each.source, day(each.time), each.added, each.updated] for each in profiles.imports(name)]
    output.write_rows(format, ["import", "source", "date", "added", "updated"], rows, f"Imports into profile {name}")


def export(profiles: Profiles, name: str, format: str) -> None:
    if format == "json":
        raise MatineeError("An export is CSV. For JSON, run: matinee profile show --format json")
    sys.stdout.writelines(f"{plain(line)}\n" for line in profiles.export(name).splitlines())


def show(library: Library, name: str, format: str) -> None:
    rows = []
    for entry, row in zip(*library.profiles.matched(name), strict=True):
        id = None if row is None else library.films[row].id
        rows.append([entry.title, entry.year, id, entry.kind, entry.stars, day(entry.date), day(entry.rated)])
    output.write_rows(format, ["title", "year", "id", "kind", "stars", "date", "rated"], rows, f"Profile {name}")
