"""Which films people watch shortly after, and shortly before, each other."""

from dataclasses import asdict
from functools import partial

import numpy as np

from matinee.data.arrays import Arrays, named
from matinee.data.ratings import Ratings
from matinee.kernels.dense import strongest
from matinee.kernels.threads import cores, in_parallel
from matinee.signals.crowd import Crowd
from matinee.signals.tables import Links

LINKS = 96
HEAD = 4096
FORWARD = 4.0
L2 = 20.0
DECAY = np.arange(18, 0, -1, dtype=np.int32)  # whole numbers add up the same in any order


def count(block: Ratings, head: int) -> Arrays:
    from matinee.kernels.window import count_followers

    counts, parts = np.zeros((head, head), np.int32), cores()
    fill = partial(count_followers, block.starts, block.films, block.times, DECAY, counts, parts=parts)
    list(in_parallel(fill, range(parts)))
    return {"after": counts}


def fit(crowd: Crowd, head: int, popularity: Arrays) -> Arrays:
    from scipy.linalg import solve

    head = min(head, HEAD)
    after = crowd.total(partial(count, head=head), threaded=True)["after"].astype(np.float32)
    if not after.any():
        return {}
    after /= 3 * DECAY[0]
    near, watched = after + after.T, popularity["watched"][:head].astype(np.float32)
    scales = (watched + 5) ** -0.5
    near_links = Links.of(*strongest(near * scales * scales[:, None], LINKS))
    # A ridge regression from the last few films to those around and after them: EASE, within a window.
    after *= FORWARD
    after += near
    after[np.diag_indices(head)] += watched
    near[np.diag_indices(head)] += watched + L2 * watched.max() ** 0.35
    weights = solve(near.T, after, assume_a="gen", overwrite_a=True, check_finite=False)
    np.fill_diagonal(weights, 0)
    return named("near", asdict(near_links)) | named("after", asdict(Links.of(*strongest(weights, LINKS))))
