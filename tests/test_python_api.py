# ruff: noqa: F811
"""What a Python caller may pass, and what comes back."""

from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
from small_service import built_service, service  # noqa: F401

import matinee

FRAME = pd.DataFrame({"title": ["Space Amber"]})
MISTAKES = [
    (lambda library: library.similar(1, n="5"), "n must be a whole number, not '5'"),
    (lambda library: library.similar(1, n=2.5), "n must be a whole number, not 2.5"),
    (lambda library: library.similar(1, genre=5), "genre must be text or a list of them, not 5"),
    (lambda library: library.similar(1, co_rated="no"), "co_rated must be True or False"),
    (lambda library: library.similar(1, among=FRAME), "among must be .* not a DataFrame"),
    (lambda library: library.similar(None), "film must be text or a whole number or a Film or a Pick, not None"),
    (lambda library: library.similar(["Space Amber"]), "film must be"),
    (lambda library: library.compare(1, other=None), "other must be"),
    (lambda library: library.recommend(like=["Space Amber", None]), "like must be"),
    (lambda library: library.recommend(history=FRAME), "history must be text or a path or a list of them, not a Data"),
    (lambda library: library.recommend(taste="me"), "taste must be a Taste"),
    (lambda library: library.recommend(profile=5), "profile must be text"),
    (lambda library: library.search(1917), "text must be text, not 1917"),
    (lambda library: library.match(FRAME), "path must be text or a path"),
    (lambda library: library.erase(None), "user must be"),
    (lambda library: library.add_ratings(FRAME), "ratings must be a list, not a DataFrame"),
    (lambda library: library.evaluate(seed="1"), "seed must be a whole number"),
    (lambda library: library.profiles.rate("me", "Space Amber", 4), "film must be a Film"),
    (lambda library: library.profiles.rate("me", library.film(1), "4"), "stars must be a number"),
    (lambda library: library.profiles.delete(None), "name must be text"),
    (lambda library: matinee.Taste.of("a", ["Space Amber"]), "must be rows"),
    (lambda library: matinee.Taste.of("a", [1, -1]), "must be rows"),
    (lambda library: matinee.open(FRAME), "library must be text or a path"),
    (lambda library: matinee.build(FRAME, columns=["title"]), "columns must be a dictionary"),
    (lambda library: matinee.build(FRAME, columns={"title": 0}), "columns must be a dictionary of text"),
]


@pytest.fixture
def library(built_service):
    return matinee.open(built_service / "library")


@pytest.mark.parametrize(("call", "message"), MISTAKES)
def test_a_wrong_type_is_named(library, call, message):
    with pytest.raises(TypeError, match=message):
        call(library)


def test_one_may_stand_for_several_and_numpy_for_python(library):
    plain = repr(library.recommend(like=[1], genre=["Sci-Fi"], among=[3, 5, 7], n=2, variety=0.5))
    for like in (1, "Space Amber", np.array([1]), pd.Series(["Space Amber"]), iter([library.film(1)])):
        among, n = pd.Series([3, 5, 7]), np.int64(2)
        assert repr(library.recommend(like=like, genre="Sci-Fi", among=among, n=n, variety=np.float32(0.5))) == plain


def test_what_programs_have_at_hand_is_taken(library):
    plain = repr(library.similar(1, exclude=[3], min_rating=3))
    assert repr(library.similar(1, exclude={3: 4.5}, min_rating=Decimal(3), variety=None, co_rated=None)) == plain


def test_a_persons_id_may_be_any_object(service):
    library, person = service.library, UUID(int=5)
    library.add_ratings([{"user": str(person), "film": 1, "rating": 5}])
    assert library.recommend(user=person)
    library.erase(person)
    with pytest.raises(matinee.NotFoundError):
        library.user(person)


def test_a_bound_need_not_be_whole(library):
    assert repr(library.similar(1, min_year=1989.5)) == repr(library.similar(1, min_year=1990))


def test_picks_as_a_data_frame(library):
    picks = library.recommend(user=1, n=3)
    frame = picks.to_pandas()
    assert list(frame.columns) == ["rank", "id", "title", "year", "score", "why", "predicted", "url"]
    assert frame.drop(columns="url").to_numpy().tolist() == [
        [pick.rank, pick.film.id, pick.film.title, pick.film.year, pick.score, pick.why, pick.predicted]
        for pick in picks
    ]
    nothing = library.recommend(user=1, min_year=3000).to_pandas()
    assert (len(nothing), list(nothing.columns)) == (0, list(frame.columns))
