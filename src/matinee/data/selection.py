"""The films that a list may hold."""

from typing import Any

import numpy as np

from matinee.data.arrays import Array


class Selection:
    """`allowed` marks rows of the catalogue. `whole` says that no filter narrowed them.

    A method keeps in `prepared` whatever it works out for these films, since one selection serves many questions.
    """

    def __init__(self, allowed: Array, whole: bool = False) -> None:
        self.allowed = allowed
        self.whole = whole
        self.rows = np.flatnonzero(allowed)
        self.prepared: dict[Any, Any] = {}
