"""Time the top-k kernel and EASE against their peers, and check that the answers agree.

usage: nearest.py words SOURCE [FIELDS]   top-20 TF-IDF cosine; needs similaripy, sparse_dot_topn and implicit
       nearest.py ratings SOURCE          top-20 rating cosine; needs the same
       nearest.py ease SOURCE             fit and query; needs lenskit
"""

import sys
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix, diags
from threadpoolctl import threadpool_limits
from timing import Row, table, timed

from matinee import building
from matinee.data.arrays import add_prefix
from matinee.data.options import SimilarOptions
from matinee.data.ratings import Ratings, Taste
from matinee.kernels.threads import cores
from matinee.models import words
from matinee.models.classic import RECOMMEND, SIMILAR, links
from matinee.models.fitted import Fitted

K = 20


def model_of(source):
    """With the most-rated films first, as in a library."""
    dataset = building.by_fame(building.read([source]))
    return Fitted(dataset.films, dataset.ratings, add_prefix("words", words.fit(dataset.films)))


def peers(rows):
    """Each peer's settings worth trying. They get their input ready in both orientations, and count a film itself."""
    from implicit.nearest_neighbours import all_pairs_knn
    from similaripy import dot_product
    from sparse_dot_topn import sp_matmul_topn

    rows = csr_matrix(rows, dtype=np.float32).sorted_indices()
    columns, k = rows.T.tocsr(), K + 1
    doubles, quiet = columns.astype(np.float64), {"verbose": False, "format_output": "csr", "num_threads": cores()}
    return {
        "similaripy": [lambda b=b: dot_product(rows, columns, k=k, block_size=b, **quiet) for b in (0, None)],
        "sparse_dot_topn": [lambda t=t: sp_matmul_topn(rows, columns, k, t, n_threads=cores()) for t in (None, 0.0)],
        "implicit": [lambda: all_pairs_knn(doubles, k, show_progress=False, num_threads=cores())],
    }


def check(answer, scores):
    """Scores are compared, not films, since the peers break ties as they please."""
    answer = answer.tocsr()
    for film, ours in enumerate(scores.clip(0)):
        span = slice(*answer.indptr[film : film + 2])
        theirs = np.sort(np.append(answer.data[span][answer.indices[span] != film], np.zeros(K)))[::-1][:K]
        assert abs(theirs - ours).max() < 1e-4, f"film {film}: {theirs} against {ours}"


def race(job, method, unit_rows):
    everything = np.ones(unit_rows.shape[0], bool)
    method.nearest(1, everything)  # loads the compiled kernel
    ours, (_, scores) = timed(lambda: method.nearest(K, everything))
    results = []
    for peer, settings in peers(unit_rows).items():
        theirs, answer = min(map(timed, settings), key=lambda run: run[0])
        check(answer, scores)
        results.append(Row(job, peer, theirs, ours))
    return results


def top_words(fitted, fields=()):
    method = SIMILAR["tfidf"](fitted, SimilarOptions(fields=fields))
    job = f"{len(fitted.films):,} films, top-{K} TF-IDF cosine for every film"
    return race(job, method, method.rows.to_scipy(len(method.vocabulary)))


def top_ratings(fitted):
    method = SIMILAR["ratings"](fitted, SimilarOptions())
    job = f"{len(fitted.ratings.films):,} ratings, top-{K} cosine for every film"
    return race(job, method, diags(method.scales) @ method.table.to_scipy(len(fitted.films)).T)


def ease(fitted):
    """Both sides fit the same films with the same penalty, and list ten unseen films for each of 50 people."""
    import pandas as pd
    from lenskit.data import ItemList, RecQuery, from_interactions_df
    from lenskit.knn.ease import EASEScorer

    watched = fitted.ratings.where(fitted.ratings.films < links.HEAD)
    people = np.random.default_rng(0).choice(np.flatnonzero(watched.lengths), 50)
    histories = [watched[person].films for person in people]

    def top_ten(scores, seen):
        scores[seen] = -np.inf
        return np.argpartition(-scores, 10)[:10]

    with threadpool_limits(cores()):  # a peer that ran before may have left a limit
        our_fit, method = timed(lambda: RECOMMEND["ease"](replace(fitted)))
    asked = [Ratings.of([Taste.of("", seen)]) for seen in histories]
    our_query, ours = timed(lambda: [top_ten(method.score(one)[0], one.films) for one in asked])

    data = from_interactions_df(pd.DataFrame({"user_id": watched.owners(), "item_id": watched.films}))
    scorer = EASEScorer(regularization=links.penalty(fitted.ratings))
    their_fit, _ = timed(lambda: scorer.train(data))
    films = ItemList(item_ids=np.arange(data.item_count), vocabulary=data.items)
    queries = [(RecQuery(history_items=ItemList(item_ids=seen)), seen) for seen in histories]
    their_query, theirs = timed(
        lambda: [top_ten(scorer(query, films).scores().copy(), seen) for query, seen in queries]
    )

    kept = method.table.take(np.arange(100))
    np.testing.assert_allclose(kept.values, scorer.weights[kept.owners(), kept.columns], atol=1e-4)
    shared = np.mean([np.isin(mine, other).mean() for mine, other in zip(ours, theirs, strict=True)])
    job = f"{len(fitted.ratings.films):,} ratings, EASE over {data.item_count:,} films"
    return [
        Row(f"{job}: fit", "LensKit", their_fit, our_fit),
        Row(f"{job}: query (pruned; {shared:.0%} of picks the same)", "LensKit", their_query / 50, our_query / 50),
    ]


if __name__ == "__main__":
    jobs = {"words": top_words, "ratings": top_ratings, "ease": ease}
    if len(sys.argv) < 3 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    print(table(jobs[sys.argv[1]](model_of(sys.argv[2]), *sys.argv[3:])))
