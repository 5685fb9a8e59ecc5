"""What one process matched is kept for the next, and never outlives what it was made from."""

import subprocess
import sys

import numpy as np
import planted
import pytest
from postgres import postgres  # noqa: F401

import matinee
from matinee.data.entries import Entry
from matinee.data.finder import Finder
from matinee.store import kept_lists
from matinee.store.dumps import dump
from matinee.store.profiles import tastes

FILMS = planted.films()
NEWCOMER = {"id": 900, "title": "Newcomer (2020)"}


@pytest.fixture
def folder(tmp_path):
    matinee.build(FILMS, library=tmp_path / "library")
    return tmp_path / "library"


@pytest.fixture(params=["sqlite", "postgres"])
def library(request, folder, monkeypatch):
    """With a profile whose matches have been kept."""
    if request.param == "postgres":
        monkeypatch.setenv("MATINEE_DATABASE", request.getfixturevalue("postgres").fresh())
    monkeypatch.setattr(tastes, "WORTH_KEEPING", 5)
    library = matinee.open(folder)
    kinds = ["watched"] * 8 + ["watchlist", "not interested"]
    entries = [
        Entry(film.title, film.year, kind=kind, stars=[None, 3.333][film.row % 2], time=10**9 - film.row % 3)
        for film, kind in zip(map(library.films.__getitem__, range(10)), kinds, strict=True)
    ]
    library.profiles.add("me", [*entries, Entry("Newcomer", 2020)])
    matinee.open(folder).taste("me")
    assert len(kept(library)) == 1
    return library


def kept(library):
    return library.profiles.database.read("SELECT taste FROM matinee_tastes")


def seen(folder):
    library = matinee.open(folder)
    return {str(library.films[row]) for row in library.taste("me").films}


def test_a_kept_profile_is_not_matched_again(library, folder, monkeypatch):
    matched = library.profiles.taste("me", library.finder)
    monkeypatch.delattr(Finder, "judge")
    np.testing.assert_equal(vars(matinee.open(folder).taste("me")), vars(matched))
    assert "matinee_tastes" not in "".join(dump(library.profiles.database))


def test_a_kept_profile_follows_every_change(library, folder):
    expected = seen(folder)
    first, second, other = (library.films[row] for row in (0, 1, 20))
    library.profiles.remove("me", first)
    assert not kept(library)
    expected.remove(str(first))
    assert seen(folder) == expected

    library.profiles.correct(str(second), other)
    expected ^= {str(second), str(other)}
    assert seen(folder) == expected

    library = matinee.build(FILMS[::-1], library=folder)
    assert seen(folder) == expected
    library.add_films([NEWCOMER])
    assert seen(folder) == {*expected, NEWCOMER["title"]}

    library.profiles.delete("me")
    assert not kept(library)


def test_a_profile_that_went_while_it_was_matched_is_not_kept(library):
    taste = library.taste("me")
    revision = library.profiles.revision("me")
    library.profiles.delete("me")
    tastes.keep(library.profiles.database, taste, revision, library.view.edition)
    assert not kept(library)


def among(folder, path):
    picks = matinee.open(folder).similar(1, among=path)
    return {pick.film.id for pick in picks}, picks.notes


def test_a_kept_list_follows_its_file_the_library_and_corrections(folder, tmp_path):
    library = matinee.open(folder)
    path = tmp_path / "owned.csv"
    path.write_text("id\n2\n3\n900\n")
    first = among(folder, path)
    assert first[0] == {2, 3} and "lacks 1 of the 3" in " ".join(first[1])
    assert among(folder, path) == first
    path.write_text("id\n2\n4\n900\n")
    assert among(folder, path)[0] == {2, 4}
    library.add_films([NEWCOMER])
    assert among(folder, path)[0] == {2, 4, 900}

    path.write_text("title\nNewcomer (2020)\n")
    assert among(folder, path)[0] == {900}
    library.profiles.correct("Newcomer (2020)", library.film(5))
    assert among(folder, path)[0] == {5}


def test_a_list_is_read_where_nothing_can_be_kept(folder, tmp_path, home):
    path = tmp_path / "owned.csv"
    path.write_text("id\n2\n3\n")
    home.mkdir(exist_ok=True)
    (home / kept_lists.FOLDER).write_text("in the way")
    assert among(folder, path)[0] == {2, 3}


def test_a_kept_list_needs_no_reader_of_tables(folder, tmp_path):
    path = tmp_path / "owned.csv"
    path.write_text("id\n2\n3\n")
    among(folder, path)
    script = (
        "import sys, matinee; matinee.open(sys.argv[1]).similar(1, among=sys.argv[2]); exit('duckdb' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, folder, path]).returncode == 0
