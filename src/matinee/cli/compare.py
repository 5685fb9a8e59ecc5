from argparse import ArgumentParser, Namespace
from typing import Any

from matinee.cli import output
from matinee.cli.common import add_format, add_options, open_library, options
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.options import FOR_A_PAIR, SimilarOptions
from matinee.data.progress import track
from matinee.library import Library
from matinee.pipeline.methods import SIMILAR

RESPECTS = {"watched": "who watched them", "liked": "who liked them", "lsa": "topics", "plot": "words of the plot"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("films", nargs="*", metavar="FILM", help="two films")
    parser.add_argument("--pairs", metavar="FILE", help="a table whose first two columns are ids")
    add_options(parser, SimilarOptions, SIMILAR, only=FOR_A_PAIR)
    add_format(parser)


def run(args: Namespace) -> None:
    if len(args.films) != (0 if args.pairs else 2):
        raise MatineeError("Name two films, with quotes round a title of several words, or give --pairs FILE.")
    compare = compare_pairs if args.pairs else compare_two
    compare(open_library(args).now(), args)


def compare_two(library: Library, args: Namespace) -> None:
    found = library.compare(*args.films, **options(args, SimilarOptions))
    note(*dict.fromkeys(found.notes))
    row = {"id": found.film.id, "other": found.other.id, "score": found.score, "why": found.why}
    if args.format == "json":
        output.write_json(row | {"parts": found.parts})
    elif args.format == "csv":
        output.write_csv(list(row), [row.values()])
    else:
        score = f"{output.bar(found.score)} {found.score}", "cyan"
        output.table(f"{found.film} and {found.other}", ["", ""], [[score, found.why]])
        output.bars("Alike in", {RESPECTS.get(name, name): part for name, part in found.parts.items()}, ".2f", most=1)


def compare_pairs(library: Library, args: Namespace) -> None:
    from matinee.sources.tables.pairs import read_pairs

    notes, rows, asked = list[str](), list[list[Any]](), options(args, SimilarOptions)
    for ids in track("Comparing", read_pairs(args.pairs, lambda id: library.finder.by_id(id) is not None, notes)):
        if None in map(library.finder.by_id, ids):
            rows.append([*ids, None])
        else:
            found = library.compare(*(f"id:{id}" for id in ids), **asked)
            rows.append([found.film.id, found.other.id, found.score])
            notes += found.notes
    if unknown := sum(score is None for *_, score in rows):
        notes.append(f"No score for {unknown:,} of the {len(rows):,} pairs: an id is not in this library.")
    note(*dict.fromkeys(notes))
    output.write_rows(args.format, ["id", "other", "score"], rows)
