from argparse import ArgumentParser, Namespace

from matinee.cli.common import add_profile, open_library
from matinee.cli.terminal import note
from matinee.data.entries import Kind
from matinee.data.errors import MatineeError

MARKS: dict[str, Kind] = {"seen": "watched", "watchlist": "watchlist", "not-interested": "not interested"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("film", metavar="FILM", help='a title, "Title (1995)", id:6 or tt0113277')
    parser.add_argument("stars", metavar="STARS", help=f"from 0.5 to 5, or one of: {', '.join(MARKS)}")
    add_profile(parser)


def run(args: Namespace) -> None:
    library, notes = open_library(args), list[str]()
    film = library.film(args.film, notes)
    if kind := MARKS.get(args.stars.lower().replace(" ", "-")):
        library.profiles.mark(args.profile, film, kind)
        return note(*notes, f"{film}: {kind}, in profile {args.profile}.")
    try:
        stars = float(args.stars.replace(",", "."))
    except ValueError:
        raise MatineeError(f"STARS is from 0.5 to 5, or one of {', '.join(MARKS)}; not {args.stars!r}.") from None
    library.profiles.rate(args.profile, film, stars)
    return note(*notes, f"{film}: {stars:g} stars, in profile {args.profile}.")
