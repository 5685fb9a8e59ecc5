import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from getpass import getpass

from matinee.cli.terminal import note
from matinee.data.errors import MatineeError


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=int, metavar="N", help="ask about at most N more films, best-known first (default: all)"
    )
    parser.epilog = "Your TMDB key is read from TMDB_API_KEY, or asked for. Stop at any time: a new run goes on."


def run(args: Namespace) -> None:
    from matinee.enriching import enrich
    from matinee.sources.services.tmdb import KEYS

    key = os.environ.get("TMDB_API_KEY")
    if not key and args.limit != 0:
        if sys.stdin.isatty():
            with suppress(EOFError):
                key = getpass(f"Your TMDB key, from {KEYS} (it stays hidden): ")
        if not key:
            raise MatineeError(f"Set TMDB_API_KEY to your API key or read access token. Get one at {KEYS}")
    library = enrich(key, args.library, args.limit)
    note(*library.report)
    if library.folder:
        note(f"The library is at {library.folder.path}")
