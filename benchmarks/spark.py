"""Matinee on Spark beside Spark's own ALS. Prints Markdown.

Both start from Parquet files of a corpus without the panel of `fans.py`, whose histories measure their accuracy. ALS
has the settings that were best for implicit's. The start of Spark and the compiling of kernels are not timed.
"""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import als
import corpora
import numpy as np
import polars
from fans import Entrant, Panel
from implicit.cpu.als import AlternatingLeastSquares
from pyspark.ml.recommendation import ALS
from timing import duration, show, timed

import matinee
from matinee.spark import session

ROUNDS = 10  # Spark's default


def spark_als(spark, ratings, panel, settings, output):
    """Spark's confidence is 1 + alpha r where implicit's is alpha r, and its penalty grows with a row's ratings."""
    penalty = settings["regularization"] / panel.others.lengths.mean()
    estimator = ALS(userCol="userId", itemCol="movieId", implicitPrefs=True, maxIter=ROUNDS, seed=0)
    estimator.setParams(rank=settings["factors"], alpha=settings["alpha"], regParam=penalty)
    estimator.setNumBlocks(spark.sparkContext.defaultParallelism)  # quicker than the default of ten on a few cores
    known = spark.read.parquet(str(ratings)).where(f"rating >= {settings['least']}")
    building, model = timed(lambda: estimator.fit(known), most=1)
    listing, _ = timed(lambda: model.recommendForAllUsers(10).write.parquet(str(output)), most=1)

    # Spark cannot fold in a new person, so implicit does that with Spark's factors.
    folding = AlternatingLeastSquares(settings["factors"], settings["regularization"], settings["alpha"])
    folding.item_factors = np.zeros((len(panel.films), settings["factors"]), np.float32)
    factors = model.itemFactors.toPandas()
    folding.item_factors[factors.id - 1] = np.stack(factors.features)
    return building, listing, als.accuracy(folding, panel, settings)


def matinee_on_spark(films, ratings, panel, output):
    building, library = timed(lambda: matinee.build(films, ratings, engine="spark"), most=1)
    listing, _ = timed(lambda: library.recommend_on_spark(output), most=1)
    top = Entrant(library, panel).recommend(panel.history.shown)
    return building, listing, corpora.ndcg(top, panel.history.hidden)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default=corpora.fans(), help="your own ratings, or a download")
    parser.add_argument("--master")
    parser.add_argument("--factors", type=int, help="for ALS, in place of its most accurate number, which is slow")
    args = parser.parse_args()
    settings = als.tuned(args.corpus)
    settings["factors"] = args.factors or settings["factors"]
    panel = Panel(args.corpus)
    folder = corpora.as_folder("real", panel.films, panel.others)
    with session(args.master) as spark, TemporaryDirectory() as scratch:
        ratings = Path(scratch, "ratings.parquet")
        polars.read_csv(folder / "ratings.csv").write_parquet(ratings, row_group_size=2**18)
        spark.read.parquet(str(ratings)).count()
        results = {
            "Matinee on Spark": matinee_on_spark(folder / "movies.csv", ratings, panel, Path(scratch, "ours")),
            "Spark's ALS": spark_als(spark, ratings, panel, settings, Path(scratch, "theirs")),
        }
    rows = [
        {"method": name, "build": duration(building), "everyone's lists": duration(listing), "NDCG@10": ndcg}
        for name, (building, listing, ndcg) in results.items()
    ]
    show(f"{len(panel.others.films):,} ratings; ALS with {settings}", rows)
