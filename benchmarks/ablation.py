"""What each signal is worth to the blends: NDCG@10 without it, on validation splits cut from the known ratings.

usage: ablation.py     needs ../shared and the `bench` extra. The hidden ratings of the published splits are not read.
"""

import sys
from functools import partial

import numpy as np
from timing import SHARED

from matinee import building
from matinee.data.options import RecommendOptions
from matinee.ranking import lists, training
from matinee.ranking.evidence import Evidence
from matinee.ranking.filters import Sieve
from matinee.signals.crowd import Crowd
from matinee.signals.from_ratings import head_size
from matinee.signals.model import Model

sys.path.append(str(SHARED / "tools"))
import holdout

DATA = SHARED / "data"
SETS = [
    ("ml-latest-small/ratings.csv", "ml-latest-small/movies.csv", "catalogues/ml-latest-small-details.csv"),
    ("ml-100k/u.data", "ml-100k/u.item"),
]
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


def scores(files, split):
    import pandas as pd

    known, hidden = holdout.split(holdout.split(holdout.read(DATA / files[0]), split)[0], split, 100)
    dataset = building.by_fame(building.read([known, *(DATA / file for file in files[1:])]))
    films, ratings, options = dataset.films, dataset.ratings, RecommendOptions(recent=split == "next")
    built, blend = Model(films, ratings, building.fit(dataset)), "recent" if options.recent else "whole"
    sheets = training.practise(built, Crowd.of(ratings), head_size(built.arrays["popularity.watched"]), dict)[1]
    train = partial(training.train, blend, [each for name, sheet in sheets if name == blend for each in sheet])
    for parts in SIGNALS.values():
        names = ["opinion dot/last" if any(part in name for part in parts) else name for name in Evidence(built).names]
        model = Model(films, ratings, {**built.arrays, **train(names)})  # every blend leaves that name out
        every = lists.recommend_to_all(model, ratings, options, Sieve(model).select(options))
        picks = [(int(picks.subject), pick.rank, pick.film.id) for picks in every for pick in picks]
        yield holdout.ndcg(hidden, pd.DataFrame(picks, columns=["user", "rank", "id"]))


if __name__ == "__main__":
    results = np.array([[list(scores(files, split)) for files in SETS] for split in SPLITS])
    change = (results / results[..., :1]).mean(1) - 1
    print(f"| without | {' | '.join(SPLITS)} |\n|---|--:|--:|--:|")
    for name, row in list(zip(SIGNALS, change.T, strict=True))[1:]:
        print(f"| {name} | {' | '.join(f'{value:+.1%}' for value in row)} |")
