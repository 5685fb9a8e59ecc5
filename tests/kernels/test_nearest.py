import numpy as np
import pytest
from scipy.sparse import csr_array

from matinee.data.arrays import Sparse
from matinee.data.progress import listener
from matinee.kernels import nearest as kernel
from matinee.kernels import threads


@pytest.mark.parametrize("seed", range(60))
def test_nearest_equals_a_stable_sort(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(kernel, "PAIRS", int(rng.choice([2000, 10**6])))
    monkeypatch.setattr(threads, "cores", lambda: 1 + seed % 5)
    monkeypatch.setattr(kernel, "CACHED", 0 if seed % 3 else 10**6)
    monkeypatch.setattr(kernel, "TILE", 1000)
    shape = rng.integers(1, 30), rng.choice([1, 2, 63, 64, 65, 128, 400])
    dense = rng.integers(rng.choice([-3, 1]), 4, shape) * (rng.random(shape) < rng.random())  # whole, so ties abound
    k, allowed = rng.choice([0, 1, 5, 20, 64, 500]), rng.random(shape[1]) < rng.choice([0, 0.1, 0.8, 1, 1])
    scales = 1 / rng.integers(1, 4, shape[1]) if seed % 2 else None
    expected = (dense.T @ dense * (1 if scales is None else np.outer(scales, scales))).astype(np.float32)
    expected[(expected == 0) | ~allowed | np.eye(shape[1], dtype=bool)] = -np.inf
    order = np.argsort(-expected, kind="stable")[:, :k]

    films, scores = kernel.nearest(Sparse.from_scipy(csr_array(dense)), shape[1], k, allowed, scales)
    assert np.array_equal(scores, np.take_along_axis(expected, order, axis=1))
    assert np.array_equal(films[scores > -np.inf], order[scores > -np.inf])


def test_an_interrupt_stops_the_search_early():
    shares = []

    def listen(label, share):
        shares.append(share)
        if share:
            raise KeyboardInterrupt

    token = listener.set(listen)
    with pytest.raises(KeyboardInterrupt):
        kernel.nearest(Sparse.from_scipy(csr_array(np.ones((3, 500)))), 500, 5)
    listener.reset(token)
    assert 0 < shares[-1] < 0.1
