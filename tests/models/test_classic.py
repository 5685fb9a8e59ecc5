"""The classic methods against scikit-learn, brute force and the figures that tutorials print."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from typing import get_args

import numpy as np
import pytest
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

from matinee.data.arrays import add_prefix
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.options import Metric, RecommendOptions, SimilarOptions
from matinee.data.ratings import Ratings, Taste
from matinee.data.selection import Selection
from matinee.models import stems, words
from matinee.models.classic import als, bag_of_words, plain_ease, rating_columns
from matinee.models.fitted import Fitted
from matinee.pipeline import methods, rerank
from matinee.sources import catalogue

METRICS = [(metric, co) for metric in get_args(Metric) for co in (False, True) if (metric, co) != ("jaccard", True)]


def model_of(films, ratings):
    return Fitted(films, ratings, add_prefix("words", words.WordCounts.fit(Fitted(films, ratings, {}))))


@cache
def read(path):
    dataset = catalogue.read([path])
    return model_of(dataset.films, dataset.ratings)


@cache
def made_up(people=70, size=40):
    """Even people like even films and odd people odd ones. The last film has no facts or ratings."""
    rng = np.random.default_rng(0)

    def cells(choices, joiner):
        return [joiner.join(rng.choice(choices, rng.integers(4), replace=False)) for _ in range(size - 1)] + [""]

    prose = cells(["The heist", "a crew's LAST heist", "of Amélie", "space, space", "x", "war"], " ")
    films = {
        "id": map(str, range(size)),
        "title": [f"Film {row}" for row in range(size)],
        "genres": cells(["Sci-Fi", "Drama", "War", "Film-Noir"], "|"),
        "overview": [cell and f"{cell} {['even', 'odd'][row % 2]}ish" for row, cell in enumerate(prose)],
    }
    tastes = []
    for person in range(people):
        own = np.arange(size - 1) % 2 == person % 2
        seen = rng.permutation(np.flatnonzero(rng.random(size - 1) < np.where(own, 0.4, 0.05)))
        stars = rng.integers(1, 6, len(seen)) / 2 + 2.5 * own[seen]
        tastes.append(Taste.of(str(person), seen, stars, np.arange(len(seen))))
    return model_of(Films.of(films), Ratings.of(tastes))


def similar(fitted, method, **options):
    return methods.similar_method(fitted, SimilarOptions(method=method, **options))


def recommender(fitted, method):
    return methods.recommender(fitted, RecommendOptions(method=method))


def why(method, taste, film):
    return str(method.explain(Ratings.of([taste]), np.array([film]))[0])


def table(method, size):
    return np.array([method.score(film) for film in range(size)])


def stars_of(fitted):
    dense = np.zeros((len(fitted.ratings), len(fitted.films)))
    dense[fitted.ratings.owners(), fitted.ratings.films] = fitted.ratings.stars
    return dense


def pulls_of(stars):
    return (stars - 2) / 2 * (stars > 0)


def joined(fitted, fields):
    return [" ".join(cells) for cells in zip(*map(fitted.films.text, fields), strict=True)]


def largest(matrix, k):
    """With all but each row's k largest set to 0."""
    return matrix * (np.argsort(np.argsort(-matrix, kind="stable")) < k)


def row_of(fitted, title):
    return fitted.films.text("title").index(title)


def best(fitted, method, film, n):
    scores = method.score(film)
    scores[film] = -np.inf
    return {fitted.films[row].title: float(scores[row]) for row in np.argsort(-scores, kind="stable")[:n]}


@pytest.mark.parametrize("stop_words", [None, "english"])
@pytest.mark.parametrize(("name", "vectorizer"), [("count", CountVectorizer), ("tfidf", TfidfVectorizer)])
def test_words_equal_scikit_learn(name, vectorizer, stop_words):
    fitted, fields = made_up(), ["genres", "overview", "title"]
    expected = cosine_similarity(vectorizer(stop_words=stop_words).fit_transform(joined(fitted, fields)))
    assert table(similar(fitted, name, fields=fields, stop_words=stop_words), 40) == pytest.approx(expected, abs=1e-6)


def test_stop_words_are_those_of_scikit_learn():
    assert stems.stop_words() == ENGLISH_STOP_WORDS


def compared(x, y, metric, co_rated, person_means):
    both = (x > 0) & (y > 0)
    if not both.any():
        return -np.inf
    if metric == "jaccard":
        return both.sum() / ((x > 0) | (y > 0)).sum()
    if metric == "adjusted-cosine":
        x, y = ((z - person_means) * (z > 0) for z in (x, y))
    if co_rated:
        x, y = x[both], y[both]
    if metric == "pearson":
        x, y = ((z - z[z > 0].mean()) * (z > 0) for z in (x, y))
    if metric == "euclidean":
        return 1 / (1 + np.linalg.norm(x - y))
    return x @ y / np.sqrt((x @ x) * (y @ y)) if x.any() and y.any() and (co_rated or x @ y) else -np.inf


@pytest.mark.parametrize(("metric", "co_rated"), METRICS)
def test_rating_metrics_equal_brute_force(metric, co_rated):
    stars = stars_of(made_up())
    means = stars.sum(axis=1) / (stars > 0).sum(axis=1)
    expected = np.array([[compared(x, y, metric, co_rated, means) for y in stars.T] for x in stars.T])
    scores = table(similar(made_up(), "ratings", metric=metric, co_rated=co_rated), 40)
    assert scores == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("metric", "co_rated"), METRICS)
def test_numpy_in_any_chunks_and_the_compiled_loop_give_the_same_bits(metric, co_rated, monkeypatch):
    method = similar(made_up(), "ratings", metric=metric, co_rated=co_rated)
    expected = table(method, 40)
    monkeypatch.setattr(rating_columns, "CHUNK", 5)
    assert np.array_equal(table(method, 40), expected)
    monkeypatch.setattr(rating_columns, "JIT_AFTER_TERMS", 0)
    assert np.array_equal(table(method, 40), expected)


@pytest.mark.parametrize(("n", "step"), [(1, 1), (7, 2), (50, 1), (3, 39), (3, 40)])
@pytest.mark.parametrize(
    ("name", "options"),
    [("count", {}), ("tfidf", {}), ("genres", {}), *(("ratings", {"metric": m, "co_rated": co}) for m, co in METRICS)],
)
def test_all_lists_equal_single_answers(name, options, n, step):
    method = similar(made_up(), name, **options)
    allowed = np.arange(1, 41) % step == 0 if step < 40 else np.zeros(40, bool)
    expected = np.where(allowed & ~np.eye(40, dtype=bool), table(method, 40), -np.inf)
    for row, ranked in zip(expected, method.rank_all(Selection(allowed), n), strict=True):
        films, scores = rerank.best(*ranked, n)
        assert films.tolist() == [film for film in np.argsort(-row, kind="stable")[:n] if row[film] > -np.inf]
        assert scores == pytest.approx(row[films], abs=1e-6)


def test_reasons_name_what_is_shared():
    films = {"id": "12", "title": "AB", "genres": ["Sci-Fi|War", "Drama|Sci-Fi"], "overview": ["The moon", "the Moon"]}
    fitted = model_of(Films.of(films), Ratings.of([Taste.of("a", [0, 1], 4), Taste.of("b", [0], 3)]))
    assert similar(fitted, "genres").explain(0, np.array([1])) == ["shared genres: Sci-Fi"]
    assert similar(fitted, "tfidf", fields="overview", stop_words="english").explain(0, np.array([1])) == [
        "shared words: moon"
    ]
    assert similar(fitted, "ratings").explain(0, np.array([1])) == ["1 person rated both"]


def user_knn(fitted, stars, people):
    cosines = cosine_similarity(stars[people], stars)
    cosines[np.arange(len(people)), people] = 0
    return normalize(largest(cosines, 50), "l1") @ pulls_of(stars)


def item_knn(fitted, stars, people):
    seen = np.flatnonzero(stars[people].any(axis=0))
    cosines = cosine_similarity(stars.T[seen], stars.T).astype(np.float32)
    cosines[np.arange(len(seen)), seen] = 0
    return pulls_of(stars[people][:, seen]) @ largest(cosines, 20)


def content(fitted, stars, people):
    vectors = TfidfVectorizer(stop_words="english").fit_transform(
        joined(fitted, bag_of_words.LABELS + bag_of_words.PROSE)
    )
    return cosine_similarity(pulls_of(stars[people]) @ vectors, vectors)


def popular(fitted, stars, people):
    return np.tile((stars > 0).sum(axis=0), (len(people), 1))


def ease(fitted, stars, people):
    watched = (stars > 0).astype(float)
    inverse = np.linalg.inv(watched.T @ watched + 30 * watched.sum() ** 0.25 * np.eye(stars.shape[1]))
    return pulls_of(stars[people]) @ (np.eye(stars.shape[1]) - inverse / inverse.diagonal())


def graph(fitted, stars, people):
    watched = (stars > 0).astype(float)
    walks = normalize(watched.T, "l1") ** 0.6 @ normalize(watched, "l1") ** 0.6 / watched.sum(axis=0).clip(1) ** 0.4
    np.fill_diagonal(walks, 0)
    return pulls_of(stars[people]) @ walks


def agrees(fitted, reference, people):
    method = recommender(fitted, reference.__name__.replace("_", "-"))
    expected = reference(fitted, stars_of(fitted), people)
    np.testing.assert_allclose(method.score(fitted.ratings.take(people)), expected, atol=1e-5)
    np.testing.assert_allclose(method.score(fitted.ratings.take(people[:1])), expected[:1], atol=1e-5)


@pytest.mark.parametrize("people", [12, 70])  # EASE solves in the smaller dimension
@pytest.mark.parametrize("reference", [user_knn, item_knn, content, popular, ease, graph])
def test_recommenders_equal_brute_force(reference, people):
    agrees(made_up(people), reference, np.arange(10))


def test_factors_converge_to_least_squares(monkeypatch):
    monkeypatch.setattr(als, "ITERATIONS", 60)
    fitted = replace(made_up())
    stars, scores = stars_of(fitted), recommender(fitted, "factors").score(fitted.ratings)
    films = recommender(fitted, "factors").item_factors
    people = np.linalg.lstsq(films.astype(float), scores.T, rcond=1e-5)[0].T
    errors = (scores - pulls_of(stars)) * (stars > 0) + als.UNOBSERVED_WEIGHT * scores
    gradient = errors.T @ people + als.regularisation((stars > 0).sum(axis=0), fitted)[:, None] * films
    assert abs(films).max() > 0.1
    assert abs(gradient).max() < 0.02


@pytest.mark.parametrize("people", [12, 70])
def test_ease_keeps_to_its_head_and_its_largest_weights(people, monkeypatch):
    monkeypatch.setattr(plain_ease, "MAX_FILMS", 30)
    monkeypatch.setattr(plain_ease, "WEIGHTS_PER_FILM", 5)
    weights = plain_ease.PlainEASE.fit(made_up(people))
    assert sorted(np.diff(weights.indptr)) == [0] * 10 + [5] * 30
    assert np.diff(weights.indptr)[weights.indices].all()


@pytest.mark.parametrize("name", ["user-knn", "item-knn", "ease", "factors", "graph"])
def test_strangers_get_their_kind_of_film_and_a_true_reason(name):
    method, taste = recommender(made_up(), name), Taste.of("new", [0, 2, 4, 6])  # watched, without stars
    scores, nobody = method.score(Ratings.of([taste, Taste.of("empty", [])]))
    scores[taste.films] = -np.inf
    picks = np.argsort(-scores)[:5]
    assert (picks % 2 == 0).all()
    assert not nobody.any()
    if name == "user-knn":
        assert why(method, taste, picks[0]).endswith("people most like you")
    elif name != "factors":
        alone = method.score(Ratings.of([Taste.of("", [film]) for film in taste.films]))[:, picks[0]]
        assert why(method, taste, picks[0]).startswith(f"because you watched Film {taste.films[alone.argmax()]}")


@pytest.mark.parametrize("name", ["item-knn", "content", "ease", "factors", "graph"])
def test_a_dislike_pushes_away_what_a_like_draws(name):
    method, fan = recommender(made_up(), name), Taste.of("fan", [2], 5)
    liked, disliked = method.score(Ratings.of([fan, Taste.of("foe", [2], 1)]))
    pick = np.where(np.arange(40) == 2, -1, liked).argmax()
    assert disliked[pick] < 0 < liked[pick]
    assert why(method, fan, pick) == "because you liked Film 2"


def test_what_a_library_lacks_is_named():
    bare = model_of(Films.of({"id": "12", "title": ["Up", "Up Again"]}), Ratings.of([]))
    for name in methods.RECOMMEND.keys() - {"content", "hybrid"}:
        with pytest.raises(MatineeError, match=f"{name} method needs ratings"):
            recommender(bare, name)
    watches = replace(bare, ratings=Ratings.of([Taste.of("a", [0, 1])]))
    for fitted, name, options, message in [
        (bare, "ratings", {}, "needs ratings"),
        (bare, "genres", {}, "needs genres"),
        (bare, "count", {"fields": "cast"}, "no text field 'cast'. Choose from title"),
        (watches, "ratings", {"metric": "pearson"}, "needs stars"),
        (watches, "ratings", {"metric": "jaccard", "co_rated": True}, "always 1"),
    ]:
        with pytest.raises(MatineeError, match=message):
            similar(fitted, name, **options)
    assert similar(watches, "ratings").score(0)[1] == 1


def test_only_the_last_few_settings_are_kept():
    fitted = replace(made_up())
    first = similar(fitted, "count", fields="genres,title")
    assert similar(fitted, "count", fields="title,genres") is first
    for repeats in range(1, 9):
        similar(fitted, "count", fields=["title"] * repeats)
    assert similar(fitted, "count", fields="genres,title") is not first


def test_one_answer_imports_only_numpy():
    script = """
import sys
from matinee.data.arrays import add_prefix
from matinee.data.films import Films
from matinee.data.options import RecommendOptions, SimilarOptions
from matinee.data.ratings import Ratings, Taste
from matinee.models import fitted, words
from matinee.pipeline import methods, rerank
films, people = Films.of({"id": "12", "title": "AB", "genres": ["War", "War"]}), Ratings.of([Taste.of("a", [0, 1])])
tiny = fitted.Fitted(films, people, add_prefix("words", words.WordCounts.fit(fitted.Fitted(films, people, {}))))
for name in "count", "tfidf", "ratings", "genres":
    assert methods.similar_method(tiny, SimilarOptions(method=name)).score(0)[1] > 0.99
for name in "user-knn", "content", "popular":
    assert methods.recommender(tiny, RecommendOptions(method=name)).score(people).size
assert not {"scipy", "numba"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_count_figures(shared):
    fitted = read(shared / "tmdb/movie_dataset.csv")
    method = similar(fitted, "count", fields="keywords,cast,genres,director")
    assert list(best(fitted, method, row_of(fitted, "Dead Poets Society"), 1)) == ["Much Ado About Nothing"]
    others = ["Pirates of the Caribbean: At World's End", "The Dark Knight Rises", "John Carter"]
    scores = method.score(row_of(fitted, "Avatar"))[[row_of(fitted, title) for title in others]]
    assert scores == pytest.approx([0.107211, 0.0377426, 0.23094], abs=1e-6)


def test_tfidf_figures(shared):
    fitted = read(shared / "tmdb/movie_dataset.csv")
    method = similar(fitted, "tfidf", fields="genres,keywords,tagline,cast,director")
    batman = next(film.row for film in fitted.films if str(film) == "Batman (1989)")
    expected = ["Batman Returns", "Batman & Robin", "The Dark Knight Rises", "Batman Begins"]
    assert list(best(fitted, method, batman, 4)) == expected
    method = similar(fitted, "tfidf", fields="overview", stop_words="english")
    assert "; ".join(best(fitted, method, row_of(fitted, "Avengers: Age of Ultron"), 10)) == (
        "The Avengers; Iron Man 2; Iron Man; Captain America: Civil War; Knight and Day; Iron Man 3; "
        "Cradle 2 the Grave; Unstoppable; Gettysburg; The Man from U.N.C.L.E."
    )


def test_ratings_and_genres_figures(shared):
    fitted = read(shared / "ml-latest-small")
    heat = fitted.films.texts["id"].find("6")
    picks = list(best(fitted, similar(fitted, "ratings"), heat, 10).items())
    assert picks[0] == ("The Rock", pytest.approx(0.522755, abs=1e-6))
    assert picks[9][0].startswith("Independence Day")
    picks = best(fitted, similar(fitted, "genres"), heat, 10)
    assert "Dirty Harry" in picks
    assert [round(score, 6) for score in picks.values()] == [1.0] * 10


def test_co_rated_figures(shared):
    fitted = read(shared / "catalogues/critics.csv")
    picks = best(fitted, similar(fitted, "ratings", co_rated=True), row_of(fitted, "You, Me and Dupree"), 8)
    close = {title: round(score, 2) for title, score in picks.items() if score >= 0.98}
    assert close == {"Snitch": 1.0, "Superman Returns": 0.98}


@pytest.mark.parametrize("reference", [user_knn, item_knn, content, popular])
def test_recommenders_equal_brute_force_on_movielens(shared, reference):
    agrees(read(shared / "ml-latest-small"), reference, np.array([0, 1, 2, 4]))
