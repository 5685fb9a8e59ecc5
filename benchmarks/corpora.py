"""The data that the benchmarks run on, and its splits, which are those of `matinee evaluate`.

A corpus is one of the names below, or anything that `matinee build` reads: a folder, a file or a download's name. The
names are looked for in the folder MATINEE_BENCH_DATA. Those that are not there are downloaded, if MovieLens has them.
"""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import polars
from timing import CACHE

import matinee
from matinee import building
from matinee.data.dataset import Dataset
from matinee.data.ratings import Ratings
from matinee.evaluation import metrics, splits
from matinee.models.fitted import Fitted
from matinee.sources.services import downloads

DATA = Path(os.environ.get("MATINEE_BENCH_DATA") or Path(__file__).parents[2] / "shared/data")
# Tags are left out: people tag the films whose ratings are hidden.
FILES = {
    "ml-latest-small": [
        "ml-latest-small/ratings.csv",
        "ml-latest-small/movies.csv",
        "catalogues/ml-latest-small-details.csv",
    ],
    "ml-100k": ["ml-100k/u.data", "ml-100k/u.item"],
    "ml-1m": ["ml-1m/ratings.dat", "ml-1m/movies.dat", "catalogues/ml-1m-details.csv"],
    "ml-1m-timed": ["ml-1m-timed/ratings.parquet", "ml-1m/movies.dat"],
    "letterboxd": ["letterboxd/ratings.parquet", "letterboxd/films.csv"],
}
FOLD = DATA / "judgements/ml-1m-test-fold.csv"
TESTED = 6100  # people, at most
VALIDATION_SEED = 100
KEPT_OUT, MOST_KEPT_OUT = 0.25, 1000  # of the people are newcomers
DRAWS = 4  # of a newcomer's named films
FEWEST_LIKED = 10  # of a newcomer


def sources(corpus):
    files = [DATA / file for file in FILES.get(corpus, ())]
    if files and all(file.exists() for file in files):
        return files
    if corpus in downloads.MOVIELENS:
        return [downloads.fetch(corpus)]  # as a path, so that it does not take the guide
    if not Path(corpus).exists():
        sys.exit(f"{corpus} is not in {DATA}. Name your own data, or a download such as ml-32m. See --help.")
    return [corpus]


def fans():
    """The largest real ratings at hand."""
    return "letterboxd" if at_hand(["letterboxd"]) else "ml-32m"


def large():
    """A folder of MovieLens 32M's size: made-up data with plots and casts if its generator is at hand, else itself."""
    generator = DATA.parent / "tools/synth.py"
    folder = CACHE / "synthetic-1"
    if not generator.exists():
        dataset = load("ml-32m")
        return as_folder("ml-32m", dataset.films, dataset.ratings)
    if not (folder / "ratings.csv").exists():
        subprocess.run([sys.executable, generator, folder, "1"], check=True)
    return folder


def as_folder(name, films, ratings):
    """As movies.csv and ratings.csv, with people and films numbered from 1 in their order."""
    folder = CACHE / name
    folder.mkdir(parents=True, exist_ok=True)
    facts = {field: films.text(field) for field in ("title", "genres", "languages") if field in films}
    facts |= {field: pd.array(films.number(field), "Int32") for field in ("year", "runtime") if field in films}
    pd.DataFrame({"movieId": np.arange(len(films)) + 1, **facts}).to_csv(folder / "movies.csv", index=False)
    columns = {"userId": ratings.owners() + 1, "movieId": ratings.films + 1, "rating": ratings.stars}
    if ratings.times.any():
        columns["timestamp"] = ratings.times
    polars.DataFrame(columns).write_csv(folder / "ratings.csv")
    return folder


def numbers(ids):
    return np.array(list(ids), int)


def at_hand(corpora):
    return [name for name in corpora if name in downloads.MOVIELENS or (DATA / FILES[name][0]).exists()]


@cache
def load(corpus):
    dataset = building.read(sources(corpus))
    films = dataset.films
    texts = {field: column for field, column in films.texts.items() if field != "tags"}
    return Dataset(replace(films, texts=texts), dataset.ratings)


def as_fitted(corpus):
    dataset = load(corpus)
    return Fitted(dataset.films, dataset.ratings, {})


def cut(corpus, split, seed=0):
    return _cut(load(corpus), split, seed)


def validation(corpus, split):
    """A split of the same kind, cut from what seed 0 leaves known."""
    outer = cut(corpus, split)
    return _cut(Dataset(outer.films, outer.train), "random" if split == "fold" else split, VALIDATION_SEED)


def _cut(dataset, split, seed):
    if split == "fold":
        return _published_fold(dataset)
    if split.startswith("newcomer "):
        return _newcomers(dataset, int(split.split()[1]), seed)
    return splits.make_split(dataset.films, dataset.ratings, split, seed, TESTED)


def _published_fold(dataset):
    """Anelli et al. 2022: the likes of ML-1M, among people and films that have ten, less their published test fold."""
    ratings = splits.liked(dataset.ratings)
    for _ in range(5):
        ratings = ratings.where(np.bincount(ratings.films)[ratings.films] >= 10)
        ratings = ratings.where(ratings.lengths.repeat(ratings.lengths) >= 10)
    ratings = ratings.take(np.flatnonzero(ratings.lengths))
    pairs = as_frame(dataset.films, ratings)[["userId", "movieId"]]
    fold = pd.read_csv(FOLD, dtype=str)
    is_hidden = pd.MultiIndex.from_frame(pairs).isin(pd.MultiIndex.from_frame(fold))
    known = ratings.where(~is_hidden)
    return splits.Split(dataset.films, np.arange(len(dataset.films)), known, known, ratings.where(is_hidden), None)


def _newcomers(dataset, named, seed):
    """Some people are kept out. Each names a few films that they liked, and the rest are to be found."""
    rng = np.random.default_rng(seed)
    ratings = dataset.ratings
    is_out = rng.random(len(ratings)) < min(KEPT_OUT, MOST_KEPT_OUT / len(ratings))
    liked = splits.liked(ratings)
    liked = liked.take(np.flatnonzero(is_out & (liked.lengths >= FEWEST_LIKED)).repeat(DRAWS))
    shuffled = np.lexsort((rng.random(len(liked.films)), liked.owners()))
    is_named = np.empty(len(shuffled), bool)
    is_named[shuffled] = np.arange(len(shuffled)) - liked.starts[:-1].repeat(liked.lengths) < named
    favourites = replace(liked, stars=np.full_like(liked.stars, 5), times=np.zeros_like(liked.times)).where(is_named)
    known = ratings.take(np.flatnonzero(~is_out))
    return splits.Split(dataset.films, np.arange(len(dataset.films)), known, favourites, liked.where(~is_named), None)


def ndcg(top, hidden: Ratings):
    """Mean NDCG of people by places, over those who have a liked film to find."""
    wanted = splits.liked(hidden)
    judged = np.flatnonzero(wanted.lengths)
    return float(metrics.accuracy(top[judged], wanted.take(judged))["ndcg"].mean())


def as_frame(films, ratings):
    people = np.array(ratings.people.tolist()).repeat(ratings.lengths)
    ids = np.array(films.text("id"))[ratings.films]
    return pd.DataFrame({"userId": people, "movieId": ids, "rating": ratings.stars, "timestamp": ratings.times})


def library_of(corpus):
    """Built once."""
    folder = CACHE / f"library-{Path(corpus).name}"
    return matinee.open(folder) if folder.exists() else matinee.build(*sources(corpus), library=folder)
