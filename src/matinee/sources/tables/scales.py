"""Ratings as people write them, and what they are out of."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from matinee.data import opinions
from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.reading import EACH, IGNORE, LIKES, ReadOptions, ambiguous
from matinee.sources.tables.values import is_blank, number

TOPS = (5, 10, 100)
UNREADABLE = -1.0  # in place of stars. NaN is a film that was watched and not rated
OUT_OF = re.compile(r"(?:/|out of) ?(\d+(?:[.,]\d+)?)(?: ?stars?)?$|(stars?)$|%$", re.IGNORECASE)
FULL_STARS = "★*⭐"
SLIP_SHARE = 0.01  # of the ratings may be above their scale's top, as slips
FEW_SLIPS = 2  # among few ratings, this many may be up to the share below
FEW_SLIPS_SHARE = 0.05
DOUBTFUL_SHARE = 0.1  # with more than this above the top, the scale is a larger one
ENOUGH_TO_TELL_A_SLIP = 6  # ratings
COMMON_ZEROS = 0.05  # a larger share of zeros than this may well stand for "not rated"
Tally = Mapping[str, int]  # how often each cell occurs in a column


class Mark(NamedTuple):
    score: float  # NaN if the cell is no number
    top: float = 0  # what it is out of, where the cell says so


def mark_of(cell: str) -> Mark:
    """From "4", "8/10", "4 stars", "80%" or "★★★½"."""
    if cell and not cell.strip(f"{FULL_STARS}½☆\ufe0f"):
        return Mark(sum(map(cell.count, FULL_STARS)) + cell.count("½") / 2, 5)
    found = OUT_OF.search(cell)
    if not found:
        return Mark(number(cell))
    score = number(cell[: found.start()])
    if found[1]:
        return Mark(score, number(found[1]))
    return Mark(score, 5 if found[2] else 100)


def is_rating(cell: str) -> bool:
    return not math.isnan(mark_of(cell).score) or opinions.verdict_stars(cell) is not None


@dataclass(frozen=True)
class Scale:
    """How a column's numbers become stars out of 5."""

    top: float
    bottom: float | None = None  # of a scale that runs from dislike to like, such as -1 to 1
    unrated: tuple[float, ...] = ()  # the numbers that stand for no rating

    def __str__(self) -> str:
        if self.top in self.unrated:
            return "watched, without stars"
        if self.bottom is not None:
            return "dislikes and likes" if self.top == 1 else f"from {self.bottom:g} to {self.top:g}"
        return f"out of {self.top:g}" + "".join(f", where {mark:g} is not rated" for mark in self.unrated)

    def stars(self, scores: Array) -> Array:
        """NaN for no rating, and `UNREADABLE` for a score that is off the scale."""
        if self.bottom is None:
            stars = scores / (self.top / 5)
            stars.clip(min=opinions.LOWEST_STARS, out=stars)
        else:
            span = opinions.LIKED_STARS - opinions.DISLIKED_STARS
            stars = opinions.DISLIKED_STARS + (scores - self.bottom) * (span / (self.top - self.bottom))
        stars[(scores > self.top) | (scores < (self.bottom or 0))] = UNREADABLE
        for mark in self.unrated:
            stars[scores == mark] = np.nan
        return np.asarray(stars)

    def read(self, cell: str) -> float:
        """The stars of one cell. One that says what it is out of is taken at its word."""
        if is_blank(cell):
            return math.nan
        score, own_top = mark_of(cell)
        if math.isnan(score):
            return opinions.verdict_stars(cell) or UNREADABLE
        scale = Scale(own_top) if own_top > 0 else self
        return float(scale.stars(np.array([score]))[0])


@dataclass(frozen=True)
class RatingColumn:
    """What is known of a column of ratings before its cells are counted."""

    path: str
    heading: str
    reading: ReadOptions
    top: float | None = None  # where its heading or its service says so
    zero: str | None = None  # likewise, as the option `zero`
    least_top: float = 5
    is_one_persons: bool = False

    @property
    def where(self) -> str:
        return f"{self.path}, column {self.heading!r}"

    def scale(self, tally: Tally) -> Scale:
        """The scale that the options name, or else the one that the cells show beyond doubt."""
        self._check_readable(tally)
        scores = Counter[float]()
        for cell, count in tally.items():
            score, own_top = mark_of(cell)
            if not own_top and not math.isnan(score):
                scores[score] += count
        given = self.reading.scale if self.reading.scale != EACH else None
        if given in (LIKES, 1):
            return Scale(1, bottom=-1 if min(scores, default=0) < 0 else 0)
        top = float(given) if given else self.top
        if not scores:
            return Scale(top or 5) if top or not _are_verdicts(tally) else Scale(1, bottom=0)
        if scale := self._two_sided(scores, top):
            return scale
        scale = Scale(
            top or max(self._top(scores), self.least_top),
            unrated=(-1,) if scores[-1] > FEW_SLIPS_SHARE * scores.total() else (),
        )
        if scores[0] and self._zero(scores, scale.top) == "unrated":
            return replace(scale, unrated=(*scale.unrated, 0))
        return scale

    def _check_readable(self, tally: Tally) -> None:
        filled = [cell for cell in tally if not is_blank(cell) and cell != self.heading]
        if filled and not any(map(is_rating, filled)):
            question = f"{self.where} holds no ratings that can be read, only the like of {min(filled)[:40]!r}."
            choices = {f"{IGNORE}={self.heading}": "leave it out, and count every row as watched"}
            raise ambiguous(f"{question} Unless you write them as numbers, it must be left out.", "columns", choices)

    def _two_sided(self, scores: Counter[float], top: float | None) -> Scale | None:
        """Thumbs, or marks on both sides of nought."""
        lowest = min(scores)
        highest = max(scores)
        below = sum(count for score, count in scores.items() if score < 0 and score != -1)
        if below > DOUBTFUL_SHARE * scores.total() and below > 1:
            reach = top or math.ceil(max(highest, -lowest))
            return Scale(reach, bottom=-reach)
        if top or self.least_top > 5 or _count_above(scores, 1) > SLIP_SHARE * scores.total():
            return None
        if scores[-1]:
            return Scale(1, bottom=-1)
        if not self.is_one_persons:
            return Scale(1, bottom=0) if lowest < 1 else Scale(1, unrated=(1,))
        if set(scores) == {1} and scores[1] > FEW_SLIPS:
            question = f"{self.where}: every rating is 1. Is that a like, or one star?"
            raise ambiguous(question, "scale", {LIKES: "a like", "5": "one star out of 5"})
        return None if set(scores) <= {0.5, 1} else Scale(1, bottom=0)

    def _top(self, scores: Counter[float]) -> float:
        """The smallest top that holds all but a few slips."""
        total = scores.total()
        for top, larger in zip(TOPS, (*TOPS[1:], None), strict=True):
            above = _count_above(scores, top)
            are_far_off = above == _count_above(scores, 2 * top)  # as 45 is, for 4.5
            are_few = above <= max(1, DOUBTFUL_SHARE * total)
            if above <= SLIP_SHARE * total or above <= min(FEW_SLIPS, FEW_SLIPS_SHARE * total):
                break
            if are_few and are_far_off and total >= ENOUGH_TO_TELL_A_SLIP:
                break
            is_rare = above <= max(FEW_SLIPS_SHARE * total, min(FEW_SLIPS, DOUBTFUL_SHARE * total))
            if larger and (is_rare or (are_few and are_far_off and total > 2)):
                raise self._which_top(f"only {above:,} of {total:,} ratings pass {top}", top, top_of(max(scores)))
        else:
            question = f"{self.where}: ratings reach {max(scores):g}, but must be out of 5, 10 or 100. What are they?"
            choices = {f"plays={self.heading}": "counts of views", f"{IGNORE}={self.heading}": "nothing to read"}
            raise ambiguous(question, "columns", choices)
        if top == 100 and max(scores) <= 20:
            raise self._which_top(f"the highest rating is {max(scores):g}", 20, 100)
        return top

    def _which_top(self, evidence: str, *tops: int | None) -> MatineeError:
        choices = {str(top): f"out of {top}" for top in tops if top}
        return ambiguous(f"{self.where}: {evidence}. What are they out of?", "scale", choices)

    def _zero(self, scores: Counter[float], top: float) -> str:
        if meaning := self.reading.zero or self.zero:
            return meaning
        if top == 5 and all(score.is_integer() for score in scores if scores[score]):
            return "unrated"  # five whole stars begin at one
        if scores[0] <= COMMON_ZEROS * scores.total():
            return "lowest"
        question = f"{self.where}: {scores[0]:,} of {scores.total():,} ratings are 0. What does 0 mean?"
        raise ambiguous(question, "zero", {"unrated": "watched, but not rated", "lowest": "the lowest rating"})


def top_of(score: float) -> int | None:
    """The smallest usual scale that holds this score."""
    return next((top for top in TOPS if score <= top), None)


def _count_above(scores: Counter[float], top: float) -> int:
    return sum(count for score, count in scores.items() if score > top)


def _are_verdicts(tally: Tally) -> bool:
    return any(opinions.verdict_stars(cell) for cell in tally)
