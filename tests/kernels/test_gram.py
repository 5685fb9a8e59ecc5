import numpy as np
import pytest

from matinee.kernels import gram as kernel
from matinee.kernels.dense import ease_weights, strongest


@pytest.mark.parametrize("blas_work", [-1, 1e12])
@pytest.mark.parametrize("seed", range(12))
def test_gram_equals_the_dense_product(seed, blas_work, monkeypatch):
    monkeypatch.setattr(kernel, "BLAS_WORK", blas_work)
    monkeypatch.setattr(kernel, "BLOCK", 500)
    rng = np.random.default_rng(seed)
    people, width = rng.integers(1, 60), rng.integers(1, 600)
    histories = [rng.permutation(width)[: rng.integers(width + 1) * rng.integers(2)] for _ in range(people)]
    starts, films = np.cumsum([0, *map(len, histories)]), np.concatenate(histories).astype(np.int32)
    values = rng.integers(-4, 6, len(films)).astype(np.float32) if seed % 2 else None
    dense = np.zeros((people, width))
    dense[np.arange(people).repeat(np.diff(starts)), films] = 1 if values is None else values
    head, skipped = rng.integers(1, width + 1), rng.integers(people)
    dense = dense[skipped:, :head]
    assert np.array_equal(kernel.gram(starts[skipped:], films, values, head), dense.T @ dense)


def test_ease_weights_are_a_ridge_regression_on_the_other_films():
    watched = (np.random.default_rng(0).random((80, 300)) < 0.2).astype(np.float32)
    gram = watched.T @ watched
    weights = ease_weights(gram, 10)
    assert np.shares_memory(weights, gram)
    for film in (0, 299):
        others = np.delete(watched, film, axis=1).astype(float)
        expected = np.linalg.solve(others.T @ others + 10 * np.eye(299), others.T @ watched[:, film])
        assert weights[:, film] == pytest.approx(np.insert(expected, film, 0), abs=1e-5)


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("k", [0, 1, 7, 99])
def test_strongest_equals_a_stable_sort(k, signed):
    matrix = np.random.default_rng(k).integers(-5, 5, (150, 40)).astype(np.float32)
    expected = np.argsort(-matrix if signed else -abs(matrix), kind="stable")[:, :k]
    columns, values = strongest(matrix, k, signed)
    assert np.array_equal(columns, expected)
    assert np.array_equal(values, np.take_along_axis(matrix, expected, axis=1))


def test_gram_of_more_ratings_than_the_cache_holds():
    dense = (np.random.default_rng(0).random((80_000, 40)) < 0.8).astype(np.float32)
    people, films = dense.nonzero()
    starts = people.searchsorted(np.arange(len(dense) + 1))
    assert np.array_equal(kernel.gram(starts, films, None, 40), dense.T @ dense)
