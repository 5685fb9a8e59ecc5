import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from typing import Any

from matinee.cli import output
from matinee.cli.common import add_format, add_options, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.evaluation import PEOPLE, Report, write_split
from matinee.evaluation.splits import SPLITS
from matinee.ranking.methods import RECOMMEND
from matinee.ranking.reasons import listed

# Each measure's heading and format.
COLUMNS = {
    "ndcg": ("NDCG", ".3f"),
    "recall": ("recall", ".3f"),
    "precision": ("precision", ".3f"),
    "rmse": ("RMSE", ".3f"),
    "coverage": ("coverage", ".1%"),
    "novelty": ("novelty", ".2f"),
    "diversity": ("diversity", ".3f"),
    "fit_seconds": ("seconds to fit", ".2f"),
    "list_seconds": ("seconds to list", ".2f"),
}


def arguments(parser: ArgumentParser) -> None:
    hides = "; ".join(f"{name}: {what}" for name, (what, _) in SPLITS.items()).replace("%", "%%")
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
    parser.add_argument("--plot", metavar="FILE", help="also save bar charts (.png, .svg or .pdf)")
    parser.add_argument("--write-split", metavar="DIR", help="only save the split, to make a file of picks from")


def run(args: Namespace) -> None:
    if args.write_split and (args.methods or args.plot):
        raise MatineeError("--write-split only saves the split. Give --method and --plot in a second run.")
    library, split = open_library(args), {"split": args.split, "seed": args.seed, "people": args.people}
    if args.write_split:
        names = write_split(library.model, args.write_split, **split)
        again = " ".join(f"--{name} {value}" for name, value in split.items())
        return note(
            *filter(None, [library.sampled]),
            f"Saved {listed(names)} in {args.write_split}. Learn from ratings.csv, write user,rank,id rows,",
            f"and score them on this library with: matinee evaluate {again} --method PICKS.csv",
        )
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
    return None


def show(report: Report) -> None:
    def figure(row: dict[str, Any], key: str, form: str) -> str:
        if row[key] is None:
            return ""
        spread = row.get(f"{key}_high", 0) - row.get(f"{key}_low", 0)
        return format(row[key], form) + f" ±{spread / 2:{form.lstrip('+')}}".replace("±0.", "±.") * bool(spread)

    rows, keys = report.methods, list(COLUMNS)
    columns = COLUMNS | {"lead": ("less the first", "+.3f")}
    title = (
        f"Top {report.n} for {report.people:,} people, with 95% intervals (split {report.split}, seed {report.seed})"
    )
    for heading, shown in (
        (title, ["ndcg", "lead", *keys[1:4]]),
        ("Beyond accuracy", keys[4:]),
    ):
        output.table(
            heading,
            ["method", *(f">{columns[key][0]}" for key in shown)],
            ([row["method"], *(figure(row, key, columns[key][1]) for key in shown)] for row in rows),
        )
