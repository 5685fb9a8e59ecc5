"""Ranked lists in each format."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache
from itertools import chain, count
from typing import Any

from matinee.cli import output
from matinee.cli.common import add_format, add_plot
from matinee.cli.terminal import note
from matinee.data.errors import MatineeError
from matinee.data.fields import value_of
from matinee.data.films import Film, Films
from matinee.data.picks import Pick, Picks

NOTHING = "No film fits {} with these options."


def add_output(parser: ArgumentParser) -> None:
    add_format(parser, "letterboxd")
    add_plot(parser)


def show(args: Namespace, lists: list[Picks], key: str, heading: str) -> None:
    """`key` names the first column; `heading` takes the list's subject."""
    note(*dict.fromkeys(line for picks in lists for line in picks.notes))
    note(*(NOTHING.format(picks.subject) for picks in lists if not picks))
    if args.plot:
        from matinee.cli.charts import save_bars

        save_bars(
            args.plot, {heading.format(picks.subject): [(str(p.film), p.score) for p in picks] for picks in lists}
        )
    if args.format == "json":
        documents = [{key: _subject(picks), "picks": [pick.to_dict() for pick in picks]} for picks in lists]
        output.write_json(documents if len(documents) > 1 else documents[0])
    elif args.format == "csv":
        _csv(lists, key)
    elif args.format == "letterboxd":
        films = dict.fromkeys(pick.film for picks in lists for pick in picks)
        output.write_csv(
            ["imdbID", "tmdbID", "Title", "Year"], ([f.text("imdb"), f.text("tmdb"), f.title, f.year] for f in films)
        )
    else:
        for picks in filter(None, lists):
            _table(picks, heading)


def stream(args: Namespace, films: Films, lists: Iterator[Picks], key: str, heading: str) -> None:
    """Very many lists, written as they come. CSV and JSON leave out the reasons, which would take most of the time."""
    if args.plot or args.format == "letterboxd":
        raise MatineeError("A chart or a Letterboxd list is for a few lists, not for all.")
    first = next(lists)  # an error comes before any output
    lists = chain([first], lists)
    if args.format == "csv":
        _stream_csv(films, lists, key, first)
    elif args.format == "json":
        described = cache(lambda row: dict(zip(("id", "title", "year"), _facts(films[row]), strict=True)))

        def brief(pick: Pick) -> dict[str, Any]:
            row = described(pick.film.row) | {"score": pick.score}
            return row | {"fields": pick.fields} if first.shown else row

        for number, picks in enumerate(lists):
            document = {key: _subject(picks), "picks": list(map(brief, picks))}
            print("," if number else "[", output.as_json(document))
        print("]")
    else:
        for picks in lists:
            if picks:
                _table(picks, heading)
            else:
                note(*picks.notes, NOTHING.format(picks.subject))


def _stream_csv(films: Films, lists: Iterator[Picks], key: str, first: Picks) -> None:
    """Each film's cells are quoted once, however many lists it is in."""
    columns = first.columns()
    facts = cache(lambda row: output.csv_cells(_facts(films[row])))
    ending = cache(lambda row: output.csv_cells(["", *_shown(films[row], columns)]) + "\n" if columns else "\n")

    def lines(picks: Picks) -> str:
        subject = output.csv_cells([_subject(picks)])
        ranked = zip(count(first.offset + 1), picks.rows.tolist(), picks.scores.tolist())
        return "".join([f"{subject},{rank},{facts(row)},{score:.6g}{ending(row)}" for rank, row, score in ranked])

    output.write_lines([key, "rank", "id", "title", "year", "score", *columns], map(lines, lists))


def _facts(film: Film) -> tuple[Any, ...]:
    return film.id, film.title, film.year


def _shown(film: Film, columns: dict[str, str]) -> list[Any]:
    """A cell for each field that was asked for."""
    values = (value_of(film, field) for field in columns.values())
    return ["|".join(value) if isinstance(value, list) else value for value in values]


def _subject(picks: Picks) -> str | int:
    return picks.subject.id if isinstance(picks.subject, Film) else picks.subject


def _csv(lists: list[Picks], key: str) -> None:
    people = list(lists[0].predictions)
    stars = ["predicted"] if people else []
    if len(people) > 1:
        stars += [f"predicted {name}" for name in people]
    columns = lists[0].columns(beside=["url"])

    def row(pick: Pick) -> list[Any]:
        predicted = [pick.predicted, *map(pick.predictions.get, people)][: len(stars)]
        usual = [_subject(pick.picks), pick.rank, *_facts(pick.film), pick.score, pick.why, pick.film.url]
        return [*usual, *predicted, *_shown(pick.film, columns)]

    headings = [key, "rank", "id", "title", "year", "score", "why", "url", *stars, *columns]
    output.write_csv(headings, map(row, chain(*lists)))


def _table(picks: Picks, heading: str) -> None:
    people = list(picks.predictions)
    most = max(1, picks.scores.max(initial=0))
    stars = [f">{name}" for name in people] if len(people) > 1 else [">Stars"] * len(people)
    columns = {field: field for field in picks.shown}
    rows = (
        [
            (pick.rank, "dim"),
            (
                pick.film,
                f"bold link {url}" if (url := pick.film.url) and url.isprintable() and " " not in url else "bold",
            ),
            (f"{output.bar(pick.score / most)} {pick.score:.2f}", "cyan"),
            *((f"★ {value:.1f}" if value else "", "yellow") for value in map(pick.predictions.get, people)),
            *("" if cell is None else cell for cell in _shown(pick.film, columns)),
            pick.why,
        ]
        for pick in picks
    )
    output.table(heading.format(picks.subject), [">", "Film", ">Score", *stars, *columns, "Why"], rows)
