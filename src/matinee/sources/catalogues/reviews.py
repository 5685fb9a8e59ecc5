"""A table with a row for each review."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from matinee.data.arrays import Array
from matinee.data.dataset import Reviews
from matinee.sources.catalogues.parts import Part, key_of, part_of
from matinee.sources.tables import cells, scales
from matinee.sources.tables.columns import Fields
from matinee.sources.tables.reader import Table
from matinee.sources.tables.values import plain_ids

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


def load(table: Table, fields: Fields, report: list[str]) -> Reviewed:
    key = key_of(fields)
    naming = {key: fields[key][:1]}
    if key == "title" and "year" in fields:
        naming["year"] = fields["year"][:1]
    wanted = [name for name in (*naming, "user", "rating", "review") if name in fields]
    raw = dict(zip(wanted, table.cells([fields[name][0] for name in wanted]), strict=True))
    texts = [prose(cells.text(cell)) for cell in raw["review"]]
    keep = [at for at, text in enumerate(texts) if text and raw[key][at] and text not in table.header]
    raw = {name: [column[at] for at in keep] for name, column in raw.items()}
    films: dict[tuple[str, ...], int] = {}
    places = [films.setdefault(film, len(films)) for film in zip(*(raw[name] for name in naming), strict=True)]
    part = part_of(table, naming, {naming[name][0]: [film[at] for film in films] for at, name in enumerate(naming)})
    part.rated = part.aside = True
    stars = np.array(scales.scores(raw.get("rating", [""] * len(keep))), np.float32)
    if scales.scale_of(stars):
        scales.in_fives(stars, table.path)
    else:
        stars[:] = np.nan
    report.append(f"{table.path}: read {len(keep):,} reviews of {len(films):,} films.")
    people = plain_ids(raw.get("user", [""] * len(keep)))
    return Reviewed(part, Reviews(np.array(places, np.int32), people, [texts[at] for at in keep], stars))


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
