"""A library fitted again without the hidden ratings, and the people to test it on."""

import time
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from matinee import building
from matinee.data.arrays import Array
from matinee.data.dataset import Dataset
from matinee.data.ratings import Ratings
from matinee.evaluation.splits import Split, reindexed
from matinee.models.encoders import meaning
from matinee.models.fitted import Fitted

MEANING = f"{meaning.ENCODED}.vectors"  # slow to encode, and owes nothing to ratings


@dataclass(frozen=True, eq=False)
class FittedSplit:
    """A `Split`, in the rows of the library that was fitted to its training ratings."""

    fitted: Fitted
    rows: Array  # where each of its films is in the whole library
    shown: Ratings
    hidden: Ratings
    among: Array | None
    fit_seconds: float

    @classmethod
    def of(cls, whole: Fitted, split: Split, notes: list[str]) -> Self:
        start = time.perf_counter()
        # People tag the films whose ratings are hidden.
        untagged = {field: texts for field, texts in split.films.texts.items() if field != "tags"}
        films = replace(split.films, texts=untagged)
        dataset = building.by_fame(Dataset(films, split.train))
        order = np.array([films.texts["id"].find(id) for id in dataset.films.text("id")])
        rows = split.rows[order]
        vectors = {}
        if MEANING in whole.arrays and "tags" in whole.films:
            notes.append("Meaning is left out: it was read from tags too, which leak. Build without the tags.")
        elif MEANING in whole.arrays:
            vectors[MEANING] = whole.arrays[MEANING][rows]
        return cls(
            fitted=building.fit(dataset, vectors),
            rows=rows,
            shown=reindexed(split.shown, order),
            hidden=reindexed(split.hidden, order),
            among=None if split.among is None else order.argsort()[split.among],
            fit_seconds=time.perf_counter() - start,
        )
