"""The methods that Matinee's accuracy is measured against, each tuned on a validation split cut from the training part.

A peer takes the known ratings and its settings, and returns a function from people's histories to their scores.
"""

import io
import json
import sys
import zlib
from contextlib import redirect_stdout
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from timing import CACHE, DATA, SHARED

sys.path.append(str(SHARED / "tools"))
import holdout

MONTH = 30 * 86_400


def cached(name, work, *depends_on):
    path = CACHE / f"{name} {zlib.crc32(repr(depends_on).encode()):08x}.json".replace(" ", "_")
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


def grid(**choices):
    return [dict(zip(choices, each, strict=True)) for each in product(*choices.values())]


def matrix(ratings, films, least=0):
    """People, in order of id, by films: 1 for a rating of at least `least`."""
    people, rows = np.unique(ratings.userId, return_inverse=True)
    columns = films.get_indexer(ratings.movieId)
    kept = (ratings.rating.to_numpy() >= least) & (columns >= 0)
    return sparse.csr_matrix((np.ones(kept.sum(), "f4"), (rows[kept], columns[kept])), (len(people), len(films)))


def ease(known, films, least, l2):
    """Steck 2019, solved in the smaller of its two dimensions."""
    x = matrix(known, films, least).toarray()
    if len(x) < len(films):
        solved = np.linalg.solve(x @ x.T + l2 * np.eye(len(x), dtype="f4"), x)
        return lambda shown: matrix(shown, films, least) @ x.T @ solved / (1 - (x * solved).sum(0))
    inverse = np.linalg.inv(x.T @ x + l2 * np.eye(len(films), dtype="f4"))
    return lambda shown: matrix(shown, films, least) @ (-inverse / inverse.diagonal())


def ials(known, films, least, **settings):
    from irspack import IALSRecommender

    with redirect_stdout(io.StringIO()):  # its progress bar
        model = IALSRecommender(matrix(known, films, least), train_epochs=12, n_threads=1, **settings).learn()
    return lambda shown: model.get_score_block(0, model.n_users)


def popular(known, films, least):
    counts = np.asarray(matrix(known, films, least).sum(0))
    return lambda shown: counts.repeat(shown.userId.nunique(), 0)


def recently_popular(known, films, least, months):
    """A rating counts half for every so many months between it and the person's latest."""
    kept = known[known.rating >= least]
    when, rows = np.unique(kept.timestamp // MONTH, return_inverse=True)
    counts = sparse.csr_matrix((np.ones(len(kept)), (rows, films.get_indexer(kept.movieId))), (len(when), len(films)))

    def score(shown):
        latest = shown.groupby("userId").timestamp.max().to_numpy() // MONTH
        return np.exp2(-np.abs(latest[:, None] - when) / months) @ counts

    return score


def small_texts():
    """All that ml-latest-small and its details say of each film, by id."""
    films = pd.read_csv(DATA / "ml-latest-small/movies.csv", index_col=0)
    films = films.join(pd.read_csv(DATA / "catalogues/ml-latest-small-details.csv", index_col=0)).fillna("")
    return films[["genres", "keywords", "cast", "director", "tagline", "overview"]].agg(" ".join, axis=1)


def tfidf(known, films, least, sublinear_tf):
    """The cosine of a film's words to the sum of the person's films."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = TfidfVectorizer(stop_words="english", sublinear_tf=sublinear_tf).fit_transform(small_texts()[films])
    return lambda shown: (matrix(shown, films, least) @ words @ words.T).toarray()


# `least` says whether a peer learns from all that was watched or only from what was liked.
PEERS = {
    "EASE": (ease, grid(least=[0, 3, 4], l2=[30, 60, 120, 250, 500, 1000, 2000, 5000, 20_000])),
    "iALS": (ials, grid(least=[3, 4], n_components=[16, 64], alpha0=[0.1, 0.3, 1.0], reg=[0.001, 0.003, 0.01, 0.03])),
    "recent popularity": (recently_popular, grid(least=[0, 4], months=[1, 3, 12, 36, 1000])),
    "popularity": (popular, grid(least=[0, 4])),
    "TF-IDF": (tfidf, grid(least=[0, 4], sublinear_tf=[False, True])),
}


def ndcg(peer, settings, task):
    films = pd.Index(np.union1d(np.union1d(task.known.movieId, task.shown.movieId), task.among or []).astype(int))
    scores = np.array(PEERS[peer][0](task.known, films, **settings)(task.shown), "f4")
    scores[matrix(task.shown, films).nonzero()] = -np.inf
    if task.among:
        scores[:, ~films.isin(task.among)] = -np.inf
    top = np.argpartition(-scores, np.arange(10), axis=1)[:, :10]
    people = np.unique(task.shown.userId)
    picks = {"user": people.repeat(10), "rank": np.tile(np.arange(1, 11), len(people)), "id": films[top.ravel()]}
    return holdout.ndcg(task.hidden, pd.DataFrame(picks))


def tuned(peer, name, cut, ratings, seed):
    """NDCG@10 on `cut(ratings, seed)`, with the settings that did best on a cut of seed 0's training part."""
    choices = PEERS[peer][1]

    def tune():
        validation = cut(cut(ratings, 0).known, 100)
        distinct = [each for each in choices if each["least"] == 4 or validation.known.rating.min() < 4]
        return sorted(([ndcg(peer, each, validation), each] for each in distinct), key=lambda tried: -tried[0])

    settings = cached(f"{peer} {name} validation", tune, choices)[0][1]
    return cached(f"{peer} {name} {seed}", lambda: ndcg(peer, settings, cut(ratings, seed)), settings)


def rmse(name, known, hidden):
    """Surprise's two best predictors. SVD++ is too slow to tune, and keeps its published settings."""

    def error(model, known, hidden):
        scale = surprise.Reader(rating_scale=(known.rating.min(), known.rating.max()))
        model.fit(surprise.Dataset.load_from_df(known[holdout.COLUMNS[:3]], scale).build_full_trainset())
        guesses = model.test(list(hidden[holdout.COLUMNS[:3]].itertuples(index=False)))
        return float(surprise.accuracy.rmse(guesses, verbose=False))

    def knn(likeness):
        return surprise.KNNBaseline(sim_options=likeness, verbose=False)

    def tuned_knn():
        validation = holdout.split(known, "random", 100)
        choices = grid(name=["msd", "pearson_baseline"], user_based=[True, False])
        return error(knn(min(choices, key=lambda each: error(knn(each), *validation))), known, hidden)

    import surprise

    return {
        "SVD++": cached(
            f"SVDpp {name}", lambda: error(surprise.SVDpp(random_state=0, cache_ratings=True), known, hidden)
        ),
        "KNNBaseline": cached(f"KNNBaseline {name}", tuned_knn),
    }
