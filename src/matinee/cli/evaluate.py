import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from typing import Any, NamedTuple

from matinee.cli import output
from matinee.cli.common import OWN_METHOD, add_format, add_options, add_plot, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import READ_BY, RecommendOptions, SimilarOptions
from matinee.data.reasons import counted, listed
from matinee.evaluation import Report, SimilarReport, write_split
from matinee.evaluation.splits import MAX_PEOPLE, SPLITS
from matinee.library import Library
from matinee.pipeline.methods import RECOMMEND, SIMILAR


class Column(NamedTuple):
    heading: str
    form: str
    is_accuracy: bool = False


COLUMNS = {
    "auc": Column("AUC", ".3f", True),
    "ndcg": Column("NDCG", ".3f", True),
    "lead": Column("less the first", "+.3f", True),
    "discovery": Column("discovery", ".3f", True),
    "recall": Column("recall", ".3f", True),
    "precision": Column("precision", ".3f", True),
    "rmse": Column("RMSE", ".3f", True),
    "sameness": Column("sameness", ".1%"),
    "coverage": Column("coverage", ".1%"),
    "novelty": Column("novelty", ".2f"),
    "diversity": Column("diversity", ".3f"),
    "fit_seconds": Column("seconds to fit", ".2f"),
    "list_seconds": Column("seconds to list", ".2f"),
}
ONLY_FOR_RECOMMEND = ("split", "recent", "write_split")
ONLY_FOR_LISTS = ("n", "variety", "obscurity")


def arguments(parser: ArgumentParser) -> None:
    hides = "; ".join(f"{name}: {split.hides}" for name, split in SPLITS.items()).replace("%", "%%")
    parser.add_argument("--split", choices=SPLITS, help=f"what to hide. {hides} (default: random)")
    parser.add_argument(
        "--method",
        dest="methods",
        metavar="METHOD",
        action="extend",
        nargs="+",
        default=[],
        help=f"any of {', '.join(RECOMMEND)} (default: all); or your own, as {OWN_METHOD} or a file of picks",
    )
    parser.add_argument("--seed", type=int, default=0, help="for the split's draws (default: 0)")
    parser.add_argument(
        "--people", type=int, default=MAX_PEOPLE, metavar="N", help=f"test at most (default: {MAX_PEOPLE})"
    )
    add_options(parser, RecommendOptions, only=("recent", *ONLY_FOR_LISTS))
    add_format(parser)
    add_plot(parser)
    parser.add_argument("--write-split", metavar="DIR", help="only save the split, to make a file of picks from")
    parser.add_argument(
        "--similar", action="store_true", help=f"compare the methods of similar instead: {', '.join(SIMILAR)}"
    )
    parser.add_argument("--pairs", metavar="FILE", help="judge those by a table of two ids and how alike they are")
    add_options(parser, SimilarOptions, only=READ_BY)


def run(args: Namespace) -> None:
    check(args)
    library = open_library(args)
    sampling = {"seed": args.seed, "people": args.people}
    split = {"split": args.split or "random", **sampling}
    if args.write_split:
        save_split(library, args.write_split, split)
        return
    report: Report | SimilarReport
    with redirect_stdout(sys.stderr):  # what a user's function calls may print
        if args.similar or args.pairs:
            asked = options(args, SimilarOptions)
            report = library.evaluate_similar(methods=args.methods, pairs=args.pairs, **sampling, **asked)
        else:
            report = library.evaluate(methods=args.methods, **split, **options(args, RecommendOptions))
    note(*report.notes)
    if args.format == "json":
        output.write_json(report.to_dict())
    elif args.format == "csv":
        output.write_csv(list(report.methods[0]), (row.values() for row in report.methods))
    else:
        show(report)
    if args.plot:
        plot(report, args.plot)


def check(args: Namespace) -> None:
    def refuse(names: Any, why: str) -> None:
        for name in names:
            if getattr(args, name, None):
                raise MatineeError(f"{'-n' if name == 'n' else '--' + name.replace('_', '-')} {why}")

    if args.write_split and (args.methods or args.plot):
        raise MatineeError("--write-split only saves the split. Give --method and --plot in a second run.")
    if args.similar or args.pairs:
        refuse(ONLY_FOR_RECOMMEND, "is for the methods of recommend. Leave it out.")
    else:
        refuse(READ_BY, "is for the methods of similar. Add --similar or --pairs.")
    if args.pairs:
        refuse(ONLY_FOR_LISTS, "shapes lists, and --pairs judges scores. Leave it out.")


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


def show(report: Report | SimilarReport) -> None:
    measured = [key for key in COLUMNS if key in report.methods[0]]
    tables = {
        heading(report): [key for key in measured if COLUMNS[key].is_accuracy],
        "Beyond accuracy": [key for key in measured if not COLUMNS[key].is_accuracy],
    }
    for title, keys in tables.items():
        if keys:
            rows = ([row["method"], *(figure(row, key) for key in keys)] for row in report.methods)
            output.table(title, ["method", *(f">{COLUMNS[key].heading}" for key in keys)], rows)


def heading(report: Report | SimilarReport) -> str:
    if isinstance(report, Report):
        source = f"split {report.split}, seed {report.seed}"
        return f"Top {report.n} for {report.people:,} people, with 95% intervals ({source})"
    if report.against == "pairs":
        return f"{counted(report.cases, 'judged pair')}, with 95% intervals"
    source = f"what held-out people liked together, seed {report.seed}"
    return f"Top {report.n} for {counted(report.cases)}, with 95% intervals ({source})"


def figure(row: dict[str, Any], key: str) -> str:
    """Such as "0.355 ±.012"."""
    if row[key] is None:
        return ""
    form = COLUMNS[key].form
    text = format(row[key], form)
    spread = row.get(f"{key}_high", 0) - row.get(f"{key}_low", 0)
    margin = format(spread / 2, form.lstrip("+")).removeprefix("0")
    return f"{text} ±{margin}" if spread else text


def plot(report: Report | SimilarReport, path: str) -> None:
    from matinee.cli.charts import save_bars

    panels = {
        column.heading: [(row["method"], row[key]) for row in report.methods if row.get(key) is not None]
        for key, column in COLUMNS.items()
        if key != "lead"
    }
    save_bars(path, panels)
