"""A dataset with what the guide knows: in the gaps of its films and, if asked, as more films."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from matinee.data.dataset import Dataset
from matinee.data.films import LISTS, NUMBERS, Films
from matinee.data.progress import report
from matinee.guide import Entry, entries
from matinee.guide.joining import rows_of
from matinee.sources.catalogues.merge import all_ids

FACTS = ("genres", "director", "cast", "countries", "languages", "runtime", "series", "suits", "keywords", "overview")
ESTIMATES = ("reach", "liking")


def with_guide(dataset: Dataset, is_movielens: bool) -> Dataset:
    """MovieLens also takes the guide's titles, which are the ones in use, and the films that it lacks."""
    report("Reading the guide")
    guide = entries()
    films = dataset.films
    rows = rows_of(guide, films)
    lines = [f"The guide knows {len(rows):,} of the {len(films):,} films. Its model-written facts only fill gaps."]
    more = [place for place in range(len(guide)) if place not in rows] if is_movielens else []
    if more:
        lines.append(f"The guide added {len(more):,} films.")
        rows |= {place: row for row, place in enumerate(more, len(films))}
    if rows:
        known = {row: guide[place] for place, row in rows.items()}
        films = Films.of(_filled(films, known, len(more), is_movielens), films.numeric_ids)
    return replace(dataset, films=films, report=dataset.report + lines)


def reach_of(films: Films) -> Any:
    """The guide's reach of each film; -1 where it has none."""
    guide = entries()
    reach = np.full(len(films), -1.0)
    for place, row in rows_of(guide, films).items():
        reach[row] = float(guide[place].reach)
    return reach


def _filled(films: Films, known: dict[int, Entry], more: int, retitle: bool) -> dict[str, list[Any]]:
    """Every column, with `more` rows, and with the entry of each row in its gaps."""
    fields = dict.fromkeys([*films.texts, *films.numbers, "aka", "year", "imdb", "tmdb", *FACTS, *ESTIMATES])
    columns = {field: _cells(films, field) + [None] * more for field in fields}
    size = len(films) + more
    filled: list[list[str]] = [[] for _ in range(size)]
    for field in (*FACTS, *ESTIMATES):
        column = columns[field]
        place = Entry._fields.index(field)
        for row, entry in known.items():
            if entry[place] and not column[row]:
                column[row] = _value(field, entry[place])
                if field in FACTS:
                    filled[row].append(field)
    for row, entry in known.items():
        own = columns["title"][row]
        columns["year"][row] = columns["year"][row] or int(entry.year)
        columns["title"][row] = title = entry.title if retitle else own
        names = [own, entry.title, *entry.aka.split(";"), *(columns["aka"][row] or "").split("|")]
        columns["aka"][row] = _other_titles(title, names)
    columns["id"] = all_ids(columns["id"], columns)
    columns["model_written"] = [1 if own else None for own in filled]
    columns["guide_fields"] = ["|".join(own) for own in filled]
    columns["guide_entry"] = [known[row].name if row in known else "" for row in range(size)]
    return columns


def _cells(films: Films, field: str) -> list[Any]:
    if field in NUMBERS:
        return [None if number != number else number for number in films.number(field).tolist()]
    return films.text(field)


def _value(field: str, written: str) -> str | float:
    if field in NUMBERS:
        return float(written)
    return written.replace(";", "|") if field in LISTS else written


def _other_titles(title: str, names: Sequence[str | None]) -> str:
    return "|".join(name for name in dict.fromkeys(names) if name and name != title)
