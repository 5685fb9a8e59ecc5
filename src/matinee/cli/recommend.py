from argparse import ArgumentParser, Namespace

from matinee.cli import lists
from matinee.cli.common import add_options, open_library, options
from matinee.cli.reading import add_reading, asking
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.pipeline.methods import RECOMMEND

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
    add_reading(parser)
    cluster = parser.add_argument_group("Spark", "For --all-users.")
    cluster.add_argument("--engine", choices=("local", "spark"), default="local", help="(default: local)")
    cluster.add_argument("--master", metavar="URL", help="Spark's master (default: Spark's own setting, else local)")
    cluster.add_argument("--output", metavar="DIR", help="a new folder for the lists, as Parquet")


def run(args: Namespace) -> None:
    who = {name: getattr(args, name) for name in (*WHO, "watchlist")}
    if args.all_users and any(who.values()):
        raise MatineeError("Give --all-users or say who the films are for, not both.")
    on_spark = args.engine == "spark" or args.master
    if (on_spark or args.output) and not (on_spark and args.output and args.all_users):
        raise MatineeError("Spark writes everyone's lists to a folder. Give --all-users --engine spark --output DIR.")
    if on_spark and (args.plot or args.format != "table"):
        raise MatineeError("Spark writes Parquet. Leave out --format and --plot.")
    library = open_library(args)
    asked = options(args, RecommendOptions)
    notes: list[str] = []
    if on_spark:
        note(*library.recommend_on_spark(args.output, master=args.master, **asked))
    elif args.all_users:
        every = library.recommend_to_all(notes, **asked)
        note(*notes)
        lists.stream(args, library.films, every, "user", HEADING)
    else:
        picks = asking(args, lambda reading: library.recommend(**who, **asked, reading=reading))
        lists.show(args, [picks], "user", HEADING)
