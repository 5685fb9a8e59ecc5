import numpy as np
import pytest

from matinee.kernels.top import highest


@pytest.mark.parametrize("seed", range(30))
def test_highest_is_a_stable_sort_cut_short(seed):
    rng = np.random.default_rng(seed)
    scores = rng.choice([-np.inf, 0, *rng.normal(size=rng.integers(1, 200))], rng.integers(1, 60, 2)).astype("f4")
    count = rng.integers(1, 40)
    expected = np.sort(np.argsort(-scores, kind="stable")[:, :count])
    np.testing.assert_array_equal(highest(scores, count), expected)
