"""Every speed comparison, side by side in one run, written to docs/speed.md with a chart.

Needs the `bench` extra. Timings are wall-clock, with the compile cache warm. A part that is left out keeps its last
result, in .bench_cache.
"""

import json
import os
import platform
import re
import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import als
import corpora
import numpy as np
from fans import Entrant, Panel
from threadpoolctl import threadpool_limits
from timing import CACHE, MATINEE, Row, process, table, timed

import matinee
from matinee.kernels.threads import cores

DOCS = Path(__file__).parents[1] / "docs"
TMDB = corpora.DATA / "tmdb/movie_dataset.csv"
ASKED = 500  # people, or films
USUAL_SCRIPT = """
import sys, pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
films = pd.read_csv(sys.argv[1])
text = films[["genres", "keywords", "tagline", "cast", "director"]].fillna("").agg(" ".join, axis=1)
scores = cosine_similarity(TfidfVectorizer().fit_transform(text))[films.index[films.title == "Avatar"][0]]
print(films.title[scores.argsort()[::-1][1:11]])
"""
ALL_LISTS_SCRIPT = """
import os, sys, pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn
films = pd.read_csv(sys.argv[1])
columns = [films[name].fillna("") for name in films if name not in ("movieId", "title")]
words = TfidfVectorizer(dtype="float32").fit_transform(map(" ".join, zip(*columns)))
top = sp_matmul_topn(words, words.T.tocsr(), 11, sort=True, n_threads=os.cpu_count()).tocoo()
ids, titles = films.movieId.to_numpy(), films.title.to_numpy()
lists = pd.DataFrame({"query": ids[top.row], "id": ids[top.col], "title": titles[top.col], "score": top.data})
lists[lists["query"] != lists.id].to_csv(sys.stdout, index=False)
"""


def each_time(work, items):
    """The mean seconds of one call, at the best number of BLAS threads."""

    def with_threads(threads):
        with threadpool_limits(threads, "blas"):
            return timed(lambda: [work(item) for item in items], most=3)[0] / len(items)

    return min(map(with_threads, {1, cores()}))


def against_als(name, folder, settings):
    """The rows for a folder of movies.csv and ratings.csv, the library, and ALS with the library's rows of films."""
    target = CACHE / f"library-{folder.name}"
    shutil.rmtree(target, ignore_errors=True)
    saved = CACHE / f"als-{folder.name}.npz"
    our_build, our_peak = process(*MATINEE, "build", folder, "--library", target)
    their_build, their_peak = process(sys.executable, als.__file__, folder / "ratings.csv", saved, json.dumps(settings))
    peer = f"ALS, {settings['factors']} factors"
    rows = [
        Row(
            f"{name}: CSV to a model ({our_peak:.1f} GB)",
            f"pandas and {peer} ({their_peak:.1f} GB)",
            their_build,
            our_build,
        )
    ]

    library = matinee.open(target)
    ratings = library.fitted.ratings
    model = als.load(saved, library)
    rated = als.matrix(ratings, library.films, settings)
    rng = np.random.default_rng(0)
    people = [(ratings[person], rated[person]) for person in rng.choice(len(ratings), ASKED)]
    films = [library.films[row] for row in ratings.films[rng.choice(len(ratings.films), ASKED)]]
    dramas = np.flatnonzero(["Drama" in genres for genres in library.films.text("genres")])

    def picks(person):
        return library.recommend(taste=person[0])

    model.num_threads = 1  # quickest for one question
    their_picks = each_time(lambda person: model.recommend(0, person[1], recalculate_user=True), people)
    their_similar = each_time(lambda film: model.similar_items(film.row, N=25), films)
    their_dramas = each_time(lambda film: model.similar_items(film.row, items=dramas), films)
    for job, theirs, work, items in (
        ("picks for a new person", their_picks, picks, people),
        ("picks with reasons and stars", their_picks, lambda person: [x.to_dict() for x in picks(person)], people),
        ("`similar`, 25 films, computed", their_similar, lambda film: library.similar(film, n=25), films),
        ("`similar` with a filter, computed", their_dramas, lambda film: library.similar(film, genre="Drama"), films),
    ):
        rows.append(Row(f"{name}: {job}", peer, theirs, each_time(work, items)))

    ours, _ = timed(lambda: sum(map(len, library.recommend_to_all())), most=1)
    model.num_threads = cores()
    theirs = each_time(lambda everyone: model.recommend(everyone, rated), [np.arange(len(ratings))])
    rows.append(Row(f"{name}: picks for everyone", peer, theirs, ours))
    rows.append(Row(f"{name}: CSV to picks for everyone", f"pandas and {peer}", their_build + theirs, our_build + ours))
    return rows, library, model


def real(args):
    """The panel of `fans.py` is left out of the files, so that both sides' accuracy is measured on what was timed."""
    settings = als.tuned(args.data)
    panel = Panel(args.data)
    folder = corpora.as_folder("real", panel.films, panel.others)
    rows, library, model = against_als(f"{len(panel.others.films) / 1e6:.0f}M real", folder, settings)
    entrant = Entrant(library, panel)
    model.item_factors = model.item_factors[corpora.numbers(library.films.text("id")).argsort()]
    ours = corpora.ndcg(entrant.recommend(panel.history.shown), panel.history.hidden)
    accuracy = f"{als.accuracy(model, panel, settings):.3f}, {ours:.3f}"
    print(f"ALS: {settings}")
    return [row if "`similar`" in row.job else row._replace(accuracy=accuracy) for row in rows]


def scale(args):
    return against_als("32M", corpora.large(), als.tuned(args.data))[0]


def all_lists(args):
    films = corpora.large() / "movies.csv"
    library = ["--library", CACHE / "library-films"]
    process(*MATINEE, "build", films, *library)
    ours, _ = process(*MATINEE, "similar", "--all", "--method", "tfidf", "--format", "csv", *library)
    theirs, _ = process(sys.executable, "-c", ALL_LISTS_SCRIPT, films)
    job = "87,585 films: `similar --all --method tfidf` to CSV, whole process"
    return [Row(job, "pandas and sparse_dot_topn", theirs, ours)]


def commands(args):
    if not args.tmdb.exists():
        print(f"There is no {args.tmdb}, so whole commands are left out. See --tmdb.")
        return []

    def seconds(*words):
        return min(process(*words)[0] for _ in range(5))

    def from_nothing(*questions):
        """With an empty home, and nothing compiled."""
        with TemporaryDirectory() as empty:
            return sum(process(*MATINEE, *words, MATINEE_HOME=empty, NUMBA_CACHE_DIR=empty)[0] for words in questions)

    script = seconds(sys.executable, "-c", USUAL_SCRIPT, args.tmdb)
    library = ["--library", CACHE / "library-tmdb"]
    process(*MATINEE, "build", args.tmdb, *library)
    similar = ["similar", "Avatar"]
    jobs = {
        "TMDB 5000: `matinee similar`": seconds(*MATINEE, *similar, *library),
        "TMDB 5000: first `build` and `similar`": min(from_nothing(["build", args.tmdb], similar) for _ in range(5)),
        "The starter: the first answer after installing": min(from_nothing(similar) for _ in range(3)),
    }
    return [Row(f"{job}, whole process", "pandas and scikit-learn script", script, ours) for job, ours in jobs.items()]


def hardware():
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{cores()} cores of {named[1] if named else platform.processor()}, Python {platform.python_version()}"


def publish(rows):
    from matinee.cli.charts import save_bars

    page = DOCS / "speed.md"
    results = f"<!-- results -->\n{table(rows)}\n\nMeasured on {hardware()}.\n<!-- end -->"
    page.write_text(re.sub(r"<!-- results -->.*?<!-- end -->", lambda _: results, page.read_text(), flags=re.S))
    bars = [(re.sub(r"`| \(.*|, whole process", "", row.job), round(row.ratio, 1)) for row in rows]
    bars.sort(key=lambda bar: -bar[1])
    save_bars(str(DOCS / "speed.png"), {"Times as fast as the peer (under 1 is slower)": bars})


PARTS = {part.__name__: part for part in (real, scale, all_lists, commands)}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--data", default=corpora.fans(), help="real ratings: your own, or a download such as ml-32m")
    parser.add_argument("--tmdb", type=Path, default=TMDB, help="the tutorials' movie_dataset.csv")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    CACHE.mkdir(exist_ok=True)
    os.environ["MATINEE_HOME"] = str(CACHE / "home")
    for name in args.parts or PARTS:
        rows = PARTS[name](args)
        print(table(rows), flush=True)
        (CACHE / f"speed-{name}.json").write_text(json.dumps(rows))
    saved = [CACHE / f"speed-{name}.json" for name in PARTS]
    if all(file.exists() for file in saved):
        publish([Row(*row) for file in saved for row in json.loads(file.read_text())])
