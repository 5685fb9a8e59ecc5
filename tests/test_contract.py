"""What every method promises, on data with a planted answer."""

import numpy as np
import planted
import pytest
from planted import world

import matinee
from matinee import building
from matinee.pipeline.methods import IMPERSONAL, RECOMMEND, SIMILAR
from matinee.store.formats import is_data

FILMS, RATINGS = planted.films(), planted.ratings()
similar_methods = pytest.mark.parametrize("method", SIMILAR)
recommend_methods = pytest.mark.parametrize("method", RECOMMEND)
# Each filter, and what it says of a film's row in FILMS.
FILTERS = [
    ({"min_year": 1990}, FILMS.year >= 1990),
    ({"max_runtime": 110}, FILMS.runtime <= 110),
    ({"genre": "Sci-Fi"}, FILMS.genres == "Sci-Fi"),
    ({"not_genre": "Sci-Fi"}, FILMS.genres != "Sci-Fi"),
    ({"among": [1, 2, 3, 4, 5, 9, 13, 17]}, FILMS.movieId.isin([1, 2, 3, 4, 5, 9, 13, 17])),
    ({"exclude": list(range(1, 40))}, FILMS.movieId >= 40),
]


def build():
    """With made-up vectors in place of those that need a model."""
    library = matinee.build(FILMS, RATINGS)
    worlds = np.eye(8)[[world(id) for id in library.films.text("id")]]
    vectors = worlds + np.random.default_rng(0).uniform(0, 0.3, worlds.shape)
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    data = {name: array for name, array in library.arrays.items() if is_data(name)}
    data |= {"encoded.meaning.vectors": vectors, "encoded.looks.vectors": vectors}
    return matinee.Library(library.manifest, building.derive(data))


@pytest.fixture(scope="module")
def library():
    return build()


@pytest.fixture(scope="module")
def twin():
    return build()


def ids(picks):
    return [pick.film.id for pick in picks]


def seen(person):
    return set(RATINGS.movieId[RATINGS.userId == person])


def assert_sound(picks):
    scores = [pick.score for pick in picks]
    assert len(set(ids(picks))) == len(picks)
    assert np.isfinite(scores).all()
    assert scores == sorted(scores, reverse=True)
    assert all(pick.why.strip() for pick in picks)


def assert_same(one, other):
    """Films may change places only where rounding parts their scores."""
    np.testing.assert_allclose(one.scores, other.scores, rtol=1e-3, atol=1e-6)
    clear = np.abs(one.scores[:, None] - one.scores) > 1e-4 * np.abs(one.scores).max()
    alone = clear.sum(1) == len(one) - 1
    assert one.rows[alone][:-1].tolist() == other.rows[alone][:-1].tolist()


@similar_methods
def test_similar_finds_the_films_world(library, method):
    for film in range(1, 9):
        picks = library.similar(film, method=method, n=5)
        assert [world(id) for id in ids(picks)] == [world(film)] * 5
        assert_sound(picks)


@similar_methods
def test_similar_never_lists_the_asked_film(library, method):
    assert all(film not in ids(library.similar(film, method=method, n=1000)) for film in (1, 40, 80))


@similar_methods
def test_similar_is_stable(library, twin, method):
    first = ids(library.similar(1, method=method))
    assert first == ids(library.similar(1, method=method)) == ids(twin.similar(1, method=method))
    assert first[:3] == ids(library.similar(1, method=method, n=3))


@similar_methods
def test_similar_filters_hold_and_fill(library, method):
    # A classic method lists only films that have something in common with the asked one.
    listable = set(ids(library.similar(1, method=method, n=1000)))
    assert method != "hybrid" or len(listable) == len(FILMS) - 1
    for options, passes in FILTERS:
        allowed, picks = set(FILMS.movieId[passes]) & listable, library.similar(1, method=method, **options)
        assert set(ids(picks)) <= allowed, options
        assert len(picks) == min(10, len(allowed)), options


@similar_methods
@pytest.mark.parametrize("options", [{}, {"min_year": 1990}])
def test_all_films_agree_with_single_answers(library, method, options):
    every = list(library.similar_to_all(method=method, **options))
    assert sorted(picks.subject.id for picks in every) == FILMS.movieId.tolist()
    for picks in every[::4]:
        assert_same(picks, library.similar(picks.subject, method=method, **options))


@recommend_methods
def test_recommend_finds_the_persons_world(library, method):
    for person in range(1, 9):
        picks = library.recommend(user=person, method=method, n=3)
        assert_sound(picks)
        if method == "popular":
            counts = RATINGS.movieId.value_counts().drop(list(seen(person)))
            assert counts[ids(picks)].tolist() == counts.iloc[:3].tolist()
        elif method not in IMPERSONAL:
            assert [world(id) for id in ids(picks)] == [world(person)] * 3


@pytest.mark.parametrize("method", [method for method in RECOMMEND if method not in IMPERSONAL])
def test_a_stranger_is_understood(library, method):
    picks = library.recommend(like=[2, 6, 10], dislike=[3], method=method, n=5)
    assert [world(id) for id in ids(picks)] == [2] * 5
    assert_sound(picks)


@recommend_methods
def test_recommend_lists_every_film_but_the_seen(library, method):
    for people in ([1], [1, 2]):
        picks = library.recommend(user=people, method=method, n=1000)
        assert sorted(ids(picks)) == sorted(set(FILMS.movieId).difference(*map(seen, people)))


@recommend_methods
def test_recommend_is_stable(library, twin, method):
    first = ids(library.recommend(user=1, method=method))
    assert first == ids(library.recommend(user=1, method=method)) == ids(twin.recommend(user=1, method=method))
    assert first[:3] == ids(library.recommend(user=1, method=method, n=3))


@recommend_methods
@pytest.mark.parametrize("control", [{}, {"variety": 1}, {"obscurity": 1}])
def test_recommend_filters_hold_and_fill(library, method, control):
    for options, passes in FILTERS:
        allowed = set(FILMS.movieId[passes]) - seen(1)
        picks = library.recommend(user=1, method=method, **options, **control)
        assert set(ids(picks)) <= allowed, options
        assert len(set(ids(picks))) == min(10, len(allowed)), options


@recommend_methods
@pytest.mark.parametrize("options", [{}, {"min_year": 1990, "recent": True}])
def test_all_users_agree_with_single_answers(library, method, options):
    every = list(library.recommend_to_all(method=method, **options))
    assert [int(picks.subject) for picks in every] == RATINGS.userId.unique().tolist()
    for picks in every[::3]:
        assert_same(picks, library.recommend(user=picks.subject, method=method, **options))


ODD = {
    "ten people": [FILMS, planted.ratings(10)],
    "no times": [FILMS, RATINGS.drop(columns="timestamp")],
    "one time": [FILMS, RATINGS.assign(timestamp=10**9)],
    "no stars": [FILMS, RATINGS.drop(columns="rating")],
    "content alone": [FILMS],
    "ratings alone": [RATINGS],
}


@pytest.mark.parametrize("kind", ODD)
def test_the_default_fits_itself_to_the_library(kind):
    library = matinee.build(*ODD[kind])
    lists = [library.similar(2, n=5), *(library.recommend(like=[2, 6, 10], n=5, recent=r) for r in (False, True))]
    if kind != "content alone":
        lists += [library.recommend(user=2, n=3), list(library.recommend_to_all(n=3))[1]]
    for picks in lists:
        assert {world(id) for id in ids(picks)} == {2}
        assert_sound(picks)
    stars = lists[1][0].predicted
    assert stars is None if kind in ("no stars", "content alone") else 3.5 < stars <= 5


@pytest.mark.parametrize("rated", [False, True])
def test_a_library_of_one_film_has_nothing_to_offer(rated):
    library = matinee.build(FILMS[:1], *[RATINGS[RATINGS.movieId == 1]] * rated)
    assert len(library.similar(1)) == len(library.recommend(like=1)) == 0
    assert [len(picks) for picks in library.similar_to_all()] == [0]
    assert not rated or {len(picks) for picks in library.recommend_to_all()} == {0}


@pytest.mark.slow
def test_accuracy_floors_on_the_starter(starter):
    report = starter.evaluate(methods=["hybrid", "ease", "factors", "graph", "user-knn", "item-knn", "popular"], seed=7)
    floors = {"hybrid": 0.335, "ease": 0.28, "factors": 0.29, "graph": 0.225, "user-knn": 0.25, "item-knn": 0.215}
    assert {method: floor for method, floor in floors.items() if report[method]["ndcg"] < floor} == {}
    assert all(row["lead_high"] < 0 for row in report.methods[1:])
    assert report["hybrid"]["rmse"] < 0.86 < report["popular"]["rmse"]
