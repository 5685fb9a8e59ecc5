from argparse import ArgumentParser, Namespace

from matinee.cli import output
from matinee.cli.common import add_plot, open_library


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("table", "json"), default="table", help="(default: table)")
    add_plot(parser)


def run(args: Namespace) -> None:
    library = open_library(args)
    info = library.info()
    charts = {
        "Most rated": {str(library.film(f"id:{film['id']}")): film["votes"] for film in info["most_rated"]},
        "Ratings": {f"{stars} ★": count for stars, count in info["histogram"].items()},
    }
    if args.plot:
        from matinee.cli.charts import save_bars

        panels = charts | {"Genres": info["genres"]}
        save_bars(args.plot, {title: list(bars.items()) for title, bars in panels.items()})
    if args.format == "json":
        output.write_json(info)
        return
    facts = [["Sources", ", ".join(info["sources"])], ["Built", info["built"]], ["Folder", info["folder"]]]
    output.table("{films:,} films, {ratings:,} ratings, {people:,} people".format(**info), ["", ""], facts)
    output.bars("Films that have each field", info["coverage"], ".0%", most=1)
    for title, bars in charts.items():
        output.bars(title, bars)
