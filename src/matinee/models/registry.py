"""The models of the default method. This is the only place that lists them."""

import zlib
from collections.abc import Iterable
from functools import partial
from typing import TypeVar

from matinee.data.arrays import Arrays, add_prefix
from matinee.kernels.threads import in_parallel
from matinee.models.base import Model
from matinee.models.co_liking import CoLiking
from matinee.models.content import Content
from matinee.models.ease import EASE
from matinee.models.encoders.looks import Looks
from matinee.models.encoders.lsa import LSA
from matinee.models.encoders.meaning import Meaning
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.kindred import Kindred
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.models.svd import LikedSVD, OpinionSVD, WatchedSVD
from matinee.models.title_index import TitleIndex
from matinee.models.transitions import Transitions
from matinee.models.words import WordCounts

M = TypeVar("M", bound=type[Model])

# A model comes after those that it requires.
MODELS: list[type[Model]] = [
    TitleIndex,
    WordCounts,
    Content,
    LSA,
    Kindred,
    Meaning,
    Looks,
    Popularity,
    EASE,
    CoLiking,
    Transitions,
    WatchedSVD,
    LikedSVD,
    OpinionSVD,
    ItemStats,
]
PIPELINE_VERSION = 1  # raise it when the rankers' training, the cold-start model or a cached index changes


def register(model: M) -> M:
    """Add a model. Each library is fitted again when it is next opened."""
    MODELS.append(model)
    return model


def signature() -> str:
    """Equal for two Matinees that derive the same arrays from the same data."""
    described = repr([PIPELINE_VERSION, *(model.signature() for model in MODELS)])
    return f"{zlib.crc32(described.encode()):08x}"


def fitted_models(fitted: Fitted) -> list[Model]:
    """Those that this library has arrays for."""
    return [fitted.cached(model) for model in MODELS if model.is_in(fitted)]


def fit_models(fitted: Fitted, ratings: PartitionedRatings, models: Iterable[type[Model]]) -> Arrays:
    """These models' arrays. Those that do not wait for each other are fitted side by side."""
    waiting = list(models)
    arrays: Arrays = {}
    while waiting:
        ready = [model for model in waiting if not set(model.requires) & set(waiting)]
        waiting = [model for model in waiting if model not in ready]
        fit = partial(_fit_one, fitted=fitted.with_arrays(arrays), ratings=ratings)
        for more in in_parallel(fit, ready):
            arrays = {**arrays, **more}
    return arrays


def _fit_one(model: type[Model], fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
    return add_prefix(model.name, model.fit(fitted, ratings))
