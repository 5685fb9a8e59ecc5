from argparse import ArgumentParser, Namespace

import matinee
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a file, folder or zip, or a download such as ml-32m or imdb"
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help="which column holds a field, as in title=Name",
    )


def run(args: Namespace) -> None:
    if not all("=" in column for column in args.column):
        raise MatineeError("Write --column as field=name, such as --column title=Name.")
    columns = dict(column.split("=", 1) for column in args.column)
    library = matinee.build(*args.sources, library=args.library, columns=columns, save=True)
    ratings, people = library.arrays["popularity.watched"].sum(), library.arrays["popularity.people"]
    where = library.folder and library.folder.path
    note(
        *library.report, f"Built {len(library.films):,} films and {ratings:,} ratings by {people:,} people into {where}"
    )
