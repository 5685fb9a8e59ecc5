# ruff: noqa: F811
"""Live changes stay with the people and films that they were about, whatever is built into their folder."""

import pandas as pd
import pytest
from small_service import FILMS, built_service, service, write_sources  # noqa: F401

import matinee
from matinee import NotFoundError

UNRELATED = [film | {"title": f"Opera {film['title'].split()[1]} {film['id']}", "year": 1950} for film in FILMS]


def tell(library):
    library.add_ratings([{"user": user, "film": 6, "rating": 0.5} for user in (1, "ada")])
    library.erase(2)


def is_told(library):
    """Whether it has the changes of `tell`. It must have all or none."""
    people = {picks.subject for picks in library.recommend_to_all(n=1)}
    (verdict,) = {"ada" in people, "2" not in people, 0.5 in library.user(1).stars}
    return verdict


def frames(folder):
    return [pd.read_csv(folder / f"{name}.csv") for name in ("movies", "ratings")]


def kept(library):
    return [matinee.open(path) for path in library.folder.path.glob("earlier/*")]


@pytest.mark.parametrize("titled", [True, False])
def test_another_catalogue_starts_with_no_changes_and_the_old_one_keeps_its_own(service, tmp_path, titled):
    sources = service.sources if titled else service.sources / "ratings.csv"
    tell(matinee.build(sources, library=service.folder))
    other = write_sources(tmp_path / "other", UNRELATED, lambda id: id + 1)
    library = matinee.build(other, library=service.folder)
    assert not is_told(library)
    assert "live changes stay with it" in library.report[-2]
    (old,) = kept(library)
    assert is_told(old)
    assert not is_told(matinee.build(other, library=service.folder))
    assert is_told(matinee.build(old.folder.path if titled else sources, library=service.folder))


def test_other_people_of_the_same_films_start_with_no_changes(service):
    tell(service.library)
    films, ratings = frames(service.sources)
    assert is_told(matinee.build(films, ratings, library=service.folder))
    assert not is_told(matinee.build(films, ratings.assign(userId=ratings.userId % 20 + 1), library=service.folder))


def test_a_copy_of_another_library_starts_with_no_changes(service, tmp_path):
    tell(service.library)
    other = matinee.build(write_sources(tmp_path / "sources", UNRELATED), library=tmp_path / "other")
    assert not is_told(matinee.build(other.folder.path, library=service.folder))


def test_going_back_leaves_the_changes_of_the_library_in_between(service, tmp_path):
    matinee.build(service.folder, save=True)
    tell(other := matinee.build(write_sources(tmp_path / "other", UNRELATED), save=True))
    assert not is_told(matinee.build(kept(other)[0].folder.path, save=True))
    assert is_told(matinee.build(tmp_path / "other", save=True))


def test_the_same_service_keeps_its_changes_as_its_sources_move_on(service):
    tell(service.library)
    films, ratings = frames(service.sources)
    later = ratings.assign(movieId=ratings.movieId % 30 + 1, timestamp=ratings.timestamp + 10**6)
    assert matinee.build(ratings, library=service.folder).manifest.lineage == service.library.manifest.lineage
    for sources in ([films, ratings[::2]], [films, later]):
        assert is_told(library := matinee.build(*sources, library=service.folder))
    assert not kept(library)


def test_undated_files_that_are_replaced_in_place_keep_their_changes(service, tmp_path):
    ratings = frames(service.sources)[1].drop(columns="timestamp")
    ratings[ratings.movieId <= 15].to_csv(path := tmp_path / "ratings.csv", index=False)
    tell(matinee.build(path, library=tmp_path / "undated"))
    ratings[ratings.movieId.isin([6, *range(16, 31)])].to_csv(path, index=False)
    assert is_told(matinee.build(path, library=tmp_path / "undated"))


def test_a_build_takes_erased_people_out_of_kept_libraries(service, tmp_path):
    matinee.build(service.folder, save=True)
    library = matinee.build(write_sources(tmp_path / "moved"), save=True)
    before = repr(kept(library)[0].recommend(user=3))
    library.erase(2)
    with pytest.raises(NotFoundError):
        kept(library)[0].user(2)
    (old,) = kept(matinee.build(tmp_path / "moved", save=True))
    assert set(old.fitted.ratings.people) == set(map(str, range(1, 21))) - {"2"}
    assert repr(old.recommend(user=3)) == before
    assert len(list(old.folder.path.glob("*.derived.arrays"))) == 1
