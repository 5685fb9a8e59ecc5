from argparse import ArgumentParser, Namespace

from matinee.cli.terminal import note, secret
from matinee.data.errors import MatineeError


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=int, metavar="N", help="ask about at most N more films, best-known first (default: all)"
    )
    parser.epilog = "Your TMDB key is read from TMDB_API_KEY, or asked for. Stop at any time: a new run goes on."


def run(args: Namespace) -> None:
    from matinee.enriching import enrich
    from matinee.sources.services.tmdb import KEYS

    needs_key = args.limit != 0
    key = secret("TMDB_API_KEY", f"Your TMDB key, from {KEYS}") if needs_key else None
    if needs_key and not key:
        raise MatineeError(f"Set TMDB_API_KEY to your API key or read access token. Get one at {KEYS}")
    library = enrich(key, args.library, args.limit)
    note(*library.report)
    if library.folder:
        note(f"The library is at {library.folder.path}")
