# ruff: noqa: F811
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from postgres import postgres  # noqa: F401
from small_service import FILMS, SPACE, built_service, service, write_sources  # noqa: F401

import matinee
from matinee import MatineeError, NotFoundError
from matinee.cli import main
from matinee.data import names
from matinee.data.arrays import strip_prefix
from matinee.pipeline.methods import RECOMMEND, SIMILAR
from matinee.store import dumps
from matinee.store.database import Database
from matinee.web import shelves

NEW = {"id": "a/b", "title": "Space Zenith (2026)", "genres": ["Sci-Fi"], "keywords": ["rocket", "orbit", "alien"]}
NEW |= {"overview": "A tale of a rocket, an alien and a quasar", "director": ["Ada Vane"], "stars": 4.1}


@pytest.fixture(params=["sqlite", "postgres"])
def engine(request, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("MATINEE_DATABASE", request.getfixturevalue("postgres").fresh())


def ids(picks):
    return [pick.film.id for pick in picks]


def stars(library, user):
    taste = library.user(user)
    return {library.films[row].title: value for row, value in zip(taste.films, taste.stars.tolist(), strict=True)}


def rating(film, stars=5, user="new", **more):
    return {"user": user, "film": film, "rating": stars, **more}


def dumped():
    return "\n".join(dumps.dump(Database()))


def test_ratings_change_the_next_answer_of_another_process(engine, service):
    other = matinee.open(service.folder)
    first = other.recommend(user=1)[0].film.id
    assert service.library.add_ratings([rating(1), rating(3), rating(first, user=1)]) == 3
    assert set(ids(other.recommend(user="new", n=5))) <= SPACE - {1, 3}
    assert first not in ids(other.recommend(user=1, n=99))
    everyone = {picks.subject: ids(picks) for picks in other.recommend_to_all()}
    assert (len(everyone), everyone["new"]) == (21, ids(other.recommend(user="new")))
    assert first not in everyone["1"]


def test_a_retried_batch_counts_once(engine, service, monkeypatch):
    library, batch = service.library, [rating(1, 2), rating(1, 3), rating(3, None), rating(5, 4, time="2020-01-02")]
    library.add_ratings(batch)
    before = dumped()
    monkeypatch.setattr("time.time", lambda: 4e9)
    library.add_ratings(batch)
    assert sorted(dumped().splitlines()) == sorted(before.splitlines())
    assert library.add_ratings([rating(1, 1)], key="k") == 1
    library.add_ratings([rating(1, 5), rating(5, 1, time=1000), rating(5, None)])
    assert library.add_ratings([rating(1, 1)], key="k") == 0
    assert (stars(library, "new")["Space Amber"], stars(library, "new")["Space Cedar"]) == (5, 4)
    with pytest.raises(MatineeError, match="key"):
        library.add_ratings([rating(7)], key="k")


def test_a_rating_that_arrives_after_a_later_watch_is_kept(engine, service):
    library = service.library
    library.add_ratings([rating(1, None, time=900)])
    library.add_ratings([rating(1, 2, time=100)])
    assert stars(library, "new") == {"Space Amber": 2}
    library = matinee.build(service.sources, library=service.folder)
    library.add_ratings([rating(1, 4, time=200), rating(1, 1, time=150)])
    assert (stars(library, "new"), library.user("new").times.tolist()) == ({"Space Amber": 4}, [900])


@pytest.mark.parametrize("bad", [rating(999), rating(3, 7), rating(3, user=""), rating(3, time="soon"), {"user": 1}])
def test_a_bad_batch_stores_nothing(service, bad):
    with pytest.raises(MatineeError, match="Nothing was stored"):
        service.library.add_ratings([rating(1), bad])
    with pytest.raises(NotFoundError):
        service.library.user("new")


def test_a_new_film_is_found_and_scored_by_every_method(service, monkeypatch, tmp_path):
    other = matinee.open(service.folder)
    other.recommend(user=1, method="ease")  # kept beside the library before the film comes, and `graph` after
    assert service.library.add_films([NEW, {"id": 2, "title": "Hearts", "poster": "https://example.org/2.jpg"}]) == 2
    assert service.library.add_films([NEW]) == 0
    assert (other.film("space zenith").year, other.film("Hearts").id) == (2026, 2)
    assert set(ids(other.similar("id:a/b", n=5))) <= SPACE
    assert ids(other.search("quasar")) == ids(other.recommend(user=1, person="Ada Vane")) == ["a/b"]
    assert "a/b" in ids(other.similar(1, n=15, method="tfidf"))
    other.add_ratings([rating("a/b"), rating(1)])
    for method in set(SIMILAR) - {"meaning", "looks"}:
        assert set(ids(other.similar(1, n=3, method=method))) <= SPACE | {"a/b"}
        other.compare("id:a/b", 1, method=method)
    for method in RECOMMEND:
        assert len(other.recommend(user="new", n=3, method=method)) == 3
    assert all(np.array_equal(other.arrays[f"finder.{k}"], v) for k, v in names.fit(other.films).items() if "keys" in k)
    assert {len(array) for array in strip_prefix("item_stats", other.arrays).values()} == {len(FILMS) + 1}
    monkeypatch.setenv("MATINEE_HOME", str(tmp_path / "unchanged"))
    assert len(matinee.open(service.folder).recommend(user=1, method="graph", n=3)) == 3


def test_a_catalogue_without_ratings_takes_films(service, tmp_path):
    library = matinee.build(service.sources / "movies.csv", library=tmp_path / "plain")
    library.add_films([NEW])
    assert "a/b" in ids(library.recommend(like=[1, 3], n=14))


@pytest.mark.parametrize("bad", [{"id": 99}, {"id": "007", "title": "Spy"}, {"id": 1, "poster": "/home/me/a.png"}])
def test_bad_films_store_nothing(service, bad):
    with pytest.raises(MatineeError):
        service.library.add_films([NEW, bad])
    assert len(matinee.open(service.folder).films) == len(FILMS)


def test_a_build_learns_and_leaves_out(engine, service):
    library = service.library
    library.add_films([NEW, {"id": 2, "title": "Hearts"}])
    library.add_ratings([rating("a/b"), rating(1), rating(3), rating(1, user="secretive"), rating(1, user=2)])
    library.withdraw(3)
    library.erase(2)
    library.erase("secretive")
    assert 3 not in ids(library.similar(1, n=99)) + ids(library.recommend(user=4, among=[3, 5]))
    assert "secretive" not in dumped()
    for each in (library, rebuilt := matinee.build(service.sources, library=service.folder)):
        with pytest.raises(NotFoundError):
            each.user(2)
        assert {"2", "secretive"}.isdisjoint(picks.subject for picks in each.recommend_to_all())
    assert not rebuilt.view.edits
    assert (rebuilt.finder.by_id(3), rebuilt.film(2).title) == (None, "Hearts")
    assert rebuilt.arrays["popularity.watched"][rebuilt.film("id:a/b").row] == 1
    assert set(rebuilt.fitted.ratings.people) == {"new", *map(str, range(1, 21))} - {"2"}
    assert (rebuilt.withdraw(3), rebuilt.add_ratings([rating(3, 4)])) == (0, 1)  # a retry is no error
    rebuilt.add_films([{"id": 3, "withdrawn": False}, {"id": 2, "title": "Two Hearts"}])
    assert (stars(rebuilt, "new")["Space Birch"], matinee.open(service.folder).film(2).title) == (4, "Two Hearts")


def test_changes_follow_their_films_to_other_ids(service, tmp_path):
    service.library.add_films([{"id": 5, "tagline": "Far out"}, NEW | {"id": 31}])
    service.library.add_ratings([rating(1, 2), rating(7, 3), rating(31, 4)])
    service.library.withdraw(3)
    films = [film for film in FILMS if film["id"] != 7]
    library = matinee.build(
        write_sources(tmp_path / "other", films, lambda id: id + 2), library=service.folder, keep_changes=True
    )
    assert stars(library, "new") == {"Space Amber": 2}
    assert [film.title for film in map(library.films.__getitem__, range(28)) if film.text("tagline")] == ["Space Cedar"]
    assert set(library.films.text("title")) == {film["title"] for film in films} - {"Space Birch"}
    assert not len(library.fitted.withdrawn)


def test_a_removed_rating_stays_removed_until_the_film_is_watched_again(engine, service):
    library = service.library
    film = library.films[library.user(1).films[0]]
    library.add_ratings(batch := [rating(film.id, 2, time=500)])
    assert (library.remove_rating(1, film.id), library.remove_rating("new", film.id)) == (1, 1)
    library.add_ratings(batch)  # a late retry
    for each in (library, library := matinee.build(service.sources, library=service.folder)):
        assert film.title not in stars(each, 1)
        assert stars(each, "new") == {}
    library.add_ratings([rating(film.id, None, user=1), rating(film.id, 2)])
    assert np.isnan(stars(library, 1)[film.title])
    assert stars(library, "new") == {film.title: 2}


@pytest.mark.parametrize("correction", [{"title": "Le Bouleau"}, {"year": 1999}])
def test_changes_hold_through_a_corrected_title_or_year(tmp_path, correction):
    library = matinee.build(sources := write_sources(tmp_path / "sources"), library=tmp_path / "library")
    library.withdraw(3)
    library.add_ratings([rating(5, 2)])
    write_sources(sources, [film | correction if film["id"] in (3, 5) else film for film in FILMS])
    library = matinee.build(sources, library=tmp_path / "library")
    assert library.finder.by_id(3) is None
    assert library.user("new").films.tolist() == [library.film(5).row]


def test_withdrawing_a_duplicate_spares_its_twin(service):
    service.library.add_films([{"id": 99, "title": "Space Amber", "year": 1980}])
    service.library.withdraw(1)
    for _ in range(2):
        library = matinee.build(service.sources, library=service.folder)
        assert (library.film("Space Amber").id, len(library.fitted.withdrawn)) == (99, 0)


def test_the_command_sees_changes_and_pays_nothing_without_them(service):
    code = "import sys; from matinee.cli import main; main(sys.argv[1:]); print('sqlite3' in sys.modules)"
    command = [sys.executable, "-c", code, "similar", "id:1", "--library", service.folder, "-n99", "--format=csv"]
    before = subprocess.check_output(command, text=True)
    service.library.withdraw(3)
    assert before.endswith("False\n")
    assert ("Space Birch" in before, "Space Birch" in subprocess.check_output(command, text=True)) == (True, False)


def test_changes_move_between_the_engines(service, postgres, monkeypatch):
    service.library.add_films([NEW])
    service.library.add_ratings([rating("a/b")], key="k")
    service.library.erase(1)
    dump = dumped()
    monkeypatch.setenv("MATINEE_DATABASE", postgres.fresh())
    dumps.load(Database(), dump.splitlines())
    assert dumped() == dump
    assert stars(matinee.open(service.folder), "new") == {"Space Zenith": 5}


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("fixtures/profiles-*.db")), ids=lambda p: p.name)
def test_the_changes_of_every_released_version_apply(path, service, home):
    home.mkdir()
    shutil.copy(path, home / "profiles.db")
    built = service.library
    library = matinee.Library(replace(built.manifest, lineage="fixture"), built.arrays, built.folder)
    assert (stars(library, "ada"), library.film(99).values("genres")) == ({"Space Amber": 4.5}, ["Sci-Fi"])
    assert library.fitted.withdrawn.tolist() == [library.film(3).row]
    with pytest.raises(NotFoundError):
        library.user(2)


def test_withdrawn_films_leave_room_for_other_suggestions(service):
    for _ in range(4):
        found = shelves.suggestions(service.library, "space", 1)
        assert len(found) == 1
        service.library.withdraw(found[0].id)


def test_the_most_rated_films_keep_their_own_counts(tmp_path, capsys):
    (path := tmp_path / "films.csv").write_text("id,title,vote_count\n1,First,900\n2,Second,50\n")
    matinee.build(path, save=True).add_films([{"id": 1, "votes": 0}])
    assert main(["info"]) == 0
    assert capsys.readouterr().out.split("Most rated")[1].split()[::2] == ["Second", "50"]


def test_a_dump_is_private_and_a_failed_one_leaves_no_file(service, home, tmp_path):
    service.library.erase(1)
    assert main(["profile", "dump", str(tmp_path / "first")]) == 0
    assert (tmp_path / "first").stat().st_mode == (home / "profiles.db").stat().st_mode
    (home / "profiles.db").write_text("damaged" * 99)
    assert main(["profile", "dump", str(tmp_path / "second")]) == 1
    assert not (tmp_path / "second").exists()


def test_pairs_say_which_options_have_no_effect(service, tmp_path, capsys):
    (pairs := tmp_path / "pairs.csv").write_text("1,3\n1,5\n")
    assert main(["compare", "--pairs", str(pairs), "--co-rated", "--library", str(service.folder)]) == 0
    assert capsys.readouterr().err.count("--co-rated has no effect") == 1
