"""Matinee on Spark beside Spark's own ALS, and beside Matinee on one machine.

python benchmarks/spark.py ../shared/data/ml-latest-small [FOLDER ...] [--master URL]

Each folder holds movies.csv and ratings.csv. A random fifth of the ratings is hidden, and everything starts from the
rest as Parquet. ALS's settings are the best of GRID on a validation split of the first folder; that search, the
start of Spark and the compiling of kernels are not timed.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from pyspark.ml.recommendation import ALS
from timing import timed

import matinee
from matinee.spark import session

GRID = [{"rank": 32, "regParam": reg, "alpha": alpha} for reg, alpha in ((0.1, 1), (0.3, 1), (0.1, 0.3), (0.3, 3))]
TESTED = 3000  # people
DISCOUNT = 1 / np.log2(np.arange(2, 12))


def split(ratings):
    """The known ratings, and the hidden films that each tested person liked."""
    hidden = ratings.sample(frac=0.2, random_state=0)
    known = ratings.drop(hidden.index)
    liked = hidden[(hidden.rating >= 4) & hidden.userId.isin(known.userId)]
    return known, liked.groupby("userId").movieId.agg(list).sample(frac=1, random_state=0)[:TESTED]


def ndcg(lists, wanted):
    return np.mean([np.isin(lists[user], ids) @ DISCOUNT / DISCOUNT[: len(ids)].sum() for user, ids in wanted.items()])


def fit_als(spark, path, settings):
    blocks = spark.sparkContext.defaultParallelism  # quicker than the default of ten on a few cores
    als = ALS(userCol="userId", itemCol="movieId", implicitPrefs=True, maxIter=10, seed=0, **settings)
    return als.setNumBlocks(blocks).fit(spark.read.parquet(str(path)))


def als_lists(fitted, known, users):
    """ALS's own lists include what a person has seen. These do not, which is to its advantage."""
    people, films = (each.toPandas().set_index("id").features for each in (fitted.userFactors, fitted.itemFactors))
    vectors, seen = np.stack(films), known[known.userId.isin(users)].groupby("userId").movieId.agg(list)
    scores = ((user, np.where(films.index.isin(seen[user]), -np.inf, vectors @ people[user])) for user in users)
    return {user: films.index[np.argsort(-own)[:10]] for user, own in scores}


def tuned(spark, folder, scratch):
    known, wanted = split(split(pd.read_csv(folder / "ratings.csv"))[0])
    known.to_parquet(path := scratch / "validation.parquet", index=False)
    matinee.build(folder / "movies.csv", path, engine="spark")  # to warm up, as the search does for ALS
    return max(GRID, key=lambda each: ndcg(als_lists(fit_als(spark, path, each), known, wanted.index), wanted))


def compare(spark, folder, scratch, settings):
    known, wanted = split(pd.read_csv(folder / "ratings.csv"))
    known.to_parquet(path := scratch / "known.parquet", index=False, row_group_size=2**18)

    fitting, fitted = timed(lambda: fit_als(spark, path, settings), most=1)
    listing, _ = timed(lambda: fitted.recommendForAllUsers(10).write.parquet(str(scratch / "als")), most=1)
    yield "Spark's ALS", fitting, listing, ndcg(als_lists(fitted, known, wanted.index), wanted)

    fitting, library = timed(lambda: matinee.build(folder / "movies.csv", path, engine="spark"), most=1)
    listing, _ = timed(lambda: library.recommend_on_spark(scratch / "ours"), most=1)
    lists = pd.read_parquet(scratch / "ours").sort_values("rank").groupby("user").id.agg(list).rename(int)
    yield "Matinee on Spark", fitting, listing, ndcg(lists, wanted)

    fitting, library = timed(lambda: matinee.build(folder / "movies.csv", path), most=1)
    listing, every = timed(lambda: list(library.recommend_to_all()), most=1)
    lists = {int(picks.subject): [pick.film.id for pick in picks] for picks in every}
    yield "Matinee, local", fitting, listing, ndcg(lists, wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--master")
    args = parser.parse_args()
    with session(args.master) as spark:
        with TemporaryDirectory() as scratch:
            settings = tuned(spark, args.folders[0], Path(scratch))
        print(f"ALS: {settings}\n\n| data | method | build | everyone's lists | NDCG@10 |\n|---|---|--:|--:|--:|")
        for folder in args.folders:
            with TemporaryDirectory() as scratch:
                for name, fitting, listing, score in compare(spark, folder, Path(scratch), settings):
                    print(f"| {folder.name} | {name} | {fitting:.1f} s | {listing:.1f} s | {score:.4f} |", flush=True)


if __name__ == "__main__":
    main()
