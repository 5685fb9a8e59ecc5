# ruff: noqa: F811
"""Live changes stay with the people and films that they were about, whatever is built into their folder."""

import pandas as pd
import pytest
from small_service import FILMS, built_service, service, write_sources  # noqa: F401

import matinee
from matinee import MatineeError, NotFoundError
from matinee.cli import main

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


def people(library):
    return set(library.fitted.ratings.people)


def test_other_sources_stop_the_build_until_it_is_told_whose_changes_they_are(service, tmp_path, capsys):
    tell(service.library)
    other = write_sources(tmp_path / "other", UNRELATED, lambda id: id + 1)
    copy = matinee.build(other, library=tmp_path / "copy").folder.path
    for sources in ([other], [copy], frames(service.sources), [service.sources, frames(service.sources)[0]]):
        with pytest.raises(MatineeError, match=r"--keep-changes.*--fresh"):
            matinee.build(*sources, library=service.folder)
    assert matinee.open(service.folder).manifest == service.library.manifest
    assert main(["build", str(other), "--library", str(service.folder), "--fresh", "--keep-changes"]) == 1
    assert main(["build", str(other), "--library", str(service.folder), "--fresh"]) == 0
    assert "live changes stay with the library that was here" in capsys.readouterr().err
    library = matinee.open(service.folder)
    assert not is_told(library)
    (old,) = kept(library)
    assert is_told(old)


def test_the_same_sources_keep_their_changes_and_others_may(service):
    tell(service.library)
    assert is_told(matinee.build(service.sources, library=service.folder))
    films, ratings = frames(service.sources)
    assert is_told(library := matinee.build(films, ratings[::2], library=service.folder, keep_changes=True))
    assert not kept(library)


def test_a_fresh_build_of_the_same_sources_can_be_taken_back(service):
    tell(service.library)
    assert not is_told(library := matinee.build(service.sources, library=service.folder, fresh=True))
    assert not is_told(matinee.build(service.sources, library=service.folder))
    assert is_told(matinee.build(kept(library)[0].folder.path, library=service.folder))


def test_going_back_leaves_the_changes_of_the_library_in_between(service, tmp_path):
    matinee.build(service.folder, save=True)
    tell(other := matinee.build(write_sources(tmp_path / "other", UNRELATED), save=True))
    assert not is_told(matinee.build(kept(other)[0].folder.path, save=True))
    assert is_told(matinee.build(tmp_path / "other", save=True))


def test_a_build_takes_erased_people_out_of_kept_libraries(service, tmp_path):
    matinee.build(service.folder, save=True)
    library = matinee.build(write_sources(tmp_path / "moved"), save=True, keep_changes=True)
    before = repr(kept(library)[0].recommend(user=3))
    library.erase(2)
    with pytest.raises(NotFoundError):
        kept(library)[0].user(2)
    (old,) = kept(matinee.build(tmp_path / "moved", save=True))
    assert people(old) == set(map(str, range(1, 21))) - {"2"}
    assert repr(old.recommend(user=3)) == before


@pytest.fixture
def write(tmp_path):
    def write(name, *lines):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    write.films = write("films.csv", "movie_id,title,year", *(f"{f['id']},{f['title']},{f['year']}" for f in FILMS))
    return write


def log(*users):
    return ["user_id,movie_id,rating", *(f"{user},{film},4" for user in users for film in (1, 2, 7, 8))]


@pytest.mark.parametrize("recorded", [True, False], ids=["format 2", "format 1"])
def test_ids_and_erasures_hold_whatever_the_order_of_sources(write, tmp_path, recorded):
    titled = (f"{user},{n},Opera {n} (1950),4" for user in (1, 2, 3) for n in (1, 2, 3))
    partner = write("partner.csv", "user_id,movie_id,title,rating", *titled)
    shop = write("week1.csv", *log(1, 2, 3))
    library = matinee.build(write.films, shop, library=tmp_path / "library")
    library.erase(1)
    library = matinee.build(partner, write.films, shop, library=tmp_path / "library", keep_changes=True)
    assert people(library) == {"2", "3", "2:1", "2:2", "2:3"}
    library = matinee.build(write.films, shop, partner, library=tmp_path / "library")
    library.erase("2:3")
    if not recorded:
        manifest, arrays = library.folder.load()
        library.folder.save(manifest, {name: array for name, array in arrays.items() if name != "populations"})
    rolled = write("week2.csv", *log(1, 3, 4))
    library = matinee.build(partner, write.films, rolled, library=tmp_path / "library", keep_changes=True)
    assert people(library) == {"3", "4", "2:1", "2:2"}
    library = matinee.build(library=tmp_path / "library", refit=True)
    assert people(matinee.build(partner, library=tmp_path / "library", keep_changes=True)) == {"2:1", "2:2"}
    assert people(matinee.build(partner, library=tmp_path / "library", fresh=True)) == {"2:1", "2:2", "2:3"}


@pytest.mark.parametrize("refit", [False, True])
def test_erasure_takes_the_words_of_a_review(write, tmp_path, home, refit):
    rows = ["ann,1,5,I keep zebrafish", "bo,1,4,About clowns", "bo,2,4,About jugglers", "ann,2,4,"]
    sources = write.films, write("reviews.csv", "user_id,movie_id,rating,review", *rows)
    matinee.build(*sources, save=True)
    library = matinee.build(*sources, write("more.csv", *log("cy")), save=True, keep_changes=True)
    assert library.search("zebrafish")[0].film.id == 1
    library.erase("ann")
    library = matinee.build(refit=True) if refit else matinee.build(*sources, tmp_path / "more.csv", save=True)
    assert (library.film(1).text("reviews"), library.film(2).text("reviews")) == (
        "" if refit else "About clowns",
        "About jugglers",
    )
    assert len(kept(library)) == 1
    assert not [file for file in home.rglob("*") if file.is_file() and b"zebrafish" in file.read_bytes()]


def test_a_refit_learns_nothing_twice(service):
    tell(service.library)
    service.library.withdraw(1)
    library = matinee.build(service.sources, library=service.folder)
    library.add_films([{"id": 99, "title": "Space Amber", "year": 1980}])  # the withdrawn film's twin
    first, second = (matinee.build(library=service.folder, refit=True) for _ in range(2))
    assert (second.film("Space Amber").id, len(second.fitted.withdrawn), is_told(second)) == (99, 0, True)
    for name, array in first.fitted.ratings.arrays().items():
        assert array.tobytes() == second.fitted.ratings.arrays()[name].tobytes()
