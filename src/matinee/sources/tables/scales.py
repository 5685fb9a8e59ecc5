"""Ratings as people write them, and what they are out of."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.sources.tables.values import is_blank, number

SCALES = (5, 10, 100)
EMPTY, ODD = -1, -2  # in an array: a cell with nothing in it, and one that could not be read
OUT_OF = re.compile(r"/ ?(\d+(?:[.,]\d+)?)(?: ?stars?)?$|(stars?)$|%$", re.IGNORECASE)


class Mark(NamedTuple):
    score: float  # NaN if the cell is no rating
    top: float = 0  # what it is out of, where the cell says so


def mark_of(cell: str) -> Mark:
    """From "4", "8/10", "4 stars", "80%" or "★★★½"."""
    if cell and not cell.strip("★*½☆⭐\ufe0f"):
        return Mark(sum(map(cell.count, "★*⭐")) + cell.count("½") / 2, 5)
    if found := OUT_OF.search(cell):
        top = number(found[1]) if found[1] else 5 if found[2] else 100
        return Mark(number(cell[: found.start()]), top)
    return Mark(number(cell))


def own_stars(cells: Sequence[str], scales: Sequence[int]) -> tuple[list[float | None], int]:
    """One person's ratings out of 5, and their scale: the smallest that holds 95%, so that a slip does not move it."""
    known = {cell: mark_of(cell) for cell in set(cells)}
    marks = [known[cell] for cell in cells]
    plain = [score for score, top in marks if not top and score >= 0]
    scale = next((top for top in scales if sum(score > top for score in plain) <= len(plain) // 20), scales[-1])
    shares = [score / (top or scale) for score, top in marks]
    return [max(0.5, round(5 * share, 3)) if 0 <= share <= 1 else None for share in shares], scale


def scores(cells: Sequence[str]) -> list[float]:
    """Many people's ratings, on their column's own scale; else `EMPTY` or `ODD`."""
    found = [mark_of(cell).score for cell in cells]
    if {score for score in found if not math.isnan(score)} == {-1, 1}:  # thumbs down and up
        found = [0 if score == -1 else score for score in found]
    return [
        score if 0 <= score < 1e6 else EMPTY if is_blank(cell) else ODD
        for cell, score in zip(cells, found, strict=True)
    ]


def scale_of(ratings: Array) -> int | None:
    """The smallest scale that holds 99% of the ratings, or all but one that is far off it."""
    given = int(np.count_nonzero(ratings >= 0))
    for top in SCALES:
        over = int(np.count_nonzero(ratings > top))
        if over <= given / 100 or (over == 1 and given > 5 and np.nanmax(ratings) > 2 * top):
            return top
    return None


def in_fives(stars: Array, where: str, whole: Array | None = None) -> Array:
    """Put `scores` out of 5, in place, and mark those that are off the scale: their own, or that of the `whole`."""
    whole = stars if whole is None else whole
    if not (top := scale_of(whole)):
        raise MatineeError(
            f"{where}: ratings reach {whole.max():g}, but must be out of 5, 10 or 100. "
            "If they count views, say so with --column plays=NAME."
        )
    bad: Array = (stars == ODD) | (stars > top)
    stars[bad | (stars == EMPTY)] = np.nan
    if not ((whole > 1) & (whole <= top)).any():  # all ones mean watched; noughts and ones mean disliked and liked
        stars[:] = 1 + 4 * stars if ((whole >= 0) & (whole < 1)).any() else np.nan
    elif top != 5:
        stars /= top / 5
    return bad
