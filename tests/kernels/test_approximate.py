import numpy as np
import pytest
from conftest import lacking

from matinee.kernels.approximate import Cells
from matinee.models.relations import unit


@pytest.fixture(scope="module")
def filed():
    rng = np.random.default_rng(0)
    topics = rng.integers(40, size=8000)
    vectors = unit(rng.standard_normal((40, 24))[topics] + 0.7 * rng.standard_normal((8000, 24)))[0]
    vectors[::100] = 0
    try:
        return vectors, topics, Cells.of(vectors)
    except ImportError:
        lacking("needs faiss-cpu")


@pytest.mark.parametrize("rule", ["all", "a third", "some topics", "a few"])
def test_the_nearest_allowed_vectors_are_found(filed, rule):
    vectors, topics, cells = filed
    places = np.arange(len(vectors))
    allowed = {"all": places >= 0, "a third": places % 3 == 0, "some topics": topics < 8, "a few": places < 50}[rule]
    found, looked_at = [], []
    for query in vectors[1:60]:
        rows, scores = cells.near(vectors, query, allowed, 10)
        assert allowed[rows].all() and len(set(rows)) == len(rows)
        np.testing.assert_allclose(scores, vectors[rows] @ query, atol=1e-5)
        found.append(np.isin(np.argsort(np.where(allowed, -(vectors @ query), 9))[:10], rows).mean())
        looked_at.append(len(rows))
    assert np.mean(found) >= 0.95
    assert np.mean(looked_at) < len(vectors) / 5


def test_nothing_allowed_finds_nothing(filed):
    vectors, _, cells = filed
    rows, scores = cells.near(vectors, vectors[1], np.zeros(len(vectors), bool), 10)
    assert len(rows) == len(scores) == 0
