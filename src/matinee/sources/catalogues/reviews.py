"""A table with a row for each review."""

import html
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np

from matinee.data.arrays import Array
from matinee.data.dataset import Reviews
from matinee.data.errors import AmbiguousError
from matinee.sources.catalogues.parts import Part, part_of
from matinee.sources.tables import cells
from matinee.sources.tables.columns import Roles
from matinee.sources.tables.scales import UNREADABLE
from matinee.sources.tables.values import NO_IDS, plain_ids

LONGEST = 6000  # characters of a film's reviews that join its description
MOST = 12  # reviews that share them
MARKUP = re.compile(r"</?[a-z][a-z\d]*(?:\s[^<>]*)?/?>", re.IGNORECASE)


@dataclass(eq=False)
class Reviewed:
    part: Part  # the films
    reviews: Reviews  # its films are places in the part


def prose(text: str) -> str:
    """On one line, without HTML."""
    return cells.one_line(html.unescape(MARKUP.sub(" ", text)))


def load(roles: Roles, report: list[str]) -> Reviewed:
    table = roles.table
    naming = [roles.key, "year"] if roles.key == "title" and "year" in roles else [roles.key]
    wanted = [name for name in (*naming, "user", "account", "rating", "review") if name in roles]
    raw = dict(zip(wanted, table.cells([roles.column(name) for name in wanted]), strict=True))
    texts = [prose(cells.text(cell)) for cell in raw["review"]]
    kept = [at for at, text in enumerate(texts) if text and raw[roles.key][at] and text not in table.header]
    raw = {name: [column[at] for at in kept] for name, column in raw.items()}
    films: dict[tuple[str, ...], int] = {}
    places = [films.setdefault(film, len(films)) for film in zip(*(raw[name] for name in naming), strict=True)]
    fields = {name: [roles.column(name)] for name in naming}
    part = part_of(table, fields, {roles.column(name): [film[at] for film in films] for at, name in enumerate(naming)})
    part.rated = True
    part.aside = True
    stars = _stars(roles, raw.get("rating", [""] * len(kept)))
    report.append(f"{table.path}: read {len(kept):,} reviews of {len(films):,} films.")
    people = ["" if person in NO_IDS else person for person in plain_ids(raw.get("user", [""] * len(kept)))]
    if "account" in raw:
        people = [person and f"{account}-{person}" for account, person in zip(raw["account"], people, strict=True)]
    return Reviewed(part, Reviews(np.array(places, np.int32), people, [texts[at] for at in kept], stars))


def _stars(roles: Roles, marks: list[str]) -> Array:
    """They only show which reviews have been judged, so a scale that is in doubt leaves them unknown."""
    stars = np.full(len(marks), np.nan, np.float32)
    if "rating" in roles:
        with suppress(AmbiguousError):
            scale = roles.rating_column().scale(Counter(marks))
            stars[:] = list(map(cache(scale.read), marks))
    stars[stars == UNREADABLE] = np.nan
    return stars


def gathered(tables: Sequence[Reviewed], place: Array) -> Reviews:
    """The reviews of the catalogue's films. `place` is where each of the parts' rows went."""
    placed = [Reviews(), *(table.reviews.renumbered(place[table.part.rows]) for table in tables)]
    return Reviews(
        np.concatenate([each.films for each in placed]),
        [person for each in placed for person in each.people],
        [text for each in placed for text in each.texts],
        np.concatenate([each.stars for each in placed]),
    )


def descriptions(reviews: Reviews) -> dict[int, str]:
    """For each reviewed film, the openings of a spread of its reviews."""
    by_film = defaultdict[int, dict[str, None]](dict)
    for film, text in zip(reviews.films.tolist(), reviews.texts, strict=True):
        by_film[film][text] = None
    spread = {film: list(texts)[:: math.ceil(len(texts) / MOST)] for film, texts in by_film.items()}
    return {film: " ".join(opening(t, LONGEST // len(texts) - 1) for t in texts) for film, texts in spread.items()}


def opening(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0]
