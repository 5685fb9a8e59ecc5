"""Each table's quick sums, against the plain definition."""

import numpy as np
import pytest

from matinee.data.arrays import starts_of
from matinee.data.films import Films
from matinee.data.ratings import Ratings, Taste
from matinee.kernels import lookups
from matinee.models import from_ratings, transitions
from matinee.models.histories import Histories
from matinee.models.mlp import MLP, ranking_slope
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import Links, Terms, Vectors, unit

FILMS = 40


def vectors(rng):
    directions, lengths = unit(rng.normal(size=(FILMS, 5)))[0], rng.random((FILMS, 2), np.float32)
    cosines = directions @ directions.T
    return Vectors(directions, lengths), np.array([cosines, cosines * np.outer(*lengths.T)])


def links(rng, head=25):
    targets = np.array([rng.permutation(head)[:6] for _ in range(head)])
    strengths, dense = rng.normal(size=targets.shape).astype(np.float32), np.zeros((FILMS, FILMS))
    np.put_along_axis(dense[:head], targets, strengths, 1)
    return Links.of(targets, strengths), dense[None]


def terms(rng):
    ids = np.array([[*rng.permutation(9)[:3], *(9 + rng.permutation(30)[:2])] for _ in range(FILMS)], np.int32)
    weights, dense = rng.random(ids.shape, np.float32) * (ids > 0), np.zeros((FILMS, 39))
    np.put_along_axis(dense, ids, weights, 1)
    table = Terms(ids, weights, np.eye(2, dtype=np.float32).repeat([3, 2], 1), 39)
    return table, np.array([part @ part.T for part in (dense[:, :9], dense[:, 9:])])


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("make", [vectors, links, terms])
def test_pairs_and_affinity_are_sums_of_the_dense_matrix(make, seed):
    rng = np.random.default_rng(seed)
    table, dense = make(rng)
    people, known, offered = rng.integers(1, 12, 3)
    films, others = (np.array([rng.permutation(FILMS)[:size] for _ in range(people)]) for size in (known, offered))
    weights = rng.normal(size=(people, 3, known)).astype(np.float32)
    sums = table.affinity(films, weights, others)
    for person in range(people):
        pairs = dense[:, films[person]][:, :, others[person]]
        np.testing.assert_allclose(table.pairs(films[person], others[person]), pairs, atol=1e-5)
        np.testing.assert_allclose(sums[person], weights[person] @ pairs, atol=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_compiled_lookups_give_the_very_bits_that_numpy_gives(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    (linked, dense), (termed, _), (people, known) = links(rng), terms(rng), rng.integers(1, 30, 2)
    films, others = rng.integers(FILMS, size=(2, people, known))
    weights, places = rng.normal(size=(people, 3, known)).astype(np.float32), rng.permutation(FILMS).astype(np.int32)
    starts = starts_of(rng.integers(7, size=FILMS))
    holders = rng.integers(FILMS, size=starts[-1], dtype=np.int32)

    def answers(patience):
        monkeypatch.setattr(lookups, "JIT_AFTER_CALLS", patience)
        linked.spread(films, weights[:, 0], places, sums := np.zeros((people, FILMS), np.float32))
        held, totals = (np.zeros((people, 6 * known), kind) for kind in (np.int32, np.float32))
        lookups.sum_holders((starts, holders, FILMS), films, weights[:, 1], held, totals)
        return [sums, held, totals, linked.affinity(films, weights, others), termed.affinity(films, weights, others)]

    np.testing.assert_equal(compiled := answers(0), answers(np.inf))
    np.testing.assert_allclose(compiled[0][:, places], (weights[:, :1] @ dense[0][films])[:, 0], atol=1e-4)


def some_people(rng):
    sizes = rng.integers(0, 30, 12)
    return [
        Taste.of(str(n), rng.permutation(FILMS)[:n], rng.integers(1, 6, n), rng.integers(1, 5000, n)) for n in sizes
    ]


@pytest.mark.parametrize("seed", range(5))
def test_padding_changes_nobodys_weights(seed):
    tastes, usual = some_people(np.random.default_rng(seed)), np.full(FILMS, 3.5, np.float32)
    together = Histories.of(Ratings.of(tastes), usual, {})
    for taste, weights in zip(tastes, together.weights, strict=True):
        alone = Histories.of(Ratings.of([taste]), usual, {}).weights[0]
        np.testing.assert_allclose(weights[:, : alone.shape[1]], alone, atol=1e-6)
        assert not weights[:, len(taste) :].any()


@pytest.mark.parametrize("seed", range(5))
def test_followers_are_counted_as_defined(seed):
    tastes, head = some_people(np.random.default_rng(seed)), 30
    expected = np.zeros((FILMS, FILMS))
    for taste in tastes:
        for at, (film, time) in enumerate(zip(taste.films, taste.times, strict=True)):
            window = slice(at + 1, at + 1 + transitions.WINDOW)
            gaps = taste.times[window] - time
            if gaps.any():
                expected[film, taste.films[window]] += (transitions.WINDOW - np.arange(len(gaps))) * (
                    1 + (gaps < 3600) + (gaps < 60)
                )
    np.testing.assert_array_equal(
        transitions.count(Ratings.of(tastes), head)["after"][:, :head], expected[:head, :head]
    )


def test_the_net_finds_the_feature_that_matters_and_knows_its_slopes():
    features = np.random.default_rng(0).normal(size=(300, 4, 20)).astype(np.float32)
    targets = (features[:, 2] == features[:, 2].max(1, keepdims=True)).astype(np.float32)
    net = MLP.train(np.arange(4), [(features, targets, np.ones_like(targets))], ranking_slope, 150)
    assert (net(features).argmax(1) == targets.argmax(1)).mean() > 0.9
    nudge = np.array([0, 0, 1e-4, 0])[:, None]
    measured = (net(features + nudge) - net(features - nudge)) / 2e-4
    assert np.median(abs(measured - net.slopes(features)[:, 2])) < 1e-3


def test_fitting_leaves_the_ratings_as_they_were():
    ratings = Ratings.of(some_people(np.random.default_rng(0)))
    before = {name: array.copy() for name, array in ratings.arrays().items()}
    from_ratings.fit(
        Films.of({"id": map(str, range(FILMS)), "title": ["x"] * FILMS}), PartitionedRatings(ratings), FILMS
    )
    np.testing.assert_equal(dict(ratings.arrays()), before)
