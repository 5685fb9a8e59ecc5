from argparse import ArgumentParser, Namespace

from matinee.cli.common import add_profile, open_library
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import FILM_HELP
from matinee.store.profiles import MARKS


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("film", metavar="FILM", help=FILM_HELP)
    parser.add_argument("stars", metavar="STARS", help=f"from 0.5 to 5, or one of: {', '.join(MARKS)}")
    add_profile(parser)


def run(args: Namespace) -> None:
    library = open_library(args)
    notes: list[str] = []
    film = library.film(args.film, notes)
    if kind := MARKS.get(args.stars.lower().replace(" ", "-")):
        library.profiles.mark(args.profile, film, kind)
        note(*notes, f"{film}: {kind}, in profile {args.profile}.")
        return
    try:
        stars = float(args.stars.replace(",", "."))
    except ValueError:
        raise MatineeError(f"STARS is from 0.5 to 5, or one of {', '.join(MARKS)}; not {args.stars!r}.") from None
    library.profiles.rate(args.profile, film, stars)
    note(*notes, f"{film}: {stars:g} stars, in profile {args.profile}.")
