"""Why a person is offered a film, and the words for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from matinee.data.arrays import Array
from matinee.data.films import Film
from matinee.data.ratings import Taste

FOND = 3.5  # stars from which a reason says "liked", not "watched"
LIKED_SHARE = 0.5  # a liked film is named before a merely watched one, if it counts for this share of that
SECOND_SHARE = 0.6  # a second film is named if it counts for this share of the first
CREDITS = {"director": "directed by {}", "cast": "with {}"}


def listed(names: Sequence[str]) -> str:
    """As in "A, B and C"."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def counted(count: int, noun: str = "film") -> str:
    """As in "1 film" and "2,000 films"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


@dataclass(frozen=True)
class Reason:
    """The person's films that lead to a pick, if any, and a remark on the pick."""

    remark: str = ""
    causes: tuple[str, ...] = ()
    verb: str = "liked"

    @classmethod
    def because(cls, pick: Film, causes: Sequence[Film], liked: bool, remark: str = "") -> Self:
        """A cause with the pick's own title is given its year."""
        title = pick.title
        names = tuple(str(cause) if cause.title == title else cause.title for cause in causes)
        return cls(remark, names, "liked" if liked else "watched")

    def __str__(self) -> str:
        if not self.causes:
            return self.remark
        because = f"because you {self.verb} {listed(self.causes)}"
        return f"{because}; {self.remark}" if self.remark else because

    def about(self, name: str) -> str:
        """The short form, for one member of a group."""
        return f"{name} {self.verb} {listed(self.causes)}" if self.causes else f"{name}: {self.remark}"


def main_causes(taste: Taste, attributions: Array) -> list[tuple[list[int], bool]]:
    """For each pick: the places in the history of up to two films that count most, and whether both were liked.

    `attributions` is picks by the person's films. Only those above zero are named.
    """
    if not len(taste):
        return [([], False)] * len(attributions)
    of_liked = attributions * (taste.stars >= FOND)
    liked = of_liked.max(1) > LIKED_SHARE * attributions.max(1)
    attributions = np.where(liked[:, None], of_liked, attributions)
    picks = np.arange(len(attributions))
    first = attributions.argmax(1)
    most = attributions[picks, first]
    attributions[picks, first] = 0
    second = attributions.argmax(1)
    names_second = attributions[picks, second] > SECOND_SHARE * most
    counts = np.where(most > 0, 1 + names_second, 0)
    columns = (column.tolist() for column in (first, second, counts, liked))
    return [([one, two][:count], is_liked) for one, two, count, is_liked in zip(*columns, strict=True)]
