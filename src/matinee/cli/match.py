from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from matinee.cli import output
from matinee.cli.common import add_format, open_library
from matinee.cli.reading import add_reading, asking
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.resolve import Doubt, Matches

HEADER = ["row", "title", "year", "id", "status", "film", "file", "line", "doubt"]
OTHERS_NAMED = 3


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a history, a list of titles, or a folder of films")
    parser.add_argument(
        "--fix",
        nargs=2,
        action="append",
        default=[],
        metavar=("WRITTEN", "FILM"),
        help='from now on take rows that read "Title (1995)" for FILM, or for no film with "none"',
    )
    parser.add_argument("--unfix", action="append", default=[], metavar="WRITTEN", help="forget such a correction")
    add_format(parser)
    add_reading(parser)


def run(args: Namespace) -> None:
    if not (args.file or args.fix or args.unfix):
        raise MatineeError("Name a file to match.")
    library = open_library(args)
    for written, name in args.fix:
        film = None if name.lower() == "none" else library.film(name)
        library.profiles.correct(written, film)
        note(f"From now on {written!r} is {film or 'no film'}.")
    for written in args.unfix:
        library.profiles.uncorrect(written)
        note(f"{written!r} has no correction now.")
    if args.file:
        matches = asking(args, lambda reading: library.match(args.file, reading))
        output.write_rows(args.format, HEADER, _rows(matches))
        note(*matches.notes)
        if matches.doubts:
            note('To correct a match: matinee match --fix "WRITTEN" "FILM (YEAR)"')


def _rows(matches: Matches) -> Iterator[list[object]]:
    for place, (facts, (entry, film)) in enumerate(zip(matches.table(), matches.rows, strict=True)):
        doubt = matches.doubts.get(place)
        yield [*facts.values(), film and str(film), entry.file, entry.row, doubt and _described(doubt)]


def _described(doubt: Doubt) -> str:
    others = " or ".join(map(str, doubt.others[:OTHERS_NAMED]))
    return f"{doubt.reason} It may be {others}." if others else doubt.reason
