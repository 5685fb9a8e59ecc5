"""Rewatches, age limits, limited sites, and what a list says of the films that it left out."""

import math
from dataclasses import fields

import numpy as np
import planted
import pytest
from fastapi.testclient import TestClient

import matinee
from matinee.cli import main
from matinee.data.films import Films
from matinee.data.options import Filters
from matinee.data.suitability import certificate_age, youngest_ages
from matinee.pipeline.filters import RULES
from matinee.pipeline.methods import RECOMMEND
from matinee.web.app import create_app

FILMS = planted.films()
FILMS["certificate"] = [["G", "PG-13", "Rated R", "", "FSK 6"][id % 5] for id in FILMS.movieId]
FILMS["runtime"] = FILMS.runtime.where(FILMS.movieId > 10)
FOR_CHILDREN = {id for id in FILMS.movieId if id % 5 in (0, 4)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filters")
    matinee.build(FILMS, planted.ratings(), library=folder, rounds=1)
    return folder


@pytest.fixture
def library(folder):
    library = matinee.open(folder)
    for name, ratings in {"ann": {4: 5, 8: 4, 12: 4.5, 16: 1}, "kid": {1: 5, 5: 4, 8: 2}}.items():
        for id, stars in ratings.items():
            library.profiles.rate(name, library.film(id), stars)
    return library


def ids(picks):
    return {pick.film.id for pick in picks}


def test_every_filter_has_a_rule():
    assert {spec.name for spec in fields(Filters)} == {*RULES, "among", "exclude"}


@pytest.mark.parametrize(
    ("age", "certificates"),
    [
        (0, ["G", "U", "FSK 0", "ES:A", "TV-Y", "nl/AL", "Tous publics"]),
        (8, ["PG", "TV-PG", "UK:PG", "Rated PG for 2 mild scenes, and smoking"]),
        (12, ["12A", "gb/12A", "DE-12", "Germany:FSK 12", "U/A 12"]),
        (13, ["PG-13", "pg13", "US:Rated PG-13"]),
        (16, ["FSK 16", "FSK-16", "16+", "US:PG / DE:16"]),
        (17, ["R", "Rated R", "US:R", "US-R", "NC-17", "TV-MA"]),
        (18, ["A", "X", "R18+", "CA:R"]),
    ],
)
def test_certificates(age, certificates):
    assert [certificate_age(each) for each in certificates] == [age] * len(certificates)


def test_a_certificate_outweighs_the_guide_unless_it_names_no_age():
    assert all(math.isnan(certificate_age(each)) for each in ("", "NR", "Not Rated", "N/A", "Approved", "1995"))
    columns = {"certificate": ["R", "G", "Unrated", ""], "suits": ["family", "adult", "teen", ""]}
    np.testing.assert_equal(youngest_ages(Films.of({"id": "abcd", **columns})), [17, 0, 13, np.nan])


def test_an_age_limit_holds_in_every_list_and_group(library):
    library.profiles.limit_age("kid", 7)
    for picks in (
        library.recommend(profile="kid", n=80),
        library.recommend(profile="kid", like=[2], age_limit=18, seen="include", n=80),
        library.recommend(profile=["ann", "kid"], n=80),
        library.similar(2, profile="kid"),
        library.search("saloon", profile="kid"),
    ):
        assert ids(picks)
        assert ids(picks) <= FOR_CHILDREN
        assert "Left out 16 films whose suitability for an age is unknown." in picks.notes
    assert {id % 5 for id in ids(library.recommend(profile="kid", age_limit=0))} == {0}
    library.profiles.limit_age("kid", None)
    assert ids(library.recommend(profile="kid", n=80)) - FOR_CHILDREN


def test_an_age_limit_is_set_by_the_command_and_over_http(library, capsys):
    client = TestClient(create_app(library), base_url="http://localhost")
    assert main(["profile", "age-limit", "kid", "7"]) == 0
    assert client.get("/api/profiles/kid/settings").json() == {"age_limit": 7}
    assert {pick["id"] for pick in client.get("/api/recommend?profile=kid").json()["picks"]} <= FOR_CHILDREN
    assert client.put("/api/profiles/kid/settings", json={"age_limit": 12}).status_code == 200
    assert not client.put("/api/profiles/kid/settings", json={"age_limit": -1}).is_success
    assert [main(["profile", "age-limit", "kid", *age]) for age in ([], ["teen"], ["500"], ["none"], [])] == [
        0,
        1,
        1,
        0,
        0,
    ]
    assert capsys.readouterr().out.split() == ["12", "none"]


@pytest.mark.parametrize("method", RECOMMEND)
def test_rewatches(library, method):
    again = library.recommend(profile="ann", seen="only", method=method)
    assert ids(again) == {4, 8, 12}
    for pick in again:
        stars = {4: 5, 8: 4, 12: 4.5}[pick.film.id]
        assert pick.why.startswith(f"you saw it and gave it {stars} stars")
        assert pick.film.title not in pick.why
        assert pick.predicted == stars
    both = library.recommend(profile="ann", seen="include", method=method, n=80)
    assert sorted(pick.film.id for pick in both) == sorted(set(FILMS.movieId) - {16})


def test_rewatches_for_a_group_and_for_everyone(library):
    night = {pick.film.id: pick.why for pick in library.recommend(profile=["ann", "kid"], seen="only")}
    assert night.keys() == {1, 4, 5, 12}  # one of them disliked 8
    assert "kid saw it and gave it 5 stars" in night[1]
    assert "ann saw" not in night[1]
    first = next(library.recommend_to_all(seen="only"))
    assert set(first.rows) <= set(library.user(first.subject).films)
    assert len(first) == 10
    with pytest.raises(matinee.MatineeError, match="seen is one of"):
        library.recommend(profile="ann", seen="yes")


def test_a_filter_counts_the_films_that_lack_its_fact(library):
    assert library.similar(1, max_runtime=999).notes == ["Left out 10 films whose runtime is unknown."]
    narrow = library.recommend(user=1, min_runtime=1, max_runtime=999, genre="Western", among=[1, 4, 8, 40])
    assert "Left out 2 films whose runtime is unknown." in narrow.notes
    assert library.similar(1, min_year=1990).notes == []


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda it: it.similar(1, genre="Western", min_year=2050), "min-year 2050 lets through none of the 20 films"),
        (lambda it: it.similar(1, among=[]), "the list to choose from lets through none of the 80"),
        (lambda it: it.similar(1, among=[2], exclude=[2]), "the list to exclude"),
        (lambda it: it.similar(1, among=[1]), "the one that was asked about"),
        (lambda it: it.similar(1, min_score=5), "min-score is 5"),
        (lambda it: it.similar(1, among=[2], method="genres"), "nothing in common"),
        (lambda it: it.recommend(profile="ann", among=[4, 8]), "2 have been seen"),
        (lambda it: it.recommend(profile="ann", among=[1], seen="only"), "only seen films were asked for"),
        (lambda it: it.recommend(profile="ann", among=[16], seen="include"), "under 3 stars"),
        (lambda it: it.search("saloon", among=[1]), "the text fits none of the 1 film"),
    ],
)
def test_an_empty_list_says_what_emptied_it(library, ask, cause):
    picks = ask(library)
    assert not picks
    assert [cause in note for note in picks.notes if note.startswith("Nothing is left")] == [True]


def test_a_site_keeps_to_its_films_through_a_rebuild(folder, tmp_path):
    listed = tmp_path / "shelf.txt"
    listed.write_text("\n".join(f"{film.title} ({film.year})" for film in FILMS[20:30].itertuples()))
    site = matinee.build(folder, library=tmp_path / "site").limited(among=listed)
    client = TestClient(create_app(site), base_url="http://localhost")
    listed.unlink()
    for _ in range(2):
        for path in (
            "similar?film=id:1",
            "recommend?like=id:1&n=50",
            "search?q=saloon",
            "similar?film=id:1&among=2,21",
        ):
            found = {pick["id"] for pick in client.get(f"/api/{path}").json()["picks"]}
            assert found
            assert found <= set(range(21, 31))
        matinee.build(FILMS[::-1], library=tmp_path / "site")


def test_owned_needs_a_library_that_knows(library):
    with pytest.raises(matinee.MatineeError, match="matinee sync"):
        library.similar(1, owned="only")
