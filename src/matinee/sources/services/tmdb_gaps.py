"""Which films lack facts, asking TMDB for them, and a dataset with its replies."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from matinee.data.dataset import Dataset
from matinee.data.films import NUMBERS, Film, Films
from matinee.sources.services import TMDB_SOURCE, tmdb, tmdb_cache

WANTED = ("overview", "director", "cast", "keywords", "languages", "poster")  # a film that lacks one is asked about


def lacking(films: Films) -> list[Film]:
    whole = np.logical_and.reduce(
        [films.texts[f].filled() if f in films else np.zeros(len(films), bool) for f in WANTED]
    )
    return [films[row] for row in np.flatnonzero(~whole | (films.number("model_written") == 1)).tolist()]


def ask(films: Films, key: str | None, limit: int | None) -> list[str]:
    wanted = lacking(films)
    known = tmdb_cache.known(wanted)
    waiting = [film for film in wanted if film.row not in known and tmdb_cache.name_of(film)]
    asked = waiting[:limit]
    causes = tmdb_cache.fetch(asked, tmdb.Tmdb(key or "")) if asked else []
    unknown = sum(not facts for facts in tmdb_cache.known(asked).values())
    unmatched = f"; it has no sure match for {unknown:,}" if unknown else ""
    report = [f"Asked TMDB about {len(asked):,} films{unmatched}."]
    if causes:
        report.append(f"{len(causes):,} films went unanswered ({causes[-1]}). Run this again to retry them.")
    if left := len(waiting) - len(asked):
        report.append(f"{left:,} films are left to ask about. Run this again to go on.")
    if nameless := len(wanted) - len(known) - len(waiting):
        report.append(f"{nameless:,} films cannot be looked up, as they have no year and no IMDb or TMDB id.")
    return report


def enriched(dataset: Dataset) -> Dataset:
    """With TMDB's saved replies in its gaps, and in place of model-written facts. The user's own facts stay."""
    films = dataset.films
    changes = defaultdict[str, dict[int, Any]](dict)
    for row, facts in tmdb_cache.known(lacking(films)).items():
        film = films[row]
        cells = {field: film.number(field) if field in NUMBERS else film.text(field) for field in facts}
        guessed = facts.keys() & film.values("guide_fields")
        for field, fact in facts.items():
            is_gap = not cells[field] or field in guessed or (field == "title" and not tmdb.names_of(film))
            if is_gap and fact and fact != cells[field]:
                changes[field][row] = fact
        if guessed and all(facts[field] for field in guessed):
            changes["model_written"][row] = np.nan
        if replaced := {field for field in guessed if facts[field]}:
            changes["guide_fields"][row] = "|".join(
                each for each in film.values("guide_fields") if each not in replaced
            )
    count = len({row for cells in changes.values() for row in cells})
    dataset.report.append(f"TMDB filled gaps in {count:,} films." if count else "TMDB has nothing more to add.")
    if not count:
        return dataset
    for field, column in changes.items():
        films = films.having(field, column)
    dataset.report.append(tmdb.NOTICE)
    return replace(dataset, films=films, sources=list(dict.fromkeys([*dataset.sources, TMDB_SOURCE])))
