"""The blends of a library, or fixed ones where it had too few ratings to learn from."""

import numpy as np

from matinee.data.arrays import Array, strip_prefix
from matinee.models.fitted import Fitted
from matinee.models.histories import Histories
from matinee.models.mlp import MLP, Linear
from matinee.pipeline.features import FeatureExtractor

FIXED = {
    "genres": 1.5, "director": 1, "cast": 2, "keywords": 4, "series": 1,
    "lsa cosine": 2, "meaning cosine": 4, "watched dot": 3, "ease": 4,
}  # fmt: skip


class Rankers:
    def __init__(self, fitted: Fitted, recent: bool) -> None:
        def net(name: str) -> MLP | None:
            return MLP(**arrays) if (arrays := strip_prefix(f"blends.{name}", fitted.arrays)) else None

        self.evidence = fitted.cached(FeatureExtractor)
        mix = {"last2": 0.5, "last10": 0.5} if recent else {"liked": 0.8, "watched": 0.2}
        weights = {f"{channel}/{name}": w * share for channel, w in FIXED.items() for name, share in mix.items()}
        weights |= {"fame": 0.12, "quality": 0.8}
        fixed = Linear(np.array([weights.get(name, 0) for name in self.evidence.names], np.float32))
        self.rated = net("recent" if recent else "whole") or net("whole") or fixed
        self.unrated, self._stars = net("unrated") or fixed, net("stars")
        self.has_stars = bool(fitted.arrays["popularity.histogram"].any())

    def stars(self, people: Histories, films: Array, features: Array | None = None) -> Array:
        """The stars that people would give, for people by films."""
        stars: Array = self.evidence.popularity.usual_stars[films] + people.offset
        if self._stars:
            stars += self._stars(self.evidence.features(people, films) if features is None else features)
        return stars.clip(0.5, 5)
