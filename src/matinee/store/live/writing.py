"""Checking and storing changes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from time import time, time_ns
from typing import Any

from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.fields import RESERVED, public_fields
from matinee.store.changes import REMOVED, Event, FilmChange
from matinee.store.live import Live, View
from matinee.store.live.catalogue import cells_of
from matinee.store.live.inputs import MAX_FILMS, MAX_OWN_FIELDS, MAX_RATINGS, Facts, Rating, checked
from matinee.store.live.references import Reference

IDS_NAMED = 10  # in an error


def add_ratings(live: Live, ratings: Iterable[Any], key: str | None) -> int:
    """Store a batch, and give its size: 0 if its key came before."""
    batch = checked(Rating, ratings, MAX_RATINGS)
    view = live.refresh()
    films = {id: _known(view, id) for id in dict.fromkeys(rating.film for rating in batch)}
    keys = {id: film.key for id, film in films.items() if film is not None}
    unknown = [repr(id) for id in films if id not in keys]
    if unknown:
        raise NotFoundError(
            f"Nothing was stored, because no film has {len(unknown):,} of the ids: {', '.join(unknown[:IDS_NAMED])}. "
            "Add those films first."
        )
    viewings = [Event(each.user, keys[each.film], each.stars, each.time) for each in batch if each.is_viewing]
    unwanted = [Event(each.user, keys[each.film], None, each.time) for each in batch if each.turns_down]
    content = repr(list(map(_said, batch)))
    return len(batch) if live.changes.rate(viewings, key, content, unwanted) else 0


def _said(rating: Rating) -> tuple[Any, ...]:
    said = (rating.user, rating.film, rating.stars, rating.time)
    return said if rating.is_viewing else (*said, rating.outcome(), rating.turns_down)


def remove_rating(live: Live, person: str, id: str) -> int:
    """Take back a person's rating and viewings of a film, or that they turned it down. Gives 1 if there was any."""
    view = live.refresh()
    taste = live.user(person, view)
    film = _known(view, id)
    if film is None:
        raise NotFoundError(f"No film in this library has the id {id!r}.")
    times = taste.times[taste.films == view.finder.by_id(id)].tolist()
    # A withdrawn film is in nobody's history, but its ratings would come back with it.
    if times or film.withdrawn:
        when = max([int(time()), *times])  # a source's dates may be ahead of our clock
        live.changes.rate([Event(person, film.key, REMOVED, when)])
    live.changes.allow(person, film.key)
    return int(bool(times) or view.finder.by_id(id) in taste.unwanted.tolist())


def add_films(live: Live, films: Iterable[Any]) -> int:
    """Store new and changed films, and give how many differ now."""
    batch = checked(Facts, films, MAX_FILMS)
    store = live.changes
    live.refresh()  # the slow part, before other writers have to wait
    changed: dict[str, FilmChange] = {}
    with store.database.write() as session:
        view = live.apply(store.films(session))  # with what another server may have added just now
        last = max(view.revision, time_ns() // 1000)
        for revision, (facts, own) in enumerate(zip(batch, _own_cells(view, batch), strict=True), last + 1):
            cells = facts.cells() | own
            before = changed.get(facts.id) or _known(view, facts.id) or _new(view, facts.id, cells)
            after = _edited(view, before, cells)
            if view.finder.by_id(facts.id) is None and not (before.withdrawn and after.withdrawn):
                after = replace(after, added=before.added or revision)
            if (after.facts, after.added) != (before.facts, before.added):
                changed[facts.id] = replace(after, revision=revision)
        store.save_films(session, changed.values())
    live.refresh()
    return len(changed)


def _own_cells(view: View, batch: Sequence[Facts]) -> list[dict[str, str | None]]:
    known = {field for field in public_fields(view.fitted.films) if field not in RESERVED}
    most = max(MAX_OWN_FIELDS, len(known))
    cells = []
    for row, facts in enumerate(batch, 1):
        try:
            cells.append(facts.own_cells(known))
        except MatineeError as error:
            raise MatineeError(f"Nothing was stored, because of row {row} of the batch. {error}") from None
        known.update(cells[-1])
        if len(known) > most:
            raise MatineeError(f"Nothing was stored, because a library has at most {most} fields of your own.")
    return cells


def _known(view: View, id: str) -> FilmChange | None:
    """What is stored of the film with this id, even if a build has left it out as withdrawn."""
    overlay = view.overlay
    if (row := view.finder.by_id(id)) is None:
        absent = overlay.absent.get(id)
        return absent if absent and absent.withdrawn else None
    return overlay.changes.get(row) or _untouched(view, cells_of(view.fitted.films[row]))


def _new(view: View, id: str, cells: dict[str, Any]) -> FilmChange:
    if "title" not in cells:
        raise NotFoundError(f"No film in this library has the id {id!r}. To add one, give its title.")
    if view.fitted.films.numeric_ids and id.isdecimal() and not re.fullmatch("0|[1-9][0-9]{0,14}", id):
        raise MatineeError(f"This library's ids are numbers, so {id!r} needs at most 15 digits and no leading zero.")
    return _untouched(view, cells | {"id": id})


def _untouched(view: View, facts: dict[str, Any]) -> FilmChange:
    return FilmChange([str(Reference.of(facts, view.finder.names))])


def _edited(view: View, film: FilmChange, cells: dict[str, Any]) -> FilmChange:
    """A new title, year or public id gives it one more name to be known by."""
    facts = film.facts | cells
    name = str(Reference.of(Reference.parse(film.names[-1]).facts() | facts, view.finder.names))
    return replace(film, names=film.names if name in film.names else [*film.names, name], facts=facts)
