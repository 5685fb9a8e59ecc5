"""What a service asks for: its own fields, pages, a person's leaning, trends, live events and helpful errors."""

import csv
import io
import json
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import planted
import pytest
from fastapi.testclient import TestClient

import matinee
from matinee import MatineeError, NotFoundError
from matinee.cli import main
from matinee.pipeline import filters
from matinee.pipeline.methods import RECOMMEND, SIMILAR
from matinee.web.app import create_app

DAY = 86_400
FILMS = planted.films().assign(
    tier=lambda films: np.resize(["free", "Premium", "rent"], len(films)),
    regions=lambda films: np.resize(["DE|FR", "US", "FR, US", "", "DE"], len(films)),
    certificate=lambda films: np.resize(["G", "PG", "PG-13", "R", "R", "G", "PG"], len(films)),
    price=lambda films: [f"{id / 4:.2f}" if id % 10 else "" for id in films.movieId],
    available_until=lambda films: [f"{2026 + id % 3}-{1 + id % 12:02}-01" for id in films.movieId],
    hd=lambda films: np.resize(["yes", "no"], len(films)),
    country=lambda films: np.resize(["United Kingdom", "France|Italy", "USA"], len(films)),
    audience=lambda films: np.resize(["Kids", "Teens", "Adults"], len(films)),
    url=lambda films: [f"https://shop.test/{id}" for id in films.movieId],
    internal_notes="lawsuit pending",
)
PRICES = pd.to_numeric(FILMS.price)
RATINGS = planted.ratings()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    matinee.build(FILMS, RATINGS, library=folder)
    return folder


@pytest.fixture
def shop(folder):
    """Its live changes go to this test's own database."""
    return matinee.open(folder)


@pytest.fixture
def client(shop):
    return TestClient(create_app(shop), base_url="http://localhost:8000")


@pytest.fixture
def run(folder, capsys):
    def run(*words):
        assert main([*words, "--library", str(folder)]) == 0
        return capsys.readouterr().out

    return run


def ids(picks):
    return [pick.film.id for pick in picks]


def served(response):
    assert response.status_code == 200, response.text
    return [pick["id"] for pick in response.json()["picks"]]


def passing(library, where):
    return set(ids(library.recommend(method="popular", n=1000, where=where)))


def seen(user):
    return set(RATINGS.movieId[RATINGS.userId == user])


# Conditions and fields


@pytest.mark.parametrize(
    ("where", "passes"),
    [
        ("tier=free", FILMS.tier == "free"),
        ("Tier = PREMIUM", FILMS.tier == "Premium"),
        ("tier!=free,rent", FILMS.tier == "Premium"),
        ("certificate=G,PG", FILMS.certificate.isin(["G", "PG"])),
        ("regions=DE", FILMS.regions.str.contains("DE")),
        ("regions=DE,US", FILMS.regions != ""),
        (["regions=FR", "regions=US"], FILMS.regions == "FR, US"),
        ("regions!=DE", ~FILMS.regions.str.contains("DE")),
        ("regions=null", FILMS.regions == ""),
        ("price<10", PRICES < 10),
        ("price=2.250", PRICES == 2.25),
        ("price>=9.75,null", ~(PRICES < 9.75)),
        ("available_until>=2027-02-01", FILMS.available_until >= "2027-02-01"),
        ("available_until>2027-02-01", FILMS.available_until > "2027-02-01"),
        ("available_until<=2027", FILMS.available_until < "2028"),
        ("available_until=2027-02", FILMS.available_until == "2027-02-01"),
        ("hd=true", FILMS.hd == "yes"),
        (["year>1985", "runtime<=120"], (FILMS.year > 1985) & (FILMS.runtime <= 120)),
        ("genre=western,sci-fi", FILMS.genres.isin(["Western", "Sci-Fi"])),
        ("countries=GB,Italy", FILMS.country != "USA"),
        ("suits=family", FILMS.audience == "Kids"),
        ({"tier": "free", "regions": ["US", None]}, (FILMS.tier == "free") & ~FILMS.regions.str.contains("DE")),
    ],
)
def test_where_passes_just_the_films_that_meet_it(shop, where, passes):
    assert 0 < passes.sum() < len(FILMS)
    assert passing(shop, where) == set(FILMS.movieId[passes])


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("tier", "A condition is FIELD=VALUE"),
        ("tier=>free", "A condition is FIELD=VALUE"),
        ("tier=", "has no value"),
        ("teir=free", "has a field 'teir'"),
        ("year=soon", "holds numbers"),
        ("price<cheap", "takes a number"),
        ("tier>3", "holds no numbers"),
        ("internal_notes=lawsuit", "is private"),
    ],
)
def test_a_bad_condition_says_what_is_wrong(shop, where, words):
    with pytest.raises(MatineeError, match=words):
        passing(shop, where)


def test_a_value_that_no_film_has_gives_an_empty_list_and_the_nearest(shop):
    picks = shop.similar(1, where="tier=fre")
    assert not picks
    assert "No film has 'fre' in its tier. The nearest is 'free'." in picks.notes


def test_today_moves_on_also_for_a_site(shop, monkeypatch):
    site = shop.limited(where="available_until>=today")
    for day in "2027-01-01", "2028-01-01":
        for module in filters, matinee.resolve:
            monkeypatch.setattr(module, "today", lambda day=day: date.fromisoformat(day))
        expected = set(FILMS.movieId[FILMS.available_until >= day])
        assert passing(site, ()) == passing(shop, "available_until>=today") == expected


def test_the_command_and_http_filter_before_ranking_and_show_fields(shop, client, run):
    where = ["tier=free", "price>=2"]
    picks = shop.recommend(user=1, where=where, show="tier,price,genres")
    assert len(picks) == 10
    assert set(ids(picks)) <= set(FILMS.movieId[(FILMS.tier == "free") & (PRICES >= 2)])
    first = FILMS.set_index("movieId").loc[picks[0].film.id]
    assert picks[0].fields == {"tier": "free", "price": first.price, "genres": [first.genres]}
    assert picks.to_pandas().price[0] == first.price

    words = ["recommend", "--user", "1", "--where", where[0], "--where", where[1], "--show", "tier,price,genres"]
    assert json.loads(run(*words, "--format=json"))["picks"] == [pick.to_dict() for pick in picks]
    row = next(csv.DictReader(io.StringIO(run(*words, "--format=csv"))))
    assert (row["price"], row["genres"], row["url"]) == (first.price, first.genres, first.url)
    assert run(*words).count(" free ") == 10
    asked = {"user": [1], "where": where, "show": ["tier,price,genres"]}
    for answer in client.get("/api/recommend", params=asked), client.post("/api/recommend", json=asked):
        assert served(answer) == ids(picks)
        assert (answer.json()["picks"][0]["fields"], answer.json()["picks"][0]["url"]) == (picks[0].fields, first.url)


def test_lists_for_all_show_fields_and_keep_their_ranks(run):
    rows = list(
        csv.DictReader(
            io.StringIO(run(*["similar", "--all", "-n", "1", "--offset", "2", "--show", "tier", "--format", "csv"]))
        )
    )
    assert {row["rank"] for row in rows} == {"3"}
    assert [row["tier"] for row in rows] == [FILMS.tier[int(row["id"]) - 1] for row in rows]


@pytest.mark.parametrize(
    "query", ["show=internal_notes", "where=internal_notes=x", "method=count&fields=internal_notes"]
)
def test_a_private_column_is_not_served(client, query):
    answer = client.get(f"/api/similar?film=id:1&{query}")
    assert (answer.status_code, "is private" in answer.text) == (404, True)


def test_live_films_carry_fields_through_a_build(shop, client, tmp_path):
    own = matinee.build(shop.folder.path, library=tmp_path / "own")
    assert 1 in passing(own, "tier=free")
    new = {"id": 99, "title": "Night Ferry", "tier": "gold", "url": "https://shop.test/ferry"}
    own.add_films([new | {"fields": {"Studio": ["Ash", "Oak"]}}, {"id": 1, "tier": None, "price": 0.01}])
    for library in own, matinee.build(FILMS, RATINGS, library=tmp_path / "own", keep_changes=True):
        assert passing(library, "studio=oak") == passing(library, "tier=gold") == {99}
        assert passing(library, "price<0.1") == passing(library, "tier=null") == {1}
        assert library.film(99).url == new["url"]
    typo = client.post("/api/films", json={"films": [{"id": 1, "teir": "free"}]})
    assert (typo.status_code, "Did you mean tier?" in typo.text) == (400, True)
    assert client.post("/api/films", json={"films": [{"id": 1, "url": "javascript:x"}]}).status_code == 400


# Pages


@pytest.mark.parametrize("controls", [{}, {"variety": 0.6}, {"obscurity": 0.8}, {"obscurity": -1}])
@pytest.mark.parametrize(
    ("command", "asked"),
    [
        ("similar", {"film": 1}),
        ("similar", {"film": 1, "user": 2}),
        ("similar", {"film": 1, "method": "tfidf"}),
        ("recommend", {"user": 1}),
        ("recommend", {"user": [1, 2], "where": "tier!=rent"}),
        ("recommend", {"user": 1, "method": "trending"}),
        ("search", {"text": "orbit saloon wedding", "user": 1}),
    ],
)
def test_pages_have_no_repeats_or_gaps(shop, command, asked, controls):
    def page(**more):
        return list(getattr(shop, command)(**asked, **controls, **more))

    whole = page(n=100)
    paged = [pick for offset in range(0, 91, 13) for pick in page(n=13, offset=offset)]
    assert len(whole) > 13
    assert [(pick.rank, pick.film.id) for pick in paged] == [(pick.rank, pick.film.id) for pick in whole]
    assert len(set(ids(whole))) == len(whole)


@pytest.mark.parametrize(("command", "asked"), [("similar", {"film": "Heat (1995)"}), ("recommend", {"user": 1})])
def test_pages_agree_past_the_first_candidates(starter, command, asked):
    ask = getattr(starter, command)
    paged = [id for offset in range(0, 450, 90) for id in ids(ask(**asked, n=90, offset=offset))]
    assert paged == ids(ask(**asked, n=450))
    assert len(set(paged)) == 450


def test_a_page_over_http_and_past_the_end(shop, client):
    assert served(client.get("/api/recommend?user=1&n=3&offset=4")) == ids(shop.recommend(user=1, n=7))[4:]
    assert client.get("/api/similar?film=id:1&offset=500").json()["notes"] == [
        "Nothing is left: the list ends before place 501."
    ]


# A person


def test_similar_and_search_leave_out_the_seen(shop, client, run):
    assert set(ids(shop.similar(1))) & seen(1)
    picks = shop.similar(1, user=1)
    assert len(picks) == 10
    assert not set(ids(picks)) & seen(1)
    assert ids(picks) == served(client.get("/api/similar?film=id:1&user=1"))
    assert ids(picks) == [p["id"] for p in json.loads(run("similar", "id:1", "--user=1", "--format=json"))["picks"]]
    assert set(ids(shop.similar(1, user=1, seen="only"))) <= seen(1)
    found = shop.search("orbit", user=1)
    assert found
    assert not set(ids(found)) & seen(1)
    assert ids(found) == served(client.get("/api/search?q=orbit&user=1"))
    watched = shop.film(int(min(seen(1))))
    assert shop.search(watched.title, user=1)[0].film.id == watched.id  # it was asked for by name


def test_similar_and_search_lean_to_a_taste(shop):
    def best_world(picks):
        return planted.world(picks[0].film.id)

    for user in 1, 2:
        assert best_world(shop.search("orbit wedding", user=user)) == user
        others = [id for id in range(1, 81) if planted.world(id) in (1, 2)]
        plain = ids(shop.similar(4, among=others, exclude=seen(user), n=40))
        leant = ids(shop.similar(4, among=others, user=user, n=40))
        places = [sum(at for at, id in enumerate(own) if planted.world(id) == user) for own in (leant, plain)]
        assert places[0] < places[1]


def test_one_person_or_a_stranger(shop, client):
    shop.profiles.rate("ada", shop.film(5), 5)
    assert 5 not in ids(shop.similar(1, profile="ada", n=80))
    assert "not both" in client.get("/api/similar?film=id:1&user=1&profile=ada").text
    assert served(client.get("/api/similar?film=id:1&user=nobody")) == ids(shop.similar(1))
    with pytest.raises(NotFoundError, match="Nobody"):
        shop.similar(1, user="nobody")


def test_the_pages_rows_for_a_user(client):
    rows = client.get("/api/shelves?user=1&n=3&where=tier=free&show=tier").json()["shelves"]
    picks = [pick for row in rows for pick in row["picks"]]
    assert {"top", "because"} <= {row["kind"] for row in rows}
    assert {pick["fields"]["tier"] for pick in picks} == {"free"}
    assert len({pick["id"] for pick in picks} - seen(1)) == len(picks)
    assert client.get("/api/shelves?user=nobody").json()["shelves"]
    assert client.get("/api/shelves").status_code == 400


# Trends and events


def test_trending_is_what_rises_not_what_is_big(tmp_path):
    steady = [(f"s{day}-{at}", 1, 10**9 + day * DAY) for day in range(70) for at in range(3)]
    rising = [(f"r{at}", 2, 10**9 + 69 * DAY) for at in range(6)]
    views = pd.DataFrame(steady + rising, columns=["userId", "movieId", "timestamp"])
    library = matinee.build(planted.films(), views, library=tmp_path / "library")
    assert ids(library.recommend(method="popular", n=1)) == [1]
    picks = library.recommend(method="trending", n=1)
    assert (ids(picks), picks.notes) == ([2], [])
    assert picks[0].why.startswith("watched by 6 people in the ")
    library.add_ratings({"user": f"new{at}", "film": 3, "event": "play"} for at in range(30))
    picks = library.recommend(method="trending", n=1)
    assert ids(picks) == [3]
    assert str(datetime.now(UTC).year) in picks[0].why


def test_trending_needs_times():
    library = matinee.build(planted.films(), RATINGS.drop(columns="timestamp"))
    with pytest.raises(MatineeError, match="needs ratings from different times"):
        library.recommend(method="trending")


def test_live_events_count_as_in_a_log(shop, client):
    events = [
        {"film": 1, "event": "like"},
        {"film": 2, "event": "thumbs_down"},
        {"film": 3, "percent_watched": 80},
        {"film": 4, "percent_watched": 10},
        {"film": 5, "event": "impression"},
        {"film": 6, "event": "not_interested"},
        {"film": 7, "event": "like", "rating": 3},
    ]
    rows = [event | {"user": "ada"} for event in events]
    assert client.post("/api/ratings", json={"ratings": rows}).json() == {"accepted": 7}
    logged = matinee.build(planted.films(), pd.DataFrame(rows).fillna({"event": "watch"}))

    def stars(library):
        taste = library.user("ada")
        pairs = zip(taste.films, np.nan_to_num(taste.stars).tolist(), strict=True)
        return {library.films[row].id: value for row, value in pairs}

    assert stars(shop) == stars(logged) == {1: 5, 2: 1, 3: 0, 7: 3}


def test_a_film_that_was_turned_down_is_in_no_list_until_that_is_taken_back(shop):
    def lists():
        everyones = {picks.subject: picks for picks in shop.recommend_to_all(n=80)}
        mine = [shop.recommend(user=1, n=80), shop.similar(2, user=1, n=80), shop.search("orbit android", user=1, n=80)]
        return [film in ids(picks) for picks in (*mine, everyones["1"])]

    film = shop.search("orbit android", user=1)[0].film.id
    shop.add_ratings([{"user": 1, "film": film, "event": "not interested"}])
    assert lists() == [False] * 4
    assert shop.remove_rating(1, film) == 1
    assert lists() == [True] * 4


# Errors


@pytest.mark.parametrize(
    ("path", "body", "wrong", "right"),
    [
        ("recommend?user=1&genres=Drama", None, "genres", "genre"),
        ("similar?film=id:1&method=tfid", None, "method", "tfidf"),
        ("similar?film=id:1&show=teir", None, "teir", "tier"),
        ("search", {"q": "orbit", "ofset": 1}, "ofset", "offset"),
        ("ratings", {"ratings": [{"user": 1, "film": 1, "ratng": 4}]}, "ratng", "rating"),
        ("ratings", {"ratings": [{"user": 1, "film": 1, "event": "dislik"}]}, "event", "dislike"),
    ],
)
def test_http_names_the_mistake_and_the_nearest(client, path, body, wrong, right):
    error = client.request("POST" if body else "GET", f"/api/{path}", json=body).json()
    assert wrong in error["error"]
    assert error["suggestions"][0] == right


def test_python_and_the_command_name_the_nearest_option(shop, capsys):
    with pytest.raises(TypeError, match=r"no option 'min_yaer'\. Did you mean min_year\?"):
        shop.similar(1, min_yaer=1990)
    with pytest.raises(TypeError, match=r"Did you mean like\?"):
        shop.recommend(likes=[1])
    with pytest.raises(SystemExit):
        main(["similar", "Heat", "--wehre", "tier=free"])
    assert "Did you mean --where?" in capsys.readouterr().err


def test_info_lists_every_method(client):
    assert client.get("/api/info").json()["methods"] == {"similar": [*SIMILAR], "recommend": [*RECOMMEND]}
