"""A task that no history shows: a few related films are a request for more of that kind."""

import numpy as np

from matinee.data.arrays import Texts, starts_of
from matinee.data.ratings import Ratings
from matinee.data.selection import Selection
from matinee.models.fitted import Fitted
from matinee.models.popularity import Popularity
from matinee.pipeline.rank import WHOLE
from matinee.pipeline.similar import SimilarItems
from matinee.training.holdouts import HoldoutTask, as_newcomers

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
    lengths = np.array([len(kind) for kind in kinds])
    films = np.concatenate(kinds).astype(np.int32)
    ones = np.ones(len(films), np.uint8)
    people = Ratings(
        Texts.of([""] * len(kinds)),
        starts_of(lengths),
        films,
        ones.astype(np.float32) * 5,
        np.zeros(len(films), np.uint32),
        ones,
    )
    places = np.arange(len(films)) - people.starts[:-1].repeat(lengths)
    is_named = places < rng.integers(*NAMED, len(kinds)).repeat(lengths)
    named = as_newcomers(people, is_named)
    return HoldoutTask(WHOLE, named, people.where(~is_named), named, THEME_WEIGHT, rewards_discovery=False)
