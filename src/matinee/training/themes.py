"""A task that no history shows: a few related films are a request for more of that kind."""

import numpy as np

from matinee.data.ratings import Ratings, Taste
from matinee.data.selection import Selection
from matinee.models.fitted import Fitted
from matinee.models.popularity import Popularity
from matinee.pipeline.rank import WHOLE
from matinee.pipeline.similar import SimilarItems
from matinee.training.holdouts import HoldoutTask

THEMES_PER_USER = 0.4
KIND_SIZE = 30  # a film's kind is so many of those most like it
NAMED = (1, 5)  # films of a kind that are named, from and below
THEME_WEIGHT = 0.04


def themed_task(fitted: Fitted, users: int, seed: int) -> HoldoutTask:
    """Each made-up person names a film and a few like it, and is to be given the others like it."""
    rng = np.random.default_rng(seed)
    popularity = fitted.cached(Popularity)
    head = popularity.head().members
    odds = np.sqrt(popularity.watched[head])
    themes = rng.choice(head, int(THEMES_PER_USER * users), p=odds / odds.sum())
    everything = Selection(np.ones(len(fitted.films), bool), whole=True)
    lists = SimilarItems(fitted).rank_many(themes, everything, KIND_SIZE)
    kinds = [np.append(theme, rng.permutation(others)) for theme, (others, _) in zip(themes, lists, strict=True)]
    cuts = list(zip(kinds, rng.integers(*NAMED, len(kinds)), strict=True))
    named = Ratings.of([Taste.of("", kind[:cut], stars=5) for kind, cut in cuts])
    hidden = Ratings.of([Taste.of("", kind[cut:], stars=5) for kind, cut in cuts])
    return HoldoutTask(WHOLE, named, hidden, named, THEME_WEIGHT, rewards_discovery=False)
