"""The `matinee` command: parse, call the library, render."""

import io
import os
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from matinee.cli import terminal
from matinee.data.errors import MatineeError, NotFoundError

# Each is a module here, with `arguments(parser)` and `run(args)`. Only the one that is called gets imported.
COMMANDS = {
    "similar": "films like these",
    "recommend": "films for a person or a group",
    "search": "films by title, person or description",
    "compare": "how alike two films are, and in what",
    "match": "which film each row of a history or list is taken to be",
    "rate": "give a film stars in a saved profile",
    "import": "add a history to a saved profile",
    "profile": "list, show, correct, export or delete saved profiles",
    "build": "make a library from files, folders, zips or a named download",
    "enrich": "fill a library's gaps from TMDB",
    "evaluate": "compare methods on the library's own ratings",
    "info": "what a library holds",
    "serve": "the web page and the HTTP API",
}
LIBRARY = 'a library\'s folder, or "starter" (default: MATINEE_LIBRARY, else your own, else the starter)'


def parser_for(words: Sequence[str]) -> ArgumentParser:
    parser = ArgumentParser(
        "matinee", description="Finds films to watch, and says why.", epilog='Try: matinee similar "the matrix"'
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.add_argument("--library", metavar="DIR", help=LIBRARY)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name in words:
            module = import_module(f"matinee.cli.{name}{'_' * (name == 'import')}")
            module.arguments(command)
            command.add_argument("--library", metavar="DIR", default=SUPPRESS, help=LIBRARY)
            command.set_defaults(run=module.run)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    words = sys.argv[1:] if words is None else words
    parser = parser_for(words)
    args = parser.parse_args(words)
    if args.version:
        from importlib.metadata import version

        print(f"matinee {version('matinee')}")
        return 0
    if "run" not in args:
        parser.print_help()
        return 0
    try:
        with terminal.progress():
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        terminal.note("Stopped.")
        sys.stderr.flush()
        os._exit(130)  # everything has been put away, but a normal exit would wait for the threads
    except (MatineeError, OSError, MemoryError) as error:
        terminal.note(f"matinee: {str(error) or 'out of memory'}")
        if isinstance(error, NotFoundError) and error.suggestions:
            terminal.note("Did you mean:", *(f"  {suggestion}" for suggestion in error.suggestions))
        return 1
    return 0
