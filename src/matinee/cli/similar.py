import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from matinee.cli import lists
from matinee.cli.common import add_options, add_person, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.options import FILM_HELP, SimilarOptions
from matinee.library import Library
from matinee.pipeline.methods import SIMILAR

HEADING = "Films like {}"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("films", nargs="*", metavar="FILM", help=FILM_HELP)
    parser.add_argument("--all", action="store_true", help="a list for every film")
    add_person(parser)
    add_options(parser, SimilarOptions, SIMILAR)
    lists.add_output(parser)


def run(args: Namespace) -> None:
    if args.all and args.films:
        raise MatineeError("Name films or give --all, not both.")
    if args.all and (args.profile or args.user):
        raise MatineeError("--all is for nobody in particular. Leave out --profile and --user; --age-limit works.")
    names = args.films or ([] if args.all else [ask()])
    library = open_library(args)
    asked = options(args, SimilarOptions)
    notes: list[str] = []
    if args.all:
        every = library.similar_to_all(notes, **asked)
        note(*notes)
        lists.stream(args, library.films, every, "query", HEADING)
    else:
        found = [
            library.similar(name, profile=args.profile, user=args.user, **asked) for name in titles(library, names)
        ]
        lists.show(args, found, "query", HEADING)


def titles(library: Library, names: list[str]) -> list[str]:
    """Words that are not each a film, but together are one, were a title typed without its quotes."""

    def is_film(name: str) -> bool:
        with suppress(NotFoundError):
            return library.finder.find(name).exact
        return False

    if len(names) == 1 or any(" " in name for name in names) or not is_film(whole := " ".join(names)):
        return names
    if not all(map(is_film, names)):
        return [whole]
    note(f'Each word is taken for a film. For the one film, put it in quotes: "{whole}"')
    return names


def ask() -> str:
    if sys.stdin.isatty():
        print("What is a favourite movie of yours? ", end="", file=sys.stderr, flush=True)
        if answer := sys.stdin.readline().strip():
            return answer
    raise MatineeError('Name a film, as in: matinee similar "the matrix"')
