"""A library fitted again without the hidden ratings, and the people to test it on."""

import time
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from matinee import building
from matinee.data.arrays import Array
from matinee.data.dataset import Dataset
from matinee.data.ratings import Ratings
from matinee.evaluation.splits import Split, moved
from matinee.models.encoders import meaning
from matinee.models.fitted import Fitted

MEANING = f"{meaning.ENCODED}.vectors"  # slow to encode, and owes nothing to ratings


@dataclass(frozen=True, eq=False)
class Trial:
    fitted: Fitted
    shown: Ratings
    hidden: Ratings
    among: Array | None
    seconds: float  # that the fit took

    @classmethod
    def of(cls, whole: Fitted, split: Split, notes: list[str]) -> Self:
        start = time.perf_counter()
        # People tag the films whose ratings are hidden.
        films = replace(split.films, texts={f: texts for f, texts in split.films.texts.items() if f != "tags"})
        dataset = building.by_fame(Dataset(films, split.known))
        order = np.array([films.texts["id"].find(id) for id in dataset.films.text("id")])
        vectors = {}
        if MEANING in whole.arrays and "tags" in whole.films:
            notes.append("Meaning is left out: it was read from tags too, which leak. Build without the tags.")
        elif MEANING in whole.arrays:
            vectors[MEANING] = whole.arrays[MEANING][split.rows[order]]
        fitted = building.fit(dataset, vectors)
        among = None if split.among is None else order.argsort()[split.among]
        return cls(fitted, moved(split.shown, order), moved(split.hidden, order), among, time.perf_counter() - start)
