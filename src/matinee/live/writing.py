"""Checking and storing changes."""

import re
from collections.abc import Iterable
from dataclasses import replace
from time import time_ns
from typing import Any

from matinee.data.errors import MatineeError, NotFoundError
from matinee.live import Live, View
from matinee.live.inputs import MAX_FILMS, MAX_RATINGS, Facts, Rating, checked
from matinee.live.references import Reference
from matinee.store.changes import FilmChange, Rated


def add_ratings(live: Live, ratings: Iterable[Any], key: str | None) -> int:
    batch, view = checked(Rating, ratings, MAX_RATINGS), live.refresh()
    films = {id: _known(view, id) for id in dict.fromkeys(rating.film for rating in batch)}
    if unknown := [id for id, film in films.items() if film is None]:
        raise NotFoundError(
            f"Nothing was stored, because no film has {len(unknown):,} of the ids: {repr(unknown[:10])[1:-1]}. "
            "Add those films first."
        )
    rows = [Rated(r.user, film.names[0], r.rating, r.time) for r in batch if (film := films[r.film])]
    content = repr([(r.user, r.film, r.rating, r.time) for r in batch])
    return len(rows) * live.changes.rate(rows, key, content)


def add_films(live: Live, films: Iterable[Any]) -> int:
    batch, store = checked(Facts, films, MAX_FILMS), live.changes
    live.refresh()  # the slow part, before other writers have to wait
    with store.database.write() as session:
        view = live.apply(store.films(session))  # with what another server may have added just now
        revision, changed = max(view.revision, time_ns() // 1000), dict[str, FilmChange]()
        for facts in batch:
            cells, revision = facts.cells(), revision + 1
            before = changed.get(facts.id) or _known(view, facts.id) or _new(view, facts.id, cells)
            now = Reference.parse(before.names[-1]).facts() | before.facts | cells
            name = Reference.of(
                view.finder.names,
                now["id"],
                now["title"],
                now["year"] and int(now["year"]),
                now["imdb"] or "",
                now["tmdb"] or "",
            )
            after = replace(before, names=list(dict.fromkeys([*before.names, str(name)])), facts=before.facts | cells)
            if view.finder.by_id(facts.id) is None and not (before.withdrawn and after.withdrawn):
                after = replace(after, added=before.added or revision)
            if (after.facts, after.added) != (before.facts, before.added):
                changed[facts.id] = replace(after, revision=revision)
        store.save_films(session, changed.values())
    live.refresh()
    return len(changed)


def _known(view: View, id: str) -> FilmChange | None:
    """What is stored of the film with this id, even if a build has left it out as withdrawn."""
    overlay = view.overlay
    if (row := view.finder.by_id(id)) is None:
        return gone if (gone := overlay.absent.get(id)) and gone.withdrawn else None
    return overlay.changes.get(row) or FilmChange([str(Reference.to(view.model.films[row], view.finder.names))])


def _new(view: View, id: str, cells: dict[str, Any]) -> FilmChange:
    if "title" not in cells:
        raise NotFoundError(f"No film in this library has the id {id!r}. To add one, give its title.")
    if view.model.films.numeric_ids and id.isdecimal() and not re.fullmatch("0|[1-9][0-9]{0,14}", id):
        raise MatineeError(f"This library's ids are numbers, so {id!r} needs at most 15 digits and no leading zero.")
    year, links = cells.get("year"), (cells.get(link) or "" for link in ("imdb", "tmdb"))
    return FilmChange([str(Reference.of(view.finder.names, id, cells["title"], year and int(year), *links))])
