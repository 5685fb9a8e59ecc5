"""The methods that Matinee's accuracy is measured against, each tuned on a validation split.

A peer takes a split and its settings, learns from the known ratings, and returns the tested people's scores by films.
"""

import io
from contextlib import redirect_stdout
from itertools import product

import corpora
import neural
import numpy as np
from scipy import sparse
from timing import cached

MONTH = 30 * 86_400


def grid(**choices):
    return [dict(zip(choices, each, strict=True)) for each in product(*choices.values())]


def matrix(ratings, films, least=0):
    """People by films: 1 for a rating of at least `least`, and for a watch without stars."""
    kept = ratings.where(~(ratings.stars < least))
    return sparse.csr_matrix(kept.matrix().to_scipy(len(films)), copy=True)


def ease(split, least, l2, debias=0):
    """Steck 2019, solved in the smaller of its two dimensions, with scores over each film's admirers to `debias`."""
    known = matrix(split.train, split.films, least)
    shown = matrix(split.shown, split.films, least)
    people, films = known.shape
    if people < films:
        x = known.toarray()
        solved = np.linalg.solve(x @ x.T + l2 * np.eye(people, dtype="f4"), x)
        scores = shown @ x.T @ solved / (1 - (x * solved).sum(0))
    else:
        inverse = np.linalg.inv((known.T @ known).toarray() + l2 * np.eye(films, dtype="f4"))
        scores = shown @ (-inverse / inverse.diagonal())
    return scores / (popular(split, 4)[:1] + 1) ** debias


def ials(split, least, **settings):
    from irspack import IALSRecommender

    with redirect_stdout(io.StringIO()):  # its progress bar
        known = matrix(split.train, split.films, least)
        model = IALSRecommender(known, train_epochs=12, n_threads=1, **settings).learn()
    return model.get_score_cold_user(matrix(split.shown, split.films, least))


def autoencoder(split, least, **settings):
    shown = matrix(split.shown, split.films, least)
    return neural.autoencoder(matrix(split.train, split.films, least), shown, **settings)


def sasrec(split, least, **settings):
    return neural.sasrec(split.train, split.shown, len(split.films), least, **settings)


def popular(split, least):
    counts = np.asarray(matrix(split.train, split.films, least).sum(0))
    return np.broadcast_to(counts, (len(split.shown), counts.size))


def recently_popular(split, least, months):
    """A rating counts half for every so many months between it and the person's latest."""
    kept = split.train.where(~(split.train.stars < least))
    when, rows = np.unique(kept.times // MONTH, return_inverse=True)
    counts = sparse.csr_matrix((np.ones(len(rows)), (rows, kept.films)), (len(when), len(split.films)))
    latest = split.shown.times[split.shown.starts[1:] - 1].astype(int) // MONTH
    return np.exp2(-np.abs(latest[:, None] - when) / months) @ counts


def tfidf(split, least, sublinear_tf):
    """The cosine of a film's words to the sum of the person's films."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    columns = map(split.films.text, ["genres", "keywords", "cast", "director", "tagline", "overview"])
    texts = map(" ".join, zip(*columns, strict=True))
    words = TfidfVectorizer(stop_words="english", sublinear_tf=sublinear_tf).fit_transform(texts)
    return (matrix(split.shown, split.films, least) @ words @ words.T).toarray()


PENALTIES = [30, 100, 250, 600, 1500, 5000]
# `least` says whether a peer learns from all that was watched or only from what was liked.
PEERS = {
    "EASE": (ease, grid(least=[0, 3, 4], l2=PENALTIES)),
    "debiased EASE": (ease, grid(least=[0, 4], l2=PENALTIES[1:], debias=[0.25])),
    "iALS": (ials, grid(least=[3, 4], n_components=[16, 64], alpha0=[0.1, 0.3], reg=[0.003, 0.01, 0.03])),
    "autoencoder": (autoencoder, grid(least=[0, 4], dropout=[0.6], epochs=[15, 40])),
    "SASRec": (sasrec, grid(least=[0, 4], horizon=[8])),
    "recent popularity": (recently_popular, grid(least=[0, 4], months=[1, 3, 12, 36, 1000])),
    "popularity": (popular, grid(least=[0, 4])),
    "TF-IDF": (tfidf, grid(least=[0, 4], sublinear_tf=[False, True])),
}


def top_ten(scores, split):
    scores = np.array(scores, "f4")
    scores[split.shown.owners(), split.shown.films] = -np.inf
    if split.among is not None:
        scores[:, np.setdiff1d(np.arange(len(split.films)), split.among)] = -np.inf
    return np.argpartition(-scores, np.arange(10), axis=1)[:, :10]


def ndcg(peer, settings, split):
    return corpora.ndcg(top_ten(PEERS[peer][0](split, **settings), split), split.hidden)


def tuned(peer, corpus, split, seed=0):
    """NDCG@10, with the settings that did best on the validation split."""
    choices = PEERS[peer][1]

    def tune():
        validation = corpora.validation(corpus, split)
        distinct = [each for each in choices if each["least"] == 4 or (validation.train.stars < 4).any()]
        return max(distinct, key=lambda settings: ndcg(peer, settings, validation))

    settings = cached(f"{peer} {corpus} {split} settings", tune, choices)
    name = f"{peer} {corpus} {split} {seed}"
    return cached(name, lambda: ndcg(peer, settings, corpora.cut(corpus, split, seed)), settings)


def rmse(corpus):
    """Surprise's two best predictors on the random split. SVD++ is too slow to tune, and keeps its own settings."""
    import surprise

    def error(model, split):
        known, hidden = (corpora.as_frame(split.films, part).iloc[:, :3] for part in (split.train, split.hidden))
        scale = surprise.Reader(rating_scale=(known.rating.min(), known.rating.max()))
        model.fit(surprise.Dataset.load_from_df(known, scale).build_full_trainset())
        return float(surprise.accuracy.rmse(model.test(list(hidden.itertuples(index=False))), verbose=False))

    def knn(likeness):
        return surprise.KNNBaseline(sim_options=likeness, verbose=False)

    def tuned_knn():
        validation = corpora.validation(corpus, "random")
        choices = grid(name=["msd", "pearson_baseline"], user_based=[True, False])
        return error(knn(min(choices, key=lambda each: error(knn(each), validation))), test)

    test = corpora.cut(corpus, "random")
    svd = surprise.SVDpp(random_state=0, cache_ratings=True)
    return {
        "SVD++": cached(f"SVDpp {corpus}", lambda: error(svd, test)),
        "KNNBaseline": cached(f"KNNBaseline {corpus}", tuned_knn),
    }
