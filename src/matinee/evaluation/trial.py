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
from matinee.signals.model import Model

TELLTALES = ("tags", "reviews")  # people write these about the films whose ratings are hidden


@dataclass(frozen=True, eq=False)
class Trial:
    model: Model
    shown: Ratings
    hidden: Ratings
    among: Array | None
    seconds: float  # that the fit took

    @classmethod
    def of(cls, whole: Model, split: Split) -> Self:
        start = time.perf_counter()
        films = replace(split.films, texts={f: texts for f, texts in split.films.texts.items() if f not in TELLTALES})
        dataset = building.by_fame(Dataset(films, split.known))
        order = np.array([films.texts["id"].find(id) for id in dataset.films.text("id")])
        arrays = building.fit(dataset)
        among = None if split.among is None else order.argsort()[split.among]
        model = Model(dataset.films, dataset.ratings, arrays)
        return cls(model, moved(split.shown, order), moved(split.hidden, order), among, time.perf_counter() - start)
