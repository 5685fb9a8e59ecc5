"""Stored ratings and erasures, laid over the ratings of a library or of its sources."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from matinee.data.arrays import Arrays, Texts
from matinee.data.entries import latest_rating
from matinee.data.ratings import ENTRIES, Ratings, Taste
from matinee.data.splice import order_of, spliced
from matinee.store.changes import REMOVED, Rated, digest
from matinee.store.live.catalogue import Overlay


def with_ratings(taste: Taste, ratings: Sequence[Rated], overlay: Overlay) -> Taste:
    """A person's built history with their live ratings. Applying them again changes nothing."""
    if not ratings:
        return taste
    columns = (column.tolist() for column in (taste.stars, taste.times, taste.plays))
    known = dict(zip(taste.films.tolist(), zip(*columns, strict=True), strict=True))
    for live in ratings:
        row = overlay.row(live.film)
        if row is None:
            continue
        stars, time, plays = known.get(row, (math.nan, 0, 1))
        # A library has one time for a film. Where that is the live one, a build took it from a watch, not the stars.
        rated = 0 if time == live.time else time
        latest, _ = latest_rating([(None if math.isnan(stars) else stars, rated), (live.stars, live.rated)])
        time = max(time, live.time)
        if latest == REMOVED and time <= live.rated:
            known.pop(row, None)
        else:
            known[row] = (latest or math.nan, time, plays)
    return Taste.of(taste.name, list(known), *zip(*known.values(), strict=True))


def everyone(people: Ratings, ratings: Sequence[Rated], erased: Collection[str], overlay: Overlay) -> Ratings:
    """With the live ratings, and without what erased people did before they were erased."""
    if not ratings and not erased:
        return people
    rows = {name: row for row, name in enumerate(people.people)}
    gone = {name for name in rows if digest(name) in erased} if erased else set()
    told: dict[str, list[Rated]] = {}
    for rating in ratings:
        told.setdefault(rating.person, []).append(rating)

    def built(name: str) -> Taste:
        return people[rows[name]] if name in rows and name not in gone else Taste.of(name, [])

    fresh = Ratings.of([with_ratings(built(name), own, overlay) for name, own in told.items()])
    order = order_of(len(people), np.array([rows.setdefault(name, len(rows)) for name in told], int))
    order = np.delete(order, [rows[name] for name in gone - told.keys()])
    names = Texts(**spliced(people.people.arrays(), fresh.people.arrays(), order))
    return Ratings(names, **spliced(_columns(people), _columns(fresh), order))


def _columns(people: Ratings) -> Arrays:
    return {name: getattr(people, name) for name in ("starts", *ENTRIES)}
