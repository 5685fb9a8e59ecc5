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
DECAY = np.rint(16 * 0.5 ** (np.arange(16) / 6)).astype(np.int32)  # whole numbers add up the same in any order


def count(block: Ratings, head: int) -> Arrays:
    from matinee.kernels.window import count_followers

    counts, parts = np.zeros((head, head), np.int32), cores()
    fill = partial(count_followers, block.starts, block.films, block.times, DECAY, counts, parts=parts)
    list(in_parallel(fill, range(parts)))
    return {"after": counts}


def fit(crowd: Crowd, head: int, popularity: Arrays) -> Arrays:
    head = min(head, HEAD)
    after = crowd.total(partial(count, head=head), threaded=True)["after"].astype(np.float32)
    if not after.any():
        return {}
    scales = ((popularity["watched"][:head] + 5) ** -0.5).astype(np.float32)
    after *= scales
    after *= scales[:, None]
    tables = {"after": after, "near": after + after.T}
    return {
        name: array
        for table, matrix in tables.items()
        for name, array in named(table, asdict(Links.of(*strongest(matrix, LINKS)))).items()
    }
