"""Each table's quick sums, against the plain definition."""

import numpy as np
import pytest

from matinee.data.arrays import starts_of
from matinee.data.films import Films
from matinee.data.ratings import Ratings, Taste
from matinee.kernels import lookups, window
from matinee.models import transitions
from matinee.models.fitted import Fitted
from matinee.models.histories import Histories
from matinee.models.partitions import PartitionedRatings
from matinee.models.registry import MODELS, fit_models
from matinee.models.relations import Embeddings, Head, ItemNeighbours, Pool, Query, TermVectors, unit

FILMS = 40


def vectors(rng):
    directions, lengths = unit(rng.normal(size=(FILMS, 5)))[0], rng.random((FILMS, 2), np.float32)
    cosines = directions @ directions.T
    return Embeddings(directions, lengths), np.array([cosines, cosines * np.outer(*lengths.T)])


def links(rng, head=25):
    targets = np.array([rng.permutation(head)[:6] for _ in range(head)])
    strengths, dense = rng.normal(size=targets.shape).astype(np.float32), np.zeros((FILMS, FILMS))
    members = np.sort(rng.permutation(FILMS - 3)[:head])
    dense[members[:, None], members[targets]] = strengths
    return ItemNeighbours.within(Head.of(members), targets, strengths), dense[None]


def terms(rng):
    ids = np.array([[*rng.permutation(9)[:3], *(9 + rng.permutation(30)[:2])] for _ in range(FILMS)], np.int32)
    weights, dense = rng.random(ids.shape, np.float32) * (ids > 0), np.zeros((FILMS, 39))
    np.put_along_axis(dense, ids, weights, 1)
    table = TermVectors(ids, weights, np.eye(2, dtype=np.float32).repeat([3, 2], 1), 39)
    return table, np.array([part @ part.T for part in (dense[:, :9], dense[:, 9:])])


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("make", [vectors, links, terms])
def test_pairs_and_affinity_are_sums_of_the_dense_matrix(make, seed):
    rng = np.random.default_rng(seed)
    table, dense = make(rng)
    people, known, offered = rng.integers(1, 12, 3)
    films, others = (np.array([rng.permutation(FILMS)[:size] for _ in range(people)]) for size in (known, offered))
    weights = rng.normal(size=(people, 3, known)).astype(np.float32)
    sums = table.affinity(Query(films, weights), others)
    for person in range(people):
        pairs = dense[:, films[person]][:, :, others[person]]
        np.testing.assert_allclose(table.pairs(films[person], others[person]), pairs, atol=1e-5)
        np.testing.assert_allclose(sums[person], weights[person] @ pairs, atol=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_compiled_lookups_give_the_very_bits_that_numpy_gives(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    (linked, dense), (termed, _), (people, known) = links(rng), terms(rng), rng.integers(1, 30, 2)
    films, others = rng.integers(FILMS, size=(2, people, known))
    weights = rng.normal(size=(people, 3, known)).astype(np.float32)
    query, first = Query(films, weights), np.array([1, 0, 0], np.float32)
    starts = starts_of(rng.integers(7, size=FILMS))
    holders = rng.integers(FILMS, size=starts[-1], dtype=np.int32)

    def answers(patience):
        monkeypatch.setattr(lookups, "JIT_AFTER_CALLS", patience)
        linked.scan(query, first, 0, Pool(np.arange(FILMS), FILMS), sums := np.zeros((people, FILMS + 1), np.float32))
        held, totals = (np.zeros((people, 6 * known), kind) for kind in (np.int32, np.float32))
        lookups.sum_postings((starts, holders, FILMS), films, weights[:, 1], held, totals)
        return [sums, held, totals, linked.affinity(query, others), termed.affinity(query, others)]

    np.testing.assert_equal(compiled := answers(0), answers(np.inf))
    np.testing.assert_allclose(compiled[0][:, :-1], (weights[:, :1] @ dense[0][films])[:, 0], atol=1e-4)


def some_people(rng):
    sizes = rng.integers(0, 30, 12)
    return [
        Taste.of(str(n), rng.permutation(FILMS)[:n], rng.integers(1, 6, n), rng.integers(1, 5000, n)) for n in sizes
    ]


@pytest.mark.parametrize("seed", range(5))
def test_padding_changes_nobodys_weights(seed):
    tastes, usual = some_people(np.random.default_rng(seed)), np.full(FILMS, 3.5, np.float32)
    together = Histories.of(Ratings.of(tastes), usual)
    for taste, weights in zip(tastes, together.weights, strict=True):
        alone = Histories.of(Ratings.of([taste]), usual).weights[0]
        np.testing.assert_allclose(weights[:, : alone.shape[1]], alone, atol=1e-6)
        assert not weights[:, len(taste) :].any()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("jit_from", [0, np.inf])
def test_followers_are_counted_as_defined(seed, jit_from, monkeypatch):
    monkeypatch.setattr(window, "JIT_FROM", jit_from)
    tastes, head = some_people(np.random.default_rng(seed)), 30
    expected = np.zeros((FILMS, FILMS))
    for taste in tastes:
        for at, (film, time) in enumerate(zip(taste.films, taste.times, strict=True)):
            following = slice(at + 1, at + 1 + transitions.WINDOW)
            gaps = taste.times[following] - time
            if gaps.any():
                expected[film, taste.films[following]] += (transitions.WINDOW - np.arange(len(gaps))) * (
                    1 + (gaps < 3600) + (gaps < 60)
                )
    np.testing.assert_array_equal(
        transitions.count_followers(Ratings.of(tastes), Head.of(np.arange(head)))["after"][:, :head],
        expected[:head, :head],
    )


def test_fitting_leaves_the_ratings_as_they_were():
    ratings = Ratings.of(some_people(np.random.default_rng(0)))
    before = {name: array.copy() for name, array in ratings.arrays().items()}
    films = Films.of({"id": map(str, range(FILMS)), "title": ["x"] * FILMS})
    fit_models(Fitted(films, ratings, {}), PartitionedRatings(ratings), MODELS)
    np.testing.assert_equal(dict(ratings.arrays()), before)
