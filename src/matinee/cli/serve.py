import os
import socket
from argparse import ArgumentParser, Namespace
from typing import Any

from matinee.cli.common import add_options, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import Filters
from matinee.library import Library
from matinee.opening import named

MAX_WORKERS = 256
SITE_FILTERS = ("among", "exclude", "owned", "age_limit", "where")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="any but this machine's own needs --library, and a token in MATINEE_TOKEN (default: 127.0.0.1)",
    )
    parser.add_argument("--port", type=int, default=8000, help="(default: 8000)")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="processes that answer (default: 1)")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="a name that clients reach the server by"
    )
    add_options(parser, Filters, only=SITE_FILTERS)


def run(args: Namespace) -> None:
    from matinee.web.server import serve

    check_settings(args)
    address = free_address(args.host, args.port)
    library = open_library(args)
    filters = options(args, Filters)
    count = size_of_site(library, filters) if filters else len(library.films)
    note(f"Serving {count:,} films at http://{address}/ (Ctrl+C stops it)")
    del library  # or its file would stay mapped through every rebuild
    serve(args.library, args.host, args.port, args.workers, args.allow_host, filters)


def check_settings(args: Namespace) -> None:
    from matinee.web.security import is_loopback

    if not (0 < args.port < 2**16 and 0 < args.workers <= MAX_WORKERS):
        raise MatineeError(f"--port is from 1 to 65535, and --workers from 1 to {MAX_WORKERS}.")
    if not all(map(is_loopback, [args.host, *args.allow_host])):
        if not os.environ.get("MATINEE_TOKEN", "").strip():
            raise MatineeError("To serve other machines, set MATINEE_TOKEN to a long random secret.")
        if not named(args.library):
            raise MatineeError(
                "To serve other machines, name the library with --library DIR. The starter is not for commercial use."
            )


def free_address(host: str, port: int) -> str:
    """As a URL spells it. Trying it first gives a plain message before the library is opened."""
    is_ipv6 = ":" in host
    address = f"[{host}]:{port}" if is_ipv6 else f"{host}:{port}"
    family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise MatineeError(f"Cannot serve at {address}: {cause}. Try another --port or --host.") from error
    return address


def size_of_site(library: Library, filters: dict[str, Any]) -> int:
    site = library.limited(**filters).question().on_site()
    assert site is not None
    if not len(site.rows):
        raise MatineeError(" ".join(["There is no film to serve.", *site.notes]))
    note(*site.notes)
    return len(site.rows)
