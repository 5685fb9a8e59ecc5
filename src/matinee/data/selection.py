"""The films that a list may hold."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from matinee.data.arrays import Array


class Selection:
    """`allowed` marks rows of the catalogue. `whole` says that no filter narrowed them.

    A method keeps in `prepared` whatever it works out for these films, since one selection serves many questions.
    """

    def __init__(self, allowed: Array, whole: bool = False, notes: Sequence[str] = ()) -> None:
        self.allowed = allowed
        self.whole = whole
        self.notes = notes  # what the filters left out for lack of a fact, and what emptied it
        self.rows = np.flatnonzero(allowed)
        self.prepared: dict[Any, Any] = {}
