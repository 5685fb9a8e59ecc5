"""The `matinee` command: parse, call the library, render."""

import io
import os
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from keyword import iskeyword
from typing import NoReturn

from matinee.cli import terminal
from matinee.data.errors import MatineeError, NotFoundError, nearest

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
    "sync": "read your films and viewings from Jellyfin or Plex, and keep playlists there",
    "evaluate": "compare methods on the library's own ratings",
    "info": "what a library holds",
    "serve": "the web page and the HTTP API",
}
STOPPED = 130  # the status after Ctrl-C
LIBRARY = 'a library\'s folder, or "starter" (default: MATINEE_LIBRARY, else your own, else the starter)'


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Without the usage, whose many lines would bury the mistake."""
        terminal.note(f"matinee: {message}", f"For help: {self.prog} --help")
        self.exit(2)


def parser_for(words: Sequence[str]) -> ArgumentParser:
    parser = Parser(
        "matinee", description="Finds films to watch, and says why.", epilog='Try: matinee similar "the matrix"'
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.add_argument("--library", metavar="DIR", help=LIBRARY)
    parser.set_defaults(parser=parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name in words:
            module_name = f"{name}_" if iskeyword(name) else name
            module = import_module(f"matinee.cli.{module_name}")
            module.arguments(command)
            command.add_argument("--library", metavar="DIR", default=SUPPRESS, help=LIBRARY)
            command.set_defaults(run=module.run, parser=command)
    return parser


def _unrecognized(parser: ArgumentParser, words: Sequence[str]) -> str:
    message = f"unrecognized arguments: {' '.join(words)}"
    flags = [flag.removeprefix("--") for flag in parser._option_string_actions if flag.startswith("--")]
    for word in words:
        if word.startswith("--") and (near := nearest(word[2:].partition("=")[0], flags)):
            return f"{message}. Did you mean --{near[0]}?"
    return message


def run(words: Sequence[str]) -> None:
    args, unknown = parser_for(words).parse_known_args(words)
    if unknown:
        args.parser.error(_unrecognized(args.parser, unknown))
    if "" in words:  # as a path it would mean this folder, and as --library the user's own
        raise MatineeError("One of the arguments is empty. Fill it in, or leave it out.")
    if args.version:
        from importlib.metadata import version

        print(f"matinee {version('matinee')}")
    elif "run" in args:
        with terminal.progress():
            args.run(args)
    else:
        args.parser.print_help()


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        run(sys.argv[1:] if words is None else words)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        terminal.note("Stopped.")
        return STOPPED
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        terminal.note(f"matinee: {where}{error.strerror or error}.")
        return 1
    except (MatineeError, MemoryError) as error:
        terminal.note(f"matinee: {str(error) or 'out of memory'}")
        if isinstance(error, NotFoundError) and error.suggestions:
            terminal.note("Did you mean:", *(f"  {suggestion}" for suggestion in error.suggestions))
        return 1
    return 0
