import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from typing import Any

from matinee.cli import output
from matinee.cli.common import add_format, add_options, add_plot, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.data.reasons import listed
from matinee.evaluation import PEOPLE, Report, write_split
from matinee.evaluation.splits import SPLITS
from matinee.library import Library
from matinee.pipeline.methods import RECOMMEND

# Each measure's heading and format.
COLUMNS = {
    "ndcg": ("NDCG", ".3f"),
    "discovery": ("discovery", ".3f"),
    "recall": ("recall", ".3f"),
    "precision": ("precision", ".3f"),
    "rmse": ("RMSE", ".3f"),
    "sameness": ("sameness", ".1%"),
    "coverage": ("coverage", ".1%"),
    "novelty": ("novelty", ".2f"),
    "diversity": ("diversity", ".3f"),
    "fit_seconds": ("seconds to fit", ".2f"),
    "list_seconds": ("seconds to list", ".2f"),
}
ACCURACY = ["ndcg", "lead", "discovery", "recall", "precision", "rmse"]


def arguments(parser: ArgumentParser) -> None:
    hides = "; ".join(f"{name}: {split.hides}" for name, split in SPLITS.items()).replace("%", "%%")
    parser.add_argument("--split", choices=SPLITS, default="random", help=f"what to hide. {hides} (default: random)")
    parser.add_argument(
        "--method",
        dest="methods",
        metavar="METHOD",
        action="extend",
        nargs="+",
        default=[],
        help=f"any of {', '.join(RECOMMEND)} (default: all); or your own, as FILE.py:FUNCTION or a file of picks",
    )
    parser.add_argument("--seed", type=int, default=0, help="for the split's draws (default: 0)")
    parser.add_argument("--people", type=int, default=PEOPLE, metavar="N", help=f"test at most (default: {PEOPLE})")
    add_options(parser, RecommendOptions, only=("n", "recent", "variety", "obscurity"))
    add_format(parser)
    add_plot(parser)
    parser.add_argument("--write-split", metavar="DIR", help="only save the split, to make a file of picks from")


def run(args: Namespace) -> None:
    if args.write_split and (args.methods or args.plot):
        raise MatineeError("--write-split only saves the split. Give --method and --plot in a second run.")
    library, split = open_library(args), {"split": args.split, "seed": args.seed, "people": args.people}
    if args.write_split:
        save_split(library, args.write_split, split)
        return
    with redirect_stdout(sys.stderr):  # a user's function may print
        report = library.evaluate(methods=args.methods, **split, **options(args, RecommendOptions))
    note(*report.notes)
    if args.format == "json":
        output.write_json(report.to_dict())
    elif args.format == "csv":
        output.write_csv(list(report.methods[0]), (row.values() for row in report.methods))
    else:
        show(report)
    if args.plot:
        from matinee.cli.charts import save_bars

        panels = {
            heading: [(row["method"], row[key]) for row in report.methods if row[key] is not None]
            for key, (heading, _) in COLUMNS.items()
        }
        save_bars(args.plot, panels)


def save_split(library: Library, folder: str, split: dict[str, Any]) -> None:
    names = write_split(library.fitted, folder, **split)
    again = " ".join(f"--{name} {value}" for name, value in split.items())
    if library.sampled:
        note(library.sampled)
    whom = " for the people in shown.csv" if "shown.csv" in names else ""
    note(
        f"Saved {listed(names)} in {folder}. Learn from ratings.csv, write user,rank,id rows{whom},",
        f"and score them on this library with: matinee evaluate {again} --method PICKS.csv",
    )


def show(report: Report) -> None:
    columns = COLUMNS | {"lead": ("less the first", "+.3f")}
    split = f"split {report.split}, seed {report.seed}"
    tables = {
        f"Top {report.n} for {report.people:,} people, with 95% intervals ({split})": ACCURACY,
        "Beyond accuracy": [key for key in COLUMNS if key not in ACCURACY],
    }
    for title, keys in tables.items():
        rows = ([row["method"], *(figure(row, key, columns[key][1]) for key in keys)] for row in report.methods)
        output.table(title, ["method", *(f">{columns[key][0]}" for key in keys)], rows)


def figure(row: dict[str, Any], key: str, form: str) -> str:
    """Such as "0.355 ±.012"."""
    if row[key] is None:
        return ""
    text, spread = format(row[key], form), row.get(f"{key}_high", 0) - row.get(f"{key}_low", 0)
    margin = format(spread / 2, form.lstrip("+")).removeprefix("0")
    return f"{text} ±{margin}" if spread else text
