"""Which films people watch shortly after, and shortly before, each other."""

from dataclasses import asdict
from functools import partial

import numpy as np

from matinee.data.arrays import Arrays, add_prefix
from matinee.data.ratings import Ratings
from matinee.kernels.dense import strongest
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import Links

LINKS = 96
HEAD = 4096
FORWARD = 4.0  # how much more it matters to foresee the films to come than to recall those around
L2 = 20.0
WINDOW = 18
CACHED = 2**20  # ratings at a time


def count(block: Ratings, head: int) -> Arrays:
    from matinee.kernels.window import count_followers

    counts = np.zeros((head, head + 1), np.int32)
    for some in block.blocks(CACHED):
        films = np.minimum(some.films, head).astype(np.uint16)
        places = films.argsort(kind="stable")[: np.count_nonzero(films < head)]
        count_followers(places, some.starts[1:].repeat(some.lengths)[places], films, some.times.copy(), WINDOW, counts)
    return {"after": counts}


def fit(crowd: PartitionedRatings, head: int, popularity: Arrays) -> Arrays:
    from scipy.linalg import lu_factor, lu_solve

    head = min(head, HEAD)
    after = crowd.total(partial(count, head=head), threaded=True)["after"][:, :head].astype(np.float32)
    if not after.any():
        return {}
    after /= 3 * WINDOW
    near, watched = after + after.T, popularity["watched"][:head].astype(np.float32)
    scales = (watched + 5) ** -0.5
    near_links = Links.of(*strongest(near * scales * scales[:, None], LINKS))
    # A ridge regression from the last few films to those around and after them: EASE, within a window.
    after *= FORWARD
    after += near
    after[np.diag_indices(head)] += watched
    near[np.diag_indices(head)] += watched + L2 * watched.max() ** 0.35
    factors = lu_factor(near.T, overwrite_a=True, check_finite=False)  # SciPy's `solve` would stop other threads
    weights = lu_solve(factors, after, check_finite=False)
    np.fill_diagonal(weights, 0)
    return add_prefix("near", asdict(near_links)) | add_prefix("after", asdict(Links.of(*strongest(weights, LINKS))))
