"""What each signal is worth to the blends: NDCG@10 without it, on validation splits cut from the known ratings.

usage: ablation.py     needs ../shared and the `bench` extra. The hidden ratings of the published splits are not read.
"""

from functools import partial

import numpy as np
from accuracy import BOTH, SETS, cut, ndcg, ratings_of, table
from matinee.models.from_ratings import head_size
from timing import DATA

from matinee import building
from matinee.data.options import RecommendOptions
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.pipeline import lists
from matinee.pipeline.features import FeatureExtractor
from matinee.pipeline.filters import ItemFilter
from matinee.training import rankers

SPLITS = ("later", "random", "next")
SIGNALS = {
    "nothing": (),
    "watched and liked vectors": ("watched dot", "watched cosine", "liked dot", "liked cosine"),
    "opinions": ("opinion",),
    "EASE links": ("ease/",),
    "order links": ("near/", "after/"),
    "content": ("genres/", "director/", "cast/", "keywords/", "series/", "lsa"),
    "popularity": ("fame", "quality", "age", "share", "buffs", "their time"),
    "latest films": ("/last",),
}


def scores(data, split):
    task = cut(split, cut(split, ratings_of(data), 0).known, 100)
    dataset = building.by_fame(building.read([task.known, *(DATA / file for file in SETS[data][1:])]))
    films, ratings, options = dataset.films, dataset.ratings, RecommendOptions(recent=split == "next")
    built, blend = Fitted(films, ratings, building.fit(dataset)), "recent" if options.recent else "whole"
    sheets = rankers.practise(
        built, PartitionedRatings.of(ratings), head_size(built.arrays["popularity.watched"]), dict
    )[1]
    train = partial(rankers.train, blend, sheets[blend])
    for parts in SIGNALS.values():
        names = [
            "opinion dot/last" if any(part in name for part in parts) else name
            for name in FeatureExtractor(built).names
        ]
        fitted = Fitted(films, ratings, {**built.arrays, **train(names)})  # every blend leaves that name out
        yield ndcg(task, lists.recommend_to_all(fitted, ratings, options, ItemFilter(fitted).select(options)))


if __name__ == "__main__":
    rows = {name: {"without": name} for name in SIGNALS}
    for split in SPLITS:
        results = np.array([list(scores(data, split)) for data in BOTH])
        for name, share in zip(SIGNALS, (results / results[:, :1]).mean(0), strict=True):
            rows[name][split] = f"{share - 1:+.1%}"
    del rows["nothing"]
    table("Change in NDCG@10", rows.values())
