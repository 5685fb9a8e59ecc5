import sys
from argparse import ArgumentParser, Namespace

from matinee.cli import lists
from matinee.cli.common import add_options, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import SimilarOptions
from matinee.ranking.methods import SIMILAR

HEADING = "Films like {}"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("films", nargs="*", metavar="FILM", help='a title, "Title (1995)", id:6 or tt0113277')
    parser.add_argument("--all", action="store_true", help="a list for every film")
    add_options(parser, SimilarOptions, SIMILAR)
    lists.add_output(parser)


def run(args: Namespace) -> None:
    if args.all and args.films:
        raise MatineeError("Name films or give --all, not both.")
    names = args.films or args.all or [ask()]
    library, asked, notes = open_library(args), options(args, SimilarOptions), list[str]()
    if args.all:
        every = library.similar_to_all(notes, **asked)
        note(*notes)
        lists.stream(args, library.films, every, "query", HEADING)
    else:
        lists.show(args, [library.similar(name, **asked) for name in names], "query", HEADING)


def ask() -> str:
    if sys.stdin.isatty():
        print("What is a favourite movie of yours? ", end="", file=sys.stderr, flush=True)
        if answer := sys.stdin.readline().strip():
            return answer
    raise MatineeError('Name a film, as in: matinee similar "the matrix"')
