from argparse import ArgumentParser, Namespace

from matinee.cli import lists
from matinee.cli.common import add_options, add_person, open_library, options
from matinee.data.options import SearchOptions


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="a title, a person, or what happens in the film")
    add_person(parser)
    add_options(parser, SearchOptions, ["hybrid"])
    lists.add_output(parser)


def run(args: Namespace) -> None:
    asked = options(args, SearchOptions)
    picks = open_library(args).search(" ".join(args.text), profile=args.profile, user=args.user, **asked)
    lists.show(args, [picks], "query", "Films for “{}”")
