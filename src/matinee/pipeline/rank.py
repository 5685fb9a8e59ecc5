"""Ranking with the MLPs that a build learnt. Each finds its inputs by name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from matinee.data.arrays import Array, strip_prefix
from matinee.models.fitted import Fitted
from matinee.models.histories import Histories
from matinee.models.mlp import MLP
from matinee.pipeline.features import FeatureExtractor

PREFIX = "rankers"
WHOLE, RECENT, COLD_START, STARS = "whole", "recent", "cold_start", "stars"
# The cold-start ranker learns with one more choice in each list, of any other film, so its logits compare between
# lists: less this, they are the logarithm of a chance.
OUTSIDE_OPTION_LOGIT = 6.5


class Extracted(NamedTuple):
    """The features of one person's candidates."""

    columns: dict[str, int]
    candidates: Array
    features: Array  # features by candidates

    def take(self, names: Sequence[str], films: Array) -> Array | None:
        """These features of these films, if all are here."""
        rows = [self.columns.get(name, -1) for name in names]
        places = (films[:, None] == self.candidates).argmax(1)
        if -1 in rows or not np.array_equal(self.candidates[places], films):
            return None
        taken: Array = self.features.take(places, 1).take(rows, 0)
        return taken


class Rankers:
    """Those of the named rankers that the library has, and one extractor for all of their features."""

    def __init__(self, fitted: Fitted, *names: str) -> None:
        stored = {name: strip_prefix(f"{PREFIX}.{name}", fitted.arrays) for name in names}
        mlps = {name: MLP.load(arrays) for name, arrays in stored.items() if arrays}
        self.extractor = FeatureExtractor(fitted, {feature for mlp in mlps.values() for feature in mlp.features})
        columns = self.extractor.columns
        # A Spark library keeps its rankers, so one of their features may have gone since.
        self._mlps = {name: mlp for name, mlp in mlps.items() if columns.keys() >= set(mlp.features)}
        self._inputs = {name: np.array([columns[each] for each in mlp.features]) for name, mlp in self._mlps.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._mlps

    def score(self, name: str, histories: Histories, candidates: Array) -> Array:
        """People by candidates."""
        features = self.extractor.extract(histories, candidates)
        if len(histories) == 1:
            histories.memo.setdefault(Extracted, Extracted(self.extractor.columns, candidates[0], features[0]))
        return self._mlps[name](features[:, self._inputs[name]])

    def score_picks(self, name: str, histories: Histories, picks: Array) -> Array:
        """The same for films that may just have been ranked, whose features are then at hand."""
        mlp = self._mlps[name]
        earlier: Extracted | None = histories.memo.get(Extracted)
        inputs = earlier.take(mlp.features, picks[0]) if earlier else None
        return self.score(name, histories, picks) if inputs is None else mlp(inputs[None])
