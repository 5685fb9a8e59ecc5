from argparse import ArgumentParser, Namespace

from matinee.cli import lists
from matinee.cli.common import add_options, open_library, options
from matinee.data.options import SearchOptions


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="a title, a person, or what happens in the film")
    parser.add_argument("--profile", metavar="NAME", help="lean towards this saved profile's taste")
    add_options(parser, SearchOptions, ["hybrid"])
    lists.add_output(parser)


def run(args: Namespace) -> None:
    picks = open_library(args).search(" ".join(args.text), profile=args.profile, **options(args, SearchOptions))
    lists.show(args, [picks], "query", "Films for “{}”")
