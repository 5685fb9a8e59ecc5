from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from matinee.cli import output
from matinee.cli.common import add_format, add_options, add_plot, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import FILM_HELP, FOR_A_PAIR, SimilarOptions
from matinee.data.progress import track
from matinee.data.reasons import counted
from matinee.data.vectors import SharedTerm, SimilarityMatrix, Working
from matinee.library import Comparison, Library
from matinee.pipeline.methods import SIMILAR

RESPECTS = {"watched": "who watched them", "liked": "who liked them", "lsa": "topics", "plot": "words of the plot"}
TERMS = {"count": "word", "tfidf": "word", "ratings": "rater", "genres": "genre"}
MAX_SHOWN_TERMS = 20


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("films", nargs="*", metavar="FILM", help=f"two films, or more for a matrix: {FILM_HELP}")
    parser.add_argument("--pairs", metavar="FILE", help="a table whose first two columns are ids")
    parser.add_argument(
        "--working", action="store_true", help="for two films: the shared words or raters, the dot product and norms"
    )
    add_options(parser, SimilarOptions, SIMILAR, only=FOR_A_PAIR)
    add_format(parser)
    add_plot(parser, "a heat map")


def run(args: Namespace) -> None:
    if args.films if args.pairs else len(args.films) < 2:
        raise MatineeError("Name two films or more, with quotes round a title of several words, or give --pairs FILE.")
    if args.working and len(args.films) != 2:
        raise MatineeError("--working is for two films.")
    if args.plot and args.pairs:
        raise MatineeError("--plot draws films that you name, not --pairs.")
    library = open_library(args).now()
    asked = options(args, SimilarOptions)
    if args.pairs:
        compare_pairs(library, args.pairs, asked, args.format)
        return
    if len(args.films) == 2:
        found = library.compare(*args.films, working=args.working, **asked)
        note(*dict.fromkeys(found.notes))
        write_comparison(found, args.format, TERMS.get(asked.get("method", ""), "term"))
    if len(args.films) > 2 or args.plot:
        similarities = library.similarity_matrix(args.films, **asked)
        title = f"Similarity by {asked.get('method', 'hybrid')}"
        if len(args.films) > 2:
            note(*dict.fromkeys(similarities.notes))
            write_matrix(similarities, args.format, title)
        if args.plot:
            from matinee.cli.charts import save_heat_map

            save_heat_map(args.plot, title, list(map(str, similarities.films)), similarities.matrix)


def write_comparison(found: Comparison, format: str, noun: str) -> None:
    row: dict[str, Any] = {"id": found.film.id, "other": found.other.id, "score": found.score, "why": found.why}
    working = found.working
    if format == "json":
        row["parts"] = found.parts
        if working:
            row["working"] = asdict(working) | {"shared": [term._asdict() for term in working.shared]}
        output.write_json(row)
    elif format == "csv" and working:
        output.write_csv(SharedTerm._fields, working.shared)
    elif format == "csv":
        output.write_csv(list(row), [row.values()])
    else:
        score = (f"{output.bar(found.score)} {found.score}", "cyan")
        output.table(f"{found.film} and {found.other}", ["", ""], [[score, found.why]])
        output.bars("Alike in", {RESPECTS.get(name, name): part for name, part in found.parts.items()}, ".2f", most=1)
        if working:
            show_working(found, working, noun)


def show_working(found: Comparison, working: Working, noun: str) -> None:
    shown = working.shared[:MAX_SHOWN_TERMS]
    rows = [[term, *(f"{value:g}" for value in values)] for term, *values in shown]
    if rest := working.shared[MAX_SHOWN_TERMS:]:
        rows.append([f"{len(rest):,} more", "", "", f"{sum(term.product for term in rest):g}"])
    if rows:
        output.table(counted(len(working.shared), f"shared {noun}"), [noun, ">x", ">y", ">product"], rows)
    steps = [
        ["x·y", f"{working.dot:g}", "the sum of the products"],
        ["|x|", f"{working.norms[0]:g}", f"the norm of {found.film}"],
        ["|y|", f"{working.norms[1]:g}", f"the norm of {found.other}"],
        ["score", f"{found.score:g}", working.formula if rows else f"no {noun} is shared"],
    ]
    output.table("The working", ["", ">", ""], steps)


def write_matrix(similarities: SimilarityMatrix, format: str, title: str) -> None:
    films = similarities.films
    matrix = [[float(f"{score:.6g}") for score in row] for row in similarities.matrix.tolist()]
    if format == "json":
        named = [{"id": film.id, "title": film.title, "year": film.year} for film in films]
        output.write_json({"films": named, "matrix": matrix})
    elif format == "csv":
        rows = ([film.id, film.title, film.year, *scores] for film, scores in zip(films, matrix, strict=True))
        output.write_csv(["id", "title", "year", *(str(film.id) for film in films)], rows)
    else:
        numbers = range(1, len(films) + 1)
        lines = (
            [number, film, *(f"{score:.3f}" for score in scores)]
            for number, film, scores in zip(numbers, films, matrix, strict=True)
        )
        output.table(title, [">", "", *(f">{number}" for number in numbers)], lines)


def compare_pairs(library: Library, path: str, asked: dict[str, Any], format: str) -> None:
    from matinee.sources.tables.pairs import read_pairs

    notes: list[str] = []
    rows: list[list[Any]] = []
    for ids in track("Comparing", read_pairs(path, lambda id: library.finder.by_id(id) is not None, notes)):
        if None in map(library.finder.by_id, ids):
            rows.append([*ids, None])
        else:
            found = library.compare(*(f"id:{id}" for id in ids), **asked)
            rows.append([found.film.id, found.other.id, found.score])
            notes += found.notes
    if unknown := sum(score is None for *_, score in rows):
        notes.append(f"No score for {unknown:,} of the {len(rows):,} pairs: an id is not in this library.")
    note(*dict.fromkeys(notes))
    output.write_rows(format, ["id", "other", "score"], rows)
