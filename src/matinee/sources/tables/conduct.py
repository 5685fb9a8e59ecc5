"""What the columns beside a rating say that a person did: events, statuses, likes and how much was watched."""

import math
import re
from collections.abc import Sequence
from typing import cast

from matinee.data import opinions
from matinee.data.opinions import Event
from matinee.data.reading import IGNORE, ambiguous
from matinee.sources.tables.columns import Roles
from matinee.sources.tables.layout import plain
from matinee.sources.tables.scales import mark_of
from matinee.sources.tables.values import is_blank, number

FIELDS = ("event", "seen", "watchlist", "progress", "viewing", "liked", "favourite", "disliked")
MEANINGS = {
    "watched": "the film was watched",
    "liked": "it was liked",
    "disliked": "it was disliked",
    "watchlist": "it is still to be seen",
    IGNORE: "none of these: skip such rows",
}
LARGEST_FRACTION = 2  # of a film; a viewer who rewinds passes 1


def events_of(roles: Roles, name: str, cells: Sequence[str]) -> list[Event]:
    """What each of these cells says, for one of `FIELDS`. One that says nothing more is "watched"."""
    if name == "event":
        return _named_events(roles, cells)
    if name == "progress":
        whole = _whole_film(roles)
        return [_by_share(cell, whole) for cell in cells]
    if name == "viewing":
        unit = 60 if "minute" in roles.column(name) else 1
        return [opinions.event_by_seconds(seconds_in(cell, unit)) for cell in cells]
    if name == "liked":
        return _thumbs(roles, cells)
    if name == "seen":  # where only the seen are ticked, a blank is a no
        blank_is_no = all(map(opinions.truth, roles.filled(roles.column(name))))
        unseen = (opinions.truth(cell) is False or (blank_is_no and is_blank(cell)) for cell in cells)
        no: Event = "abandoned" if roles.column(name).endswith(("completed", "finished")) else "watchlist"
        return [no if is_unseen else "watched" for is_unseen in unseen]
    ticked = cast(Event, "liked" if name == "favourite" else name)
    return [ticked if opinions.truth(cell) or opinions.event_of(cell) == ticked else "watched" for cell in cells]


def _named_events(roles: Roles, cells: Sequence[str]) -> list[Event]:
    heading = roles.heading("event")
    given = {plain(name) or name: cast(Event, meaning) for name, meaning in roles.reading.events.items()}

    def meaning_of(cell: str) -> Event | None:
        if is_blank(cell) or cell == heading:
            return "watched"
        return given.get(plain(cell) or cell) or opinions.event_of(cell)

    meanings = {cell: meaning_of(cell) for cell in set(cells)}
    if unknown := sorted(cell for cell, meaning in meanings.items() if not meaning):
        more = f" There are {len(unknown) - 1:,} more that are not known." if unknown[1:] else ""
        question = f"{roles.table.path}: what does {unknown[0][:60]!r} mean in the column {heading!r}?{more}"
        raise ambiguous(question, "events", {f"{unknown[0]}={event}": label for event, label in MEANINGS.items()})
    return [meanings[cell] or "watched" for cell in cells]


def _thumbs(roles: Roles, cells: Sequence[str]) -> list[Event]:
    """A plain no is a dislike, unless dislikes have another way of being said."""
    no_says_nothing = roles.has_any(("rating", "disliked")) or "-1" in roles.filled(roles.column("liked"))
    by_stars = {stars: event for event, stars in opinions.EVENT_STARS.items()}

    def meaning_of(cell: str) -> Event:
        if number(cell) == -1:
            return "disliked"
        if no_says_nothing and opinions.truth(cell) is False:
            return "watched"
        return by_stars.get(opinions.verdict_stars(cell) or 0) or "watched"

    return list(map(meaning_of, cells))


def _whole_film(roles: Roles) -> float:
    """What a column of progress reads when a film has been watched to its end: 1 or 100."""
    column = roles.column("progress")
    sample = roles.sample or roles.table.sample
    rows = zip(sample[column], sample[roles.column(roles.key)], strict=True)
    shares = [mark_of(cell).score for cell, film in rows if film]  # a row of totals names no film
    if re.search("ratio|fraction", column) and not re.search("percent|pct", column):
        return 100 if 2 * sum(share > LARGEST_FRACTION for share in shares) > len(shares) else 1
    return 100 if any(share >= LARGEST_FRACTION for share in shares) else 1


def _by_share(cell: str, whole: float) -> Event:
    score, own_top = mark_of(cell)
    return opinions.event_by_share(score / (own_top or whole))


def seconds_in(cell: str, unit: int) -> float:
    """From "01:30:00", or a number of units. NaN if it is neither."""
    pieces = cell.split(":")
    if len(pieces) == 1:
        return number(cell) * unit
    return math.fsum(number(piece) * 60**place for place, piece in enumerate(reversed(pieces[-3:])))
