from argparse import ArgumentParser, Namespace

from matinee.cli import lists
from matinee.cli.common import add_options, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.ranking.methods import RECOMMEND

HEADING = "Films for {}"
WHO = {
    "like": ("FILM", "a film that you like"),
    "dislike": ("FILM", "a film whose like you want to avoid"),
    "history": ("FILE", "an export from Letterboxd, IMDb, Trakt or the like, or a list of titles"),
    "profile": ("NAME", "a saved profile (default: me)"),
    "user": ("ID", "a person in the library's ratings"),
}


def arguments(parser: ArgumentParser) -> None:
    who = parser.add_argument_group("who", "Repeat and mix these. Several histories, profiles or users make a group.")
    for name, (metavar, help) in WHO.items():
        who.add_argument(f"--{name}", action="extend", nargs="+", metavar=metavar, help=help)
    who.add_argument("--all-users", action="store_true", help="a list for each person in the library's ratings")
    parser.add_argument(
        "--watchlist",
        nargs="?",
        const=True,
        default=False,
        metavar="FILE",
        help="rank the person's watchlist, or the one in FILE",
    )
    add_options(parser, RecommendOptions, RECOMMEND)
    lists.add_output(parser)


def run(args: Namespace) -> None:
    who = {name: getattr(args, name) for name in (*WHO, "watchlist")}
    if args.all_users and any(who.values()):
        raise MatineeError("Give --all-users or say who the films are for, not both.")
    library, asked, notes = open_library(args), options(args, RecommendOptions), list[str]()
    if args.all_users:
        every = library.recommend_to_all(notes, **asked)
        note(*notes)
        lists.stream(args, library.films, every, "user", HEADING)
    else:
        lists.show(args, [library.recommend(**who, **asked)], "user", HEADING)
