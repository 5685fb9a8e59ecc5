import re
from argparse import Action, ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import matinee
from matinee.cli.reading import add_reading, asking
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError

ENCODERS = {
    "meaning": "read plots, keywords, reviews and dialogue with a sentence model",
    "looks": "look at posters and trailers with an image model",
    "sentiment": "judge reviews that have no stars by their words",
}


class ModelOption(Action):
    """What follows the option is a model only if it looks like one, so that `--meaning SOURCE` works too."""

    def __call__(self, parser: ArgumentParser, args: Namespace, value: Any, option: str | None = None) -> None:
        is_model = bool(value) and _names_a_model(value)
        setattr(args, self.dest, value if is_model else True)
        if value and not is_model:
            args.sources = [*(args.sources or []), value]


def _names_a_model(text: str) -> bool:
    path = Path(text).expanduser()
    if path.exists():
        return any((path / name).is_file() for name in ("config.json", "tokenizer.json"))
    return bool(re.search("/|MiniLM", text))


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        action="extend",
        metavar="SOURCE",
        help="a file, folder or zip, or a download such as ml-32m or imdb",
    )
    parser.add_argument(
        "--refit", action="store_true", help="fit a library again from its own data, and learn its live changes"
    )
    parser.add_argument(
        "--keep-changes", action="store_true", help="take on the folder's live changes, though the sources are others"
    )
    parser.add_argument("--fresh", action="store_true", help="start without the folder's live changes")
    for name, purpose in ENCODERS.items():
        help = f"{purpose}; MODEL is a Hugging Face name or a folder"
        parser.add_argument(f"--{name}", nargs="?", action=ModelOption, metavar="MODEL", help=help)
    parser.add_argument(
        "--engine", choices=("local", "spark"), default="local", help="what reads and counts ratings (default: local)"
    )
    parser.add_argument("--master", metavar="URL", help="Spark's master (default: Spark's own setting, else local)")
    add_reading(parser, without=("whose", "kind"))


def run(args: Namespace) -> None:
    if not args.sources and not args.refit:
        raise MatineeError("Name what to build from, as in: matinee build ml-latest-small")
    encoders = {name: model for name in ENCODERS if (model := getattr(args, name))}
    build = partial(
        matinee.build,
        *args.sources or (),
        library=args.library,
        save=True,
        refit=args.refit,
        keep_changes=args.keep_changes,
        fresh=args.fresh,
        engine=args.engine,
        master=args.master,
        **encoders,
    )
    library = asking(args, lambda reading: build(reading=reading))
    ratings = library.arrays["popularity.watched"].sum()
    people = library.arrays["popularity.people"]
    where = library.folder and library.folder.path
    rated = f" and {ratings:,} ratings by {people:,} people" if ratings else ""
    note(*library.report, f"Built {len(library.films):,} films{rated} into {where}")
