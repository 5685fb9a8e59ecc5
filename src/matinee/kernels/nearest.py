"""Every film's best neighbours by dot product or cosine, exactly.

Each pair is scored once, in the row of the later film. A worker fills its own rows' lists and returns offers for
earlier rows. Offers are merged in row order, so no list has two writers and any number of cores gives the same result.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.progress import report
from matinee.kernels.jit import kernel
from matinee.kernels.threads import in_parallel
from matinee.kernels.triangle import CACHED, Triangle, add_rows

LABEL = "Finding similar films"
LANES = 64
PAIRS = 2**22  # in one job, which bounds its offers
TILE = 2**19  # pairs summed together when the groups outgrow the cache, so that rows share each group that is fetched
OFFER = np.dtype([("to", np.int32), ("film", np.int32), ("score", np.float32)])
Lists = tuple[Array, Array, Array]  # each film's floor, neighbours and scores


def nearest(
    groups: Sparse, height: int, k: int, allowed: Array | None = None, scales: Array | None = None
) -> tuple[Array, Array]:
    """Each film's best `k` others among the allowed, and their scores, padded with -inf. Ties go to the lower row.

    `groups` is people (or words) by films. Two films score the dot product of their columns times both their `scales`;
    those that score 0 are not neighbours.
    """
    report(LABEL, 0)
    triangle = Triangle.of(groups.indptr, groups.indices, groups.data, height)
    offered = np.zeros(height + LANES, bool)
    offered[:height] = True if allowed is None else allowed
    scales = None if scales is None else np.array(scales, np.float64)

    def search(rows: slice, lists: Lists, offers: Array) -> int:
        count = rows.stop - rows.start
        tile = min(count, TILE // rows.stop + 1) if len(triangle.films) > 8 * CACHED else 1
        sums = np.zeros((tile, rows.stop + LANES), np.float32)
        return _search(triangle, triangle.values, rows.start, rows.stop, scales, offered, lists, sums, offers)

    return best_of_triangle(triangle, k, search)


def best_of_triangle(triangle: Triangle, k: int, search: Callable[[slice, Lists, Array], int]) -> tuple[Array, Array]:
    """`search` fills the lists of some rows, writes its offers for earlier rows, and says how many it made."""
    height = len(triangle.starts) - 1
    films = np.zeros((height, min(k, height)), np.int32)
    scores = np.full(films.shape, -np.inf, np.float32)
    if not films.size:
        return films, scores
    floors = np.full(height + LANES, -np.inf, np.float32)  # a floor is the worst of a full list

    def offers_of(rows: slice) -> Array:
        offers = np.empty((rows.stop - rows.start) * rows.stop, OFFER)
        return offers[: search(rows, (floors, films, scores), offers)]

    shares = triangle.shares(PAIRS)
    for rows, offers in zip(shares, in_parallel(offers_of, shares), strict=True):
        _merge_offers(offers, floors, films, scores)
        report(LABEL, (rows.stop / height) ** 2)
    return films, scores


@kernel
def _search(
    triangle: Triangle,
    values: Any,
    top: int,
    bottom: int,
    scales: Any,
    allowed: Array,
    lists: Any,
    tile: Array,
    offers: Array,
) -> int:
    floors, films, scores = lists
    made = 0
    k = films.shape[1]
    peaks = np.empty(LANES, np.int32)
    eights = np.empty(bottom // 8 + LANES, np.uint64)
    marks = eights.view(np.bool_)
    for row in range(top, bottom):
        if (row - top) % len(tile) == 0:
            add_rows(triangle, values, row, tile[: bottom - row])
        sums = tile[(row - top) % len(tile)]
        bits = sums.view(np.int32)
        sums[row] = 0
        if scales is not None:
            scale = scales[row]
            for other in range(row):
                sums[other] *= scales[other] * scale
        runs = row // LANES + 1
        bar = _bar(bits, allowed, runs, k, peaks)
        wanted = allowed[row]
        for other in range(runs * LANES):  # without branches, so that it runs on vectors
            score = sums[other]
            marks[other] = (score != 0) & ((bits[other] >= bar) & allowed[other] | (score > floors[other]) & wanted)
        for eight in range(row // 8 + 1):
            while eights[eight]:
                other = eight * 8 + _first_byte(eights[eight])
                marks[other] = False
                score = sums[other]
                if bits[other] >= bar and allowed[other] and score > scores[row, k - 1]:
                    insert_neighbour(films, scores, row, other, score)
                if wanted and score > floors[other]:
                    offers[made]["to"] = other
                    offers[made]["film"] = row
                    offers[made]["score"] = score
                    made += 1
        floors[row] = scores[row, k - 1]
        for other in range(row):
            sums[other] = 0
    return made


@kernel
def _first_byte(eight: Any) -> Any:
    """Which of eight marks, read as one little-endian number, is the first that is set."""
    return np.int64((eight & -eight) * np.uint64(0x0001020304050607) >> np.uint64(56))


@kernel
def _bar(bits: Array, allowed: Array, runs: int, k: int, peaks: Array) -> Any:
    """A score that `k` allowed films reach: the k-th highest of the lanes' peaks, which spares most insertions.

    Scores are read as integers, which order positive floats and whose maximum runs on vectors.
    """
    for lane in range(LANES):
        peaks[lane] = 0
    for run in range(runs):
        for lane in range(len(peaks)):
            other = np.uint64(run * LANES + lane)
            peaks[lane] = max(peaks[lane], np.int32(bits[other] * allowed[other]))
    bar = np.int32(-(2**31))
    for peak in peaks:
        reached = np.int32(0)
        for lane in range(len(peaks)):
            reached = np.int32(reached + (peaks[lane] >= peak))
        bar = max(bar, peak) if (reached >= k) & (peak > 0) else bar
    return bar


@kernel
def insert_neighbour(films: Array, scores: Array, row: Any, film: Any, score: float) -> None:
    place = films.shape[1] - 1
    while place and scores[row, place - 1] < score:
        films[row, place] = films[row, place - 1]
        scores[row, place] = scores[row, place - 1]
        place -= 1
    films[row, place] = film
    scores[row, place] = score


@kernel
def _merge_offers(offers: Array, floors: Array, films: Array, scores: Array) -> None:
    for offer in offers:
        row = np.int64(offer["to"])
        if offer["score"] > floors[row]:
            insert_neighbour(films, scores, row, np.int64(offer["film"]), offer["score"])
            floors[row] = scores[row, -1]
