import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from matinee.cli.common import add_profile, open_library
from matinee.cli.reading import add_reading, asking
from matinee.cli.terminal import note


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="an export from Letterboxd, IMDb, Trakt or the like, or a list")
    add_profile(parser)
    add_reading(parser)


def run(args: Namespace) -> None:
    library = open_library(args)
    matches = asking(args, lambda reading: library.match(args.file, reading))
    record = library.profiles.import_entries(args.profile, matches.entries, Path(args.file).absolute().name)
    saved = f"Profile {args.profile}: {record}."
    if any(film is None for _, film in matches.rows):
        saved += " Rows with no match are kept, and count once a library has them."
    if record.changed:
        saved += f" To take it back: matinee profile undo {shlex.quote(args.profile)} {record.id}"
    note(*matches.notes, saved)
