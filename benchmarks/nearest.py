"""Time the top-k kernel against similaripy, sparse_dot_topn and implicit, and check that the answers agree.

usage: nearest.py words SOURCE [FIELDS]   top-20 TF-IDF cosine
       nearest.py ratings SOURCE          top-20 rating cosine
"""

import sys

import numpy as np
from scipy.sparse import csr_matrix, diags
from timing import Row, table, timed

from matinee import building
from matinee.data.arrays import add_prefix
from matinee.data.options import SimilarOptions
from matinee.data.selection import Selection
from matinee.kernels.threads import cores
from matinee.models.fitted import Fitted
from matinee.models.words import WordCounts
from matinee.pipeline.methods import similar_method

K = 20


def fitted_on(source):
    """With the most-rated films first, as in a library."""
    dataset = building.by_fame(building.read([source]))
    fitted = Fitted(dataset.films, dataset.ratings, {})
    return fitted.with_arrays(add_prefix(WordCounts.name, WordCounts.fit(fitted)))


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
    everything = Selection(np.ones(unit_rows.shape[0], bool), whole=True)
    method.rank_all(everything, 1)  # loads the compiled kernel
    ours, lists = timed(lambda: list(method.rank_all(everything, K)))
    scores = np.array([scores for _, scores in lists])
    results = []
    for peer, settings in peers(unit_rows).items():
        theirs, answer = min(map(timed, settings), key=lambda run: run[0])
        check(answer, scores)
        results.append(Row(job, peer, theirs, ours))
    return results


def top_words(fitted, fields=()):
    method = similar_method(fitted, SimilarOptions(method="tfidf", fields=fields))
    job = f"{len(fitted.films):,} films: top-{K} TF-IDF cosine for every film"
    return race(job, method, method.rows.to_scipy(len(method.vocabulary)))


def top_ratings(fitted):
    method = similar_method(fitted, SimilarOptions(method="ratings"))
    job = f"{len(fitted.ratings.films) / 1e6:.0f}M: top-{K} cosine for every film"
    return race(job, method, diags(method.scales) @ method.table.to_scipy(len(fitted.films)).T)


if __name__ == "__main__":
    jobs = {"words": top_words, "ratings": top_ratings}
    if len(sys.argv) < 3 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    print(table(jobs[sys.argv[1]](fitted_on(sys.argv[2]), *sys.argv[3:])))
