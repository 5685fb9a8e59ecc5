from argparse import ArgumentParser, Namespace

from matinee.cli import output
from matinee.cli.common import open_library


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("table", "json"), default="table", help="(default: table)")
    parser.add_argument("--plot", metavar="FILE", help="also save bar charts (.png, .svg or .pdf)")


def run(args: Namespace) -> None:
    library = open_library(args)
    info = library.info()
    most_rated = {str(library.films[row]): film["votes"] for row, film in enumerate(info["most_rated"])}
    charts = {"Most rated": most_rated, "Ratings": {f"{stars} ★": count for stars, count in info["histogram"].items()}}
    if args.plot:
        from matinee.cli.charts import save_bars

        save_bars(
            args.plot, {title: list(bars.items()) for title, bars in (charts | {"Genres": info["genres"]}).items()}
        )
    if args.format == "json":
        return output.write_json(info)
    facts = {"Sources": ", ".join(info["sources"]), "Built": info["built"], "Folder": info["folder"]}
    output.table(
        "{films:,} films, {ratings:,} ratings, {people:,} people".format(**info), ["", ""], map(list, facts.items())
    )
    output.bars("Films that have each field", info["coverage"], ".0%", most=1)
    for title, bars in charts.items():
        output.bars(title, bars)
    return None
