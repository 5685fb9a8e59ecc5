"""Features: everything that the models say about candidates for a person, as one named stack."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.models.base import Feature, Relation, Signal
from matinee.models.fitted import Fitted
from matinee.models.histories import WEIGHTINGS, Histories
from matinee.models.item_stats import ItemStats
from matinee.models.registry import fitted_models


def feature_name(signal: Signal, weighting: str) -> str:
    return f"{signal.name}/{weighting}"


def histories_of(fitted: Fitted, people: Ratings) -> Histories:
    """The last few are kept, since a list's reasons and stars ask for them again."""
    return fitted.cached(_weigher)(people)


def _weigher(fitted: Fitted) -> Callable[[Ratings], Histories]:
    return lru_cache(2)(partial(Histories.of, expected_stars=fitted.cached(ItemStats).expected_stars))


class FeatureExtractor:
    """Works out the `wanted` features, and any others that come with them; by default, all."""

    def __init__(self, fitted: Fitted, wanted: Collection[str] | None = None) -> None:
        def is_wanted(features: Sequence[Feature]) -> bool:
            return any(wanted is None or feature.name in wanted for feature in features)

        models = fitted_models(fitted)
        relations = [relation for model in models for relation in model.relations]
        self.relations = [relation for relation in relations if is_wanted(list(_features_of(relation)))]
        self.models = [model for model in models if is_wanted(model.features)]
        self.features = [feature for relation in self.relations for feature in _features_of(relation)]
        self.features += [feature for model in self.models for feature in model.features]
        self.columns = {feature.name: column for column, feature in enumerate(self.features)}

    def extract(self, histories: Histories, candidates: Array, affinities: Sequence[Array] | None = None) -> Array:
        """People by features by candidates. A caller who has the relations' `affinities` already may give them."""
        if affinities is None:
            affinities = [relation.table.affinity(histories, candidates) for relation in self.relations]
        stack = [affinity.reshape(len(histories), -1, candidates.shape[1]) for affinity in affinities]
        stack += [model.feature_values(histories, candidates) for model in self.models]
        return np.concatenate(stack, 1)


def _features_of(relation: Relation) -> Iterator[Feature]:
    for signal in relation.signals:
        for weighting in WEIGHTINGS:
            yield Feature(
                feature_name(signal, weighting),
                needs_ratings=signal.needs_ratings,
                sequential=signal.sequential or weighting == "last2",
                learned=weighting in signal.weightings,
            )
