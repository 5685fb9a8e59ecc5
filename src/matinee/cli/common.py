"""What the commands share: options made from the dataclasses that define them, and opening the library."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection, Sequence
from dataclasses import fields
from typing import Any, Literal, get_args, get_origin

import matinee
from matinee.cli.terminal import note
from matinee.data.options import Filters
from matinee.library import Library


def add_options(parser: ArgumentParser, kind: Any, methods: Sequence[str] = (), only: Collection[str] = ()) -> None:
    filters = parser.add_argument_group("filters")
    for spec in fields(kind):
        if (only and spec.name not in only) or (spec.name == "method" and not methods):
            continue
        base = next((each for each in get_args(spec.type) if get_origin(each) is Literal), spec.type)
        how: dict[str, Any] = {"metavar": spec.name.rpartition("_")[2].upper()}
        if spec.name == "method" or get_origin(base) is Literal:
            how = {"choices": methods if spec.name == "method" else get_args(base)}
        elif spec.type is bool:
            how = {"action": "store_true"}
        elif spec.default == ():
            how["action"] = "append"
        elif spec.type is Any:
            how["metavar"] = "FILE"
        else:
            how["type"] = int if int in (spec.type, *get_args(spec.type)) else float
        flag = "-n" if spec.name == "n" else f"--{spec.name.replace('_', '-')}"
        help = spec.metadata["help"] + (f" (default: {spec.default})" if spec.default else "")
        group = filters if spec.name in Filters.__dataclass_fields__ else parser
        group.add_argument(flag, default=SUPPRESS, help=help, **how)


def options(args: Namespace, kind: Any) -> dict[str, Any]:
    return {spec.name: getattr(args, spec.name) for spec in fields(kind) if spec.name in args}


def add_format(parser: ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=("table", "json", "csv", *more), default="table", help="(default: table)")


def add_profile(parser: ArgumentParser) -> None:
    parser.add_argument("--profile", metavar="NAME", default="me", help="the saved profile (default: me)")


def open_library(args: Namespace) -> Library:
    library = matinee.open(args.library)
    if library.is_starter and args.library is None:
        note(f"Using the starter library of {len(library.films):,} films. For a bigger one: matinee build ml-32m")
    return library
