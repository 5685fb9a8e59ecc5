"""The films that a list may hold."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import no_films


class Verdict(NamedTuple):
    """What one filter says of every film."""

    passed: Array
    unknown: Array | None = None  # the films that failed only because they lack the fact
    fact: str = ""  # as in "whose runtime is unknown"
    notes: tuple[str, ...] = ()


class Selection:
    """`allowed` marks rows of the catalogue. `whole` says that no filter narrowed them.

    A method keeps in `prepared` whatever it works out for these films, since one selection serves many questions.
    """

    def __init__(
        self, allowed: Array, whole: bool = False, notes: Sequence[str] = (), reserve: Array | None = None
    ) -> None:
        self.allowed = allowed
        self.whole = whole
        self.notes = notes  # what the filters left out for lack of a fact, and what emptied it
        self.reserve = no_films() if reserve is None else reserve  # let in, in this order, where a list needs more
        self.rows = np.flatnonzero(allowed)
        self.prepared: dict[Any, Any] = {}

    def without(self, films: Array) -> "Selection":
        """`films` are rows, or marks."""
        kept = np.ones(len(self.allowed), bool)
        kept[films] = False
        return Selection(self.allowed & kept, self.whole, self.notes, self.reserve[kept[self.reserve]])

    def widened(self, size: int) -> "Selection":
        """With as much of the reserve as makes `size` films."""
        more = self.reserve[: max(0, size - len(self.rows))]
        if not len(more):
            return self
        if (Selection, len(more)) not in self.prepared:
            allowed = self.allowed.copy()
            allowed[more] = True
            self.prepared[Selection, len(more)] = Selection(allowed)
        wider: Selection = self.prepared[Selection, len(more)]
        return wider
