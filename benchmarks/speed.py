"""Every speed comparison, side by side in one run, written to docs/speed.md with a chart.

usage: speed.py [PART...]    parts: kernels, default, small, process, ease (default: all)

Needs ../shared and the `bench` extra. Made-up data and libraries are kept in .bench_cache. Timings are wall-clock, with
the compile cache warm. A part that is left out keeps its last result.
"""

import json
import os
import platform
import re
import sys
import time
from pathlib import Path

import nearest
import numpy as np
from threadpoolctl import threadpool_limits
from timing import CACHE, SHARED, Row, fastest, process, synthetic, table, timed

import matinee
from matinee.kernels.threads import cores

DOCS = Path(__file__).parents[1] / "docs"
TMDB = SHARED / "data/tmdb/movie_dataset.csv"
SMALL = SHARED / "data/ml-latest-small"
MATINEE = [sys.executable, "-m", "matinee"]

ALS = """
import sys, pandas as pd, scipy.sparse as sp, threadpoolctl
from implicit.als import AlternatingLeastSquares
threadpoolctl.threadpool_limits(1, "blas")
r = pd.read_csv(sys.argv[1], usecols=[0, 1, 2], dtype={"userId": "int32", "movieId": "int32", "rating": "float32"})
model = AlternatingLeastSquares(factors=128, iterations=15)
model.fit(sp.csr_matrix((r.rating, (r.userId, r.movieId))), show_progress=False)
model.save(sys.argv[2])
"""
USUAL_SCRIPT = """
import sys, pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
films = pd.read_csv(sys.argv[1])
text = films[["genres", "keywords", "tagline", "cast", "director"]].fillna("").agg(" ".join, axis=1)
scores = cosine_similarity(TfidfVectorizer().fit_transform(text))[films.index[films.title == "Avatar"][0]]
print(films.title[scores.argsort()[::-1][1:11]])
"""


def kernels():
    big = nearest.model_of(synthetic(1))
    races = [nearest.top_words(nearest.model_of(TMDB)), nearest.top_words(big), nearest.top_ratings(big)]
    return [fastest(rows) for rows in races]


def ease():
    return nearest.ease(nearest.model_of(synthetic(1)))


def each_time(work, items):
    """The mean seconds of one call, at the best number of BLAS threads."""

    def with_threads(threads):
        with threadpool_limits(threads, "blas"):
            return timed(lambda: [work(item) for item in items], most=3)[0] / len(items)

    return min(map(with_threads, {1, cores()}))


def default():
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix

    data, folder, saved = synthetic(1), CACHE / "library-1", CACHE / "als.npz"
    process(*MATINEE, "build", SMALL, "--library", CACHE / "small")  # warms the compile cache
    ours, our_peak = process(*MATINEE, "build", data, "--library", folder)
    theirs, their_peak = process(sys.executable, "-c", ALS, data / "ratings.csv", saved)
    peer = f"pandas and implicit ALS ({their_peak:.1f} GB)"
    rows = [Row(f"32M, CSV to a ready default library ({our_peak:.1f} GB)", peer, theirs, ours)]

    library, als, rng = matinee.open(folder), AlternatingLeastSquares.load(saved), np.random.default_rng(0)
    ratings, ids = library.fitted.ratings, np.array(library.films.text("id"), np.int32)
    matrix = csr_matrix((ratings.stars, ids[ratings.films], ratings.starts), (len(ratings), len(als.item_factors)))
    people = [(ratings[person], matrix[person]) for person in rng.choice(len(ratings), 500)]
    films = ids[ratings.films[rng.choice(len(ratings.films), 500)]].tolist()
    picks = each_time(lambda person: als.recommend(0, person[1], recalculate_user=True), people)
    similar = each_time(als.similar_items, films)
    for job, their_seconds, work, items in (
        ("default picks for a new person", picks, lambda p: list(library.recommend(taste=p[0])), people),
        (
            "default picks with reasons and stars",
            picks,
            lambda p: [x.to_dict() for x in library.recommend(taste=p[0])],
            people,
        ),
        ("default `similar`", similar, lambda film: list(library.similar(film)), films),
        ("default `similar`, 25 films", similar, lambda film: list(library.similar(film, n=25)), films),
    ):
        rows.append(Row(f"32M, {job}", "implicit ALS", their_seconds, each_time(work, items)))

    start = time.perf_counter()
    sum(map(len, library.recommend_to_all()))
    ours, start = time.perf_counter() - start, time.perf_counter()
    with threadpool_limits(1, "blas"):
        als.recommend(np.arange(1, len(ratings) + 1), matrix)
    return [*rows, Row("32M, default picks for all people", "implicit ALS", time.perf_counter() - start, ours)]


def small():
    import pandas as pd
    from lenskit import recommend, topn_pipeline
    from lenskit.data import from_interactions_df
    from lenskit.knn.ease import EASEScorer

    def fit():
        frame = pd.read_csv(SMALL / "ratings.csv").rename(columns={"userId": "user_id", "movieId": "item_id"})
        pipeline = topn_pipeline(EASEScorer(regularization=300), n=10)
        pipeline.train(from_interactions_df(frame))
        return pipeline

    (theirs, pipeline), (ours, library) = timed(fit, 15), timed(lambda: matinee.build(SMALL), 15)
    users = range(1, 201)
    their_picks = each_time(lambda user: recommend(pipeline, user), users)
    our_picks = each_time(lambda user: list(library.recommend(user=user)), users)
    return [
        Row("ml-latest-small, default build", "LensKit EASE", theirs, ours),
        Row("ml-latest-small, default picks", "LensKit EASE", their_picks, our_picks),
    ]


def whole_process():
    def seconds(*words):
        return min(process(*words)[0] for _ in range(5))

    tmdb, big = ["--library", CACHE / "tmdb"], ["--library", CACHE / "library-1"]
    script, build = seconds(sys.executable, "-c", USUAL_SCRIPT, TMDB), seconds(*MATINEE, "build", TMDB, *tmdb)
    answer = seconds(*MATINEE, "similar", "Avatar", *tmdb)
    if not big[1].exists():
        process(*MATINEE, "build", synthetic(1), *big)
    jobs = {
        "`matinee similar`, 4,803 films": answer,
        "`matinee build` and `similar`, 4,803 films": build + answer,
        "`matinee similar`, 32M": seconds(*MATINEE, "similar", "id:7", *big),
        "`matinee recommend`, 32M": seconds(*MATINEE, "recommend", "--user", "7", *big),
    }
    return [Row(f"whole process: {job}", "pandas and scikit-learn script", script, ours) for job, ours in jobs.items()]


def hardware():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{cores()} cores of {named[1] if named else platform.processor()}, Python {platform.python_version()}"


def publish(rows):
    from matinee.cli.charts import save_bars

    page = DOCS / "speed.md"
    results = f"<!-- results -->\n{table(rows)}\n\nMeasured on {hardware()}.\n<!-- end -->"
    page.write_text(re.sub(r"<!-- results -->.*?<!-- end -->", lambda _: results, page.read_text(), flags=re.S))
    bars = [(re.sub(r"`| \(.*", "", row.job), round(row.peer_seconds / row.our_seconds, 1)) for row in rows]
    bars = [bar for bar in bars if bar[1] < 50]  # one of those would flatten the rest
    save_bars(
        str(DOCS / "speed.png"), {"Times as fast as the peer (under 1 is slower)": sorted(bars, key=lambda b: -b[1])}
    )


if __name__ == "__main__":
    parts = {"kernels": kernels, "default": default, "small": small, "process": whole_process, "ease": ease}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    CACHE.mkdir(exist_ok=True)
    os.environ["MATINEE_HOME"] = str(CACHE / "home")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # else every process compiles its imports
    for name in sys.argv[1:] or parts:
        print(table(rows := parts[name]()), flush=True)
        (CACHE / f"speed-{name}.json").write_text(json.dumps(rows))
    saved = [CACHE / f"speed-{name}.json" for name in parts]
    if all(file.exists() for file in saved):
        publish([Row(*row) for file in saved for row in json.loads(file.read_text())])
