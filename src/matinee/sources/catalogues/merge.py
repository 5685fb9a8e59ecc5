"""The one catalogue that several tables make."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

from matinee.data import titles
from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.films import NUMBERS, Films
from matinee.sources.catalogues.joins import LINKS, NOWHERE, Joiner
from matinee.sources.catalogues.parts import Part, joined


def merged(parts: Sequence[Part], report: list[str]) -> tuple[Films, Array]:
    """The catalogue, and where in it each of the parts' `rows` went."""
    joiner = Joiner(report)
    joiner.add_all(parts)
    parts = sorted(filter(len, parts), key=lambda part: part.rated)
    listing = [part for part in parts if not part.aside and (part.rated or "title" in part.columns)] or parts
    order = list(dict.fromkeys(row for part in listing for row in part.rows if row != NOWHERE))
    if not order:
        raise MatineeError(" ".join(["Found no films. Expected a table of films or ratings.", *report[:4]]))
    place = np.full(len(joiner.names) + 1, -1)  # the last place is that of `NOWHERE`
    place[order] = range(len(order))
    for part in parts:
        if unknown := np.count_nonzero(place[[row for row in part.rows if row != NOWHERE]] < 0):
            why = "are not in the catalogue" if part.aside else "have no title and no rating"
            report.append(f"{part.table.path}: skipped {unknown:,} films that {why}.")
    columns = filled(parts, len(joiner.names))
    for link, row, id in joiner.wrong_links:
        if columns[link][row] == id:
            columns[link][row] = None
    columns = {name: [cells[row] for row in order] for name, cells in columns.items()}
    main = max(listing, key=claim_to_ids).space
    own = [joiner.ids[main].get(row, "") for row in order]
    names = [joiner.names[row] for row in order]
    columns["id"] = all_ids(own, columns)
    if untitled := sum(not known for known in names):
        report.append(
            f"{untitled:,} films have no title, so their ids stand in. Add a table of titles, such as movies.csv."
        )
    columns["title"] = [title or id for title, id in zip(columns["title"], columns["id"], strict=True)]
    columns["aka"] = [
        joined(name for name in known if name != title) if len(known) > 1 else ""
        for known, title in zip(names, columns["title"], strict=True)
    ]
    numeric = any(own) and all(re.fullmatch(r"|0|[1-9][0-9]{0,14}", id) for id in own)
    return Films.of(columns, numeric), place


def claim_to_ids(part: Part) -> tuple[bool, bool]:
    """The library takes the ids of the first table of ratings, or else of the first table with ids."""
    return bool(part.space), part.rated and part.space not in LINKS


def filled(parts: Sequence[Part], size: int) -> dict[str, list[Any]]:
    """Earlier parts win a field, and later ones fill its gaps."""
    columns: dict[str, list[Any]] = {name: [None] * size for name in ("title", "year", *LINKS)}
    for part in parts:
        for name in [name for name in part.columns if name not in ("id", "aka")]:
            column = columns.setdefault(name, [None] * size)
            for row, cell in zip(part.rows, part[name], strict=True):
                if row != NOWHERE and not column[row] and (cell or name in NUMBERS):
                    column[row] = cell
    return columns


def all_ids(own: list[str], columns: dict[str, list[Any]]) -> list[str]:
    """Films without an id of the main namespace get a readable one."""
    ids = list(own)
    taken = set(own)
    uses = Counter[str]()
    for at in (at for at, id in enumerate(own) if not id):
        title, year, imdb, tmdb = (columns[name][at] for name in ("title", "year", *LINKS))
        base = imdb or (f"tmdb-{tmdb}" if tmdb else slug(f"{title or ''} {year or ''}"))
        id = base
        while id in taken:
            uses[base] += 1
            id = f"{base}-{uses[base] + 1}"
        taken.add(id)
        ids[at] = id
    return ids


def slug(name: str) -> str:
    """As in `heat-1995`. Never a bare number, which would look like a source's id."""
    unaccented = titles.ACCENTS.sub("", normalize("NFKD", name.replace("'", "")))
    words = "-".join(titles.WORD.findall(normalize("NFC", unaccented).lower()))
    return words if words and not words.isdecimal() else f"film-{words}".rstrip("-")
