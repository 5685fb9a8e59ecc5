# ruff: noqa: F811
import json
import re
import time
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient
from postgres import PASSWORD, postgres  # noqa: F401
from small_service import FILMS, SPACE, built_service, service, write_sources  # noqa: F401

import matinee
from matinee.cli import main
from matinee.store.dumps import dump
from matinee.web.app import create_app
from matinee.web.security import MAX_BODY

TOKEN = "correct-horse"
SIGNED = {"Authorization": f"Bearer {TOKEN}"}
PNG = b"\x89PNG\r\n\x1a\n" + bytes(32)


def client_of(library, **settings):
    return TestClient(create_app(library, **settings), base_url="http://localhost:8000")


@pytest.fixture
def client(service):
    return client_of(service.library)


def ids(response):
    return [pick["id"] for pick in response.json()["picks"]]


def refused(response):
    assert set(response.json()) == {"error", "suggestions"}
    return response.status_code


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("similar?film=space+amber&method=tfidf&min-year=1985", "similar id:1 --method tfidf --min-year 1985"),
        ("recommend?user=1&user=7&dislike=id:5&genre=sci-fi", "recommend --user 1 7 --dislike id:5 --genre sci-fi"),
        ("search?q=wedding&n=3", "search wedding -n3"),
    ],
)
def test_the_commands_answers(client, service, capsys, query, words):
    assert main([*words.split(), "--library", str(service.folder), "--format=json"]) == 0
    expected, picks = json.loads(capsys.readouterr().out)["picks"], client.get(f"/api/{query}").json()["picks"]
    assert expected
    assert [{name: pick[name] for name in expected[0]} for pick in picks] == expected


def test_lists_of_ids_and_strangers(client):
    assert set(ids(client.get("/api/recommend?like=id:1&among=2,3&among=5&exclude=3"))) == {2, 5}
    assert ids(client.post("/api/similar", json={"film": "id:1", "among": [3, "5"], "exclude": [5]})) == [3]
    assert ids(client.post("/api/recommend", json={"user": [1], "among": []})) == []
    for who, popular in ("user=nobody", True), ("profile=nobody", True), ("", True), ("user=1", False):
        answer = client.get(f"/api/recommend?{who}").json()
        assert (answer["popular"], len(answer["picks"])) == (popular, 10)
    bare = client.get("/api/recommend?user=1&explain=false")
    assert (ids(bare), bare.json()["picks"][0]["why"]) == ([pick["id"] for pick in answer["picks"]], "")


def test_one_error_shape_and_limits(client):
    unknown = client.get("/api/similar?film=Space+Ambrosia+Forever")
    assert (refused(unknown), unknown.json()["suggestions"][0]) == (404, "Space Amber (1980)")
    for query in ("n=1001", "n=0", "n=1&n=2", "genres=Drama", "variety=nan", "method=magic"):
        assert refused(client.get(f"/api/recommend?user=1&{query}")) == 400
    assert (refused(client.get("/nothing")), refused(client.patch("/api/info"))) == (404, 405)
    assert client.patch("/api/films/1").headers["allow"] == "GET, DELETE"
    assert refused(client.put("/api/profiles/me/ratings/1", json={"rating": 6})) == 400
    assert refused(client.post("/api/ratings", json={"ratings": [{"user": 1, "film": 1}] * 10_001})) == 400
    for path in ("match", "ratings", "similar"):
        for content in (bytes(MAX_BODY + 1), iter([bytes(MAX_BODY), b"1"])):
            assert refused(client.post(f"/api/{path}", content=content)) == 413


def test_a_profile_from_start_to_end(client):
    profile = f"/api/profiles/{quote('<b>zoë')}"
    picks = lambda: ids(client.get("/api/recommend", params={"profile": "<b>Zoë", "n": 99}))  # noqa: E731
    export = "Title,Year,Rating\nSpace Amber,1980,5\nUnheard Of,2001,3\n"
    assert client.post("/api/match", content=export).json()["matched"] == 1
    imported = client.post(f"{profile}/import?filename=mine.csv", content=export).json()
    assert (imported["changed"], [row["id"] for row in imported["rows"]]) == (2, [1, None])
    before = picks()
    assert before[0] in SPACE
    for shelf in ("ratings", "seen", "not-interested"):
        client.put(f"{profile}/{shelf}/{before[0]}", json={"rating": 4.5})
        assert before[0] in [film["id"] for film in client.get(f"{profile}/{shelf}").json().popitem()[1]]
        assert before[0] not in picks()
        assert (client.delete(f"{profile}/{shelf}/{before[0]}").json(), picks()) == ({"changed": 1}, before)
    client.put(f"{profile}/watchlist/8")
    assert ids(client.get("/api/recommend", params={"profile": "<b>zoë", "watchlist": True})) == [8]
    client.post("/api/profiles/copy/import", content=client.get(f"{profile}/export").content)
    assert client.get("/api/profiles/copy/ratings").json() == client.get(f"{profile}/ratings").json()
    client.delete(profile)
    assert (client.get("/api/profiles").json(), refused(client.get(f"{profile}/seen"))) == ({"profiles": ["copy"]}, 404)


def test_an_upload_is_checked_corrected_saved_and_undone(client, service):
    export = "Title,Year,Rating\nSpace Amber,1980,5\nUnheard Of,2001,3\nLove Birch,1981,1\nSpace Amber,1980,5\n"
    upload = client.post("/api/uploads?filename=mine.csv", content=export).json()
    assert [(film["number"], film["rows"], film["status"]) for film in upload["films"]] == [
        (2, [2], "not in this library"),
        (1, [1, 4], "matched"),
        (3, [3], "matched"),
    ]
    other, path = client_of(matinee.open(service.folder)), f"/api/uploads/{upload['id']}"  # as another worker
    assert other.put(f"{path}/films/2", json={"film": 5}).json()["film"]["id"] == 5
    assert other.put(f"{path}/films/3", json={"film": None}).json()["candidates"][0]["id"] == 4
    other.put(f"{path}/films/1", json={"film": 7})
    assert not other.delete(f"{path}/films/1").json()["corrected"]
    assert refused(other.put(f"{path}/films/9", json={"film": 5})) == 404
    assert refused(client.post("/api/profiles/me/imports?create=false", json={"upload": upload["id"]})) == 404
    assert service.library.profiles.corrections() == {}
    saved, again = (client.post("/api/profiles/me/imports", json={"upload": upload["id"]}).json() for _ in range(2))
    assert (saved["added"], again["changed"], again["unchanged"], again["id"]) == (3, 0, 3, None)
    assert [film["id"] for film in client.get("/api/profiles/me/ratings").json()["ratings"]] == [1, 5, None]
    assert client.get("/api/profiles/me/imports").json() == {"imports": [saved]}
    assert client.delete(f"/api/profiles/me/imports/{saved['id']}").json() == {"changed": 3}
    assert client.get("/api/profiles/me/films").json() == {"films": []}
    client.delete("/api/profiles/me")
    assert refused(client.get(path)) == 404


def test_a_question_about_a_file_can_be_answered(client):
    household = "User,Title,Year,Rating\nAda,Space Amber,1980,5\nBen,Love Birch,1981,2\n"
    asked = client.post("/api/uploads", content=household)
    question = asked.json()["question"]
    assert (asked.status_code, [choice["value"] for choice in question["choices"]]) == (400, ["Ada", "Ben"])
    upload = client.post("/api/uploads", params={question["option"]: "Ben"}, content=household).json()
    assert [film["title"] for film in upload["films"]] == ["Love Birch"]


def test_every_step_can_be_undone_also_outside_the_library(client):
    export = "Title,Year,Rating,Date\nSpace Amber,1980,5,2020-01-02\nUnheard Of,2001,3,2021-01-02\n"
    client.post("/api/profiles/me/import", content=export)
    before = client.get("/api/profiles/me/films").json()["films"]
    assert [(film["title"], film["film"] is None) for film in before] == [("Space Amber", False), ("Unheard Of", True)]
    for film in before:
        path = f"/api/profiles/me/films/{film['key']}"
        client.delete(f"/api/profiles/me/stars/{film['key']}")
        assert client.get(path).json() == film["state"] | {"rating": None, "rated": 0}
        assert client.delete(path).json() == {"changed": 1}
        assert not client.get(path).json()["seen"]
        assert client.put(path, json=film["state"]).json() == {"changed": 1}
    assert client.get("/api/profiles/me/films").json()["films"] == before
    assert refused(client.put("/api/profiles/me/films/1", json={"rating": 4})) == 400
    assert refused(client.get("/api/profiles/me/films/outside:nonsense")) == 404


def test_a_taken_name_and_a_deleted_profile(client):
    assert client.post("/api/profiles", json={"name": " Ada "}).json() == {"name": "ada"}
    assert refused(client.post("/api/profiles", json={"name": "ADA"})) == 409
    client.delete("/api/profiles/ada")
    for path, body in ("ratings/1", {"rating": 4}), ("seen/1", None), ("films/1", {"seen": True}):
        assert refused(client.put(f"/api/profiles/ada/{path}?create=false", json=body)) == 404
    assert client.get("/api/profiles").json() == {"profiles": []}


def test_live_changes_with_any_id(client):
    film = {"id": "a/b, c?", "title": "Space Zenith", "genres": ["Sci-Fi"], "poster": "https://example.org/z.jpg"}
    path, batch = quote(film["id"]), {"ratings": [{"user": "x/y", "film": film["id"], "rating": 4, "time": 5}]}
    assert client.post("/api/films", json={"films": [film]}).json() == {"changed": 1}
    assert film.items() <= client.get(f"/api/films/{path}").json().items()
    assert ids(client.get(f"/api/similar?film=id:1&among={path}")) == [film["id"]]
    assert client.put(f"/api/profiles/me/ratings/{path}", json={"rating": 3}).is_success
    tries = [client.post("/api/ratings", json=batch, headers={"Idempotency-Key": "1"}).json() for _ in range(2)]
    assert tries == [{"accepted": 1}, {"accepted": 0}]
    assert [(each["id"], each["rating"]) for each in client.get("/api/users/x/y").json()["ratings"]] == [
        (film["id"], 4)
    ]
    client.delete("/api/users/x/y")
    client.delete(f"/api/films/{path}")
    assert client.get("/api/recommend?user=x/y").json()["popular"]
    assert "Zenith" not in client.get("/api/suggest?q=space+zeni").text


def test_one_rating_is_removed_and_no_mistyped_path_changes_anything(client, service):
    ratings = [{"user": user, "film": film, "rating": 4} for user in ("ada", "a/ratings/6") for film in (5, 6)]
    client.post("/api/ratings", json={"ratings": ratings})
    client.put("/api/profiles/me/ratings/6", json={"rating": 4})
    before = dump(service.library.profiles.database)
    mistyped = ["users/", "users/ada/", "users/ada/ratings", "users/ada/ratings/", "users/ada/rating/6"]
    mistyped += ["users/ada/ratings/6/x", "users/adda/ratings/6", "films/6/ratings", "profiles/me/"]
    mistyped += ["profiles/me/ratings/", "profiles/me/rating/6", "profiles/me/ratings/6/x", "profiles/me/films/"]
    for path in mistyped:
        assert refused(client.delete(f"/api/{path}")) in (400, 404), path
    assert refused(client.put("/api/profiles/you/ratings/6/x", json={"rating": 4})) == 404
    assert dump(service.library.profiles.database) == before
    assert [client.delete("/api/users/ada/ratings/6").json()["changed"] for _ in range(2)] == [1, 0]
    assert [film["id"] for film in client.get("/api/users/ada").json()["ratings"]] == [5]
    assert [client.delete("/api/users/a%2Fratings%2F6").json()["changed"] for _ in range(2)] == [1, 0]


def test_no_request_names_a_file(client, service, tmp_path):
    (listed := tmp_path / "films.txt").write_text("3\n")
    assert ids(client.get("/api/similar", params={"film": "id:1", "among": str(listed)})) == []
    for name in ("history", "watchlist", "library"):
        assert refused(client.get("/api/recommend", params={"user": 1, name: str(listed)})) == 400
    assert client.post("/api/match", params={"filename": str(listed)}, content="Love Birch\n").json()["matched"] == 1
    assert listed.read_text() == "3\n"
    assert refused(client.post("/api/films", json={"films": [{"id": 1, "poster": str(tmp_path / "a.png")}]})) == 400
    assert str(tmp_path) not in client.get("/api/info").text


def test_errors_show_no_path_of_the_server(client, home, tmp_path_factory):
    answers = [client.post(f"/api/match?filename=a.{kind}", content=b"PAR1\0junkPAR1") for kind in ("parquet", "xlsx")]
    home.mkdir(exist_ok=True)
    (home / "profiles.db").write_text("damaged" * 99)
    answers.append(client.get("/api/profiles"))
    assert list(map(refused, answers)) == [400, 400, 503]
    for answer in answers:
        assert tmp_path_factory.getbasetemp().name not in answer.text
        assert "matinee-" not in answer.text


def test_a_reader_that_crashes_or_takes_too_long_is_only_a_refusal(client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONHOME", "nowhere")  # so the reader's process dies at once
        assert "could not be read" in client.post("/api/match", content="Space Amber\n").json()["error"]
    monkeypatch.setattr("matinee.web.receiving.TIME_LIMIT_S", 0.02)
    assert refused(client.post("/api/match", content="Space Amber\n")) == 413


def test_a_local_poster_is_served_by_its_film(service, tmp_path):
    (tmp_path / "posters").mkdir()
    (tmp_path / "posters/Space Amber (1980).png").write_bytes(PNG)
    client = client_of(matinee.build(service.sources / "movies.csv", tmp_path / "posters"))
    poster = client.get(client.get("/api/films/1").json()["poster"])
    assert (poster.content, poster.headers["content-type"]) == (PNG, "image/png")
    assert refused(client.get("/api/posters/2")) == 404


def test_the_gate_covers_every_route(service):
    guarded, local = client_of(service.library, token=TOKEN, hosts=["films.test"]), client_of(service.library)
    described = guarded.get("/openapi.json", headers=SIGNED).json()["paths"]
    routes = [(method, re.sub(r"{\w+}", "1", path)) for path, methods in described.items() for method in methods]
    assert len(routes) > 25
    foreign = [{"Host": "other.test"}, {"Origin": "http://localhost:9"}, {"Origin": "null"}]
    foreign += [{"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")]
    for method, path in [*routes, *(("get", path) for path in ("/", "/static/api.js", "/openapi.json", "/nothing"))]:
        for wrong in ({}, {"Authorization": f"Bearer {TOKEN}x"}, {"Authorization": "Basic ?"}):
            assert guarded.request(method, path, headers=wrong).status_code == (200 if path == "/healthz" else 401)
        for headers in foreign:
            assert refused(local.request(method, path, headers=headers)) == 403
        assert refused(answer := guarded.request(method, path, headers=SIGNED | foreign[0])) == 403
        assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert guarded.get("/api/info", auth=("anyone", TOKEN), headers={"Host": "films.test"}).is_success
    assert local.put("/api/profiles/me", headers={"Origin": "http://localhost:8000"}).is_success
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert [local.get(path, headers=link).status_code for path in ("/healthz", "/api/profiles")] == [200, 403]


@pytest.mark.parametrize("reach", ["--host=192.0.2.1", "--allow-host=films.test"])
def test_serving_others_needs_a_token_and_a_library(reach, monkeypatch, capsys):
    monkeypatch.setattr("matinee.web.server.serve", lambda *_: pytest.fail("It served."))
    monkeypatch.delenv("MATINEE_TOKEN", raising=False)
    assert (main(["serve", reach, "--library=starter"]), "MATINEE_TOKEN" in capsys.readouterr().err) == (1, True)
    monkeypatch.setenv("MATINEE_TOKEN", TOKEN)
    assert (main(["serve", reach]), "--library" in capsys.readouterr().err) == (1, True)


def test_a_rebuild_is_picked_up_and_a_damaged_one_is_not(client, service, tmp_path):
    matinee.build(write_sources(tmp_path / "fewer", FILMS[:20]) / "movies.csv", library=service.folder)
    assert client.get("/api/info").json()["films"] == 20
    (service.folder / "library.json").write_text("{")
    assert client.get("/api/info").json()["films"] == 20


def test_servers_share_postgres_and_outlast_it(service, postgres, monkeypatch):
    monkeypatch.setenv("MATINEE_DATABASE", postgres.fresh())
    one, other = (client_of(matinee.open(service.folder)) for _ in range(2))
    one.put("/api/profiles/me/ratings/1", json={"rating": 5})
    first, second, *_ = ids(other.get("/api/recommend?profile=me"))
    one.put(f"/api/profiles/me/ratings/{first}", json={"rating": 5})
    one.delete(f"/api/films/{second}")
    assert {first, second}.isdisjoint(ids(other.get("/api/recommend?profile=me")))
    postgres.stop()
    try:
        for answer in (other.get("/api/recommend?profile=me"), other.get("/api/users/1"), other.delete("/api/films/1")):
            assert (refused(answer), PASSWORD in answer.text) == (503, False)
        assert second not in ids(similar := other.get("/api/similar?film=id:1&n=99"))
        assert "cannot be reached" in similar.json()["notes"][0]
        assert ids(other.get("/api/recommend?like=id:1"))
        assert "matinee_database_up 0" in other.get("/metrics").text
    finally:
        postgres.start()
    monkeypatch.setattr(
        "matinee.store.live.monotonic", lambda: time.monotonic() + 60
    )  # where refusals are slow, it rests
    assert len(other.get("/api/recommend?profile=me").json()["picks"]) == 10
