"""What the commands share: options made from the dataclasses that define them, and opening the library."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection
from dataclasses import Field, fields
from functools import partial
from typing import Any, Literal, get_args, get_origin

import matinee
from matinee.cli.terminal import note
from matinee.data.errors import nearest
from matinee.data.options import Filters, offered
from matinee.library import Library
from matinee.pipeline.methods import names_a_function

OWN_METHOD = "FILE.py:FUNCTION"
METAVARS = {"where": "FIELD=VALUE", "show": "FIELDS", "offset": "N"}


def add_options(parser: ArgumentParser, kind: Any, methods: Collection[str] = (), only: Collection[str] = ()) -> None:
    filters = parser.add_argument_group("filters")
    for spec in offered(kind, methods, only):
        flag = "-n" if spec.name == "n" else f"--{spec.name.replace('_', '-')}"
        help = spec.metadata["help"] + (f" (default: {spec.default})" if spec.default else "")
        group = filters if spec.name in Filters.__dataclass_fields__ else parser
        group.add_argument(flag, default=SUPPRESS, help=help, **_parsing(spec, methods))


def _parsing(spec: Field[Any], methods: Collection[str]) -> dict[str, Any]:
    """How argparse is to read an option."""
    types = (spec.type, *get_args(spec.type))
    metavar = METAVARS.get(spec.name) or spec.name.rpartition("_")[2].upper()
    if spec.name == "method":
        return {"type": partial(_method, methods), "metavar": f"{{{','.join(methods)},{OWN_METHOD}}}"}
    if choices := [each for each in types if get_origin(each) is Literal]:
        return {"choices": get_args(choices[0])}
    if spec.type is bool:
        return {"action": "store_true"}
    if spec.type is Any:
        return {"metavar": "FILE"}
    if spec.default == ():
        return {"metavar": metavar, "action": "append"}
    return {"metavar": metavar, "type": int if int in types else float}


def _method(methods: Collection[str], text: str) -> str:
    if text not in methods and not names_a_function(text):
        message = f"invalid choice: {text!r} (choose from {', '.join(methods)}, or give {OWN_METHOD})"
        near = nearest(text, methods)
        raise ArgumentTypeError(f"{message}. Did you mean {near[0]}?" if near else message)
    return text


def options(args: Namespace, kind: Any) -> dict[str, Any]:
    given = {spec.name: getattr(args, spec.name) for spec in fields(kind) if spec.name in args}
    if names_a_function(given.get("method", "")):
        from matinee.models.own import NamedFunction

        given["method"] = NamedFunction.load(given["method"])
    return given


def add_format(parser: ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=("table", "json", "csv", *more), default="table", help="(default: table)")


def add_plot(parser: ArgumentParser, what: str = "bar charts") -> None:
    parser.add_argument("--plot", metavar="FILE", help=f"also save {what} (.png, .svg or .pdf)")


def add_profile(parser: ArgumentParser) -> None:
    parser.add_argument("--profile", metavar="NAME", default="me", help="the saved profile (default: me)")


def add_person(parser: ArgumentParser) -> None:
    who = parser.add_argument_group("who", "The list leans to this person's taste, and leaves out what they have seen.")
    who.add_argument("--profile", metavar="NAME", help="a saved profile, whose age limit holds too")
    who.add_argument("--user", metavar="ID", help="a person in the library's ratings")


def open_library(args: Namespace) -> Library:
    library = matinee.open(args.library)
    if library.is_starter and args.library is None:
        note(f"Using the starter library of {len(library.films):,} films. For a bigger one: matinee build ml-32m")
    return library
