import gzip
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

import matinee
from matinee import building, enriching, opening
from matinee.cli import main
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.progress import listener
from matinee.sources.services import http, tmdb, tmdb_cache

KEY, TOKEN = "0123456789abcdef" * 2, "header.payload.signature"
FILMS = """movieId,title,year,tmdbId,imdbId,overview,votes
1,Night Ferry,1995,11,,My own words,60
2,Low Tide,2001,404,0000012,,50
3,Paper Moon Road,2010,,,,40
4,Nowhere Film,1999,,,,30
5,Wrongly Linked,1980,11,,,20
6,Undated,,,,,10
"""


def movie(id, title, year):
    return {
        "id": id,
        "imdb_id": f"tt{id:07}",
        "title": title,
        "original_title": title,
        "release_date": f"{year}-05-01",
        "overview": f"Plot {id}",
        "runtime": 100 + id,
        "poster_path": f"/p{id}.jpg",
        "belongs_to_collection": None,
        "original_language": "fr",
        "spoken_languages": [{"iso_639_1": "en"}, {"iso_639_1": "fr"}],
        "keywords": {"keywords": [{"name": "harbour"}]},
        "credits": {
            "cast": [{"name": "Lead"}, {"name": "Second"}],
            "crew": [{"name": "Cutter", "job": "Editor"}, {"name": "Maker", "job": "Director"}],
        },
    }


MOVIES = {
    each["id"]: each
    for each in (
        movie(11, "Night Ferry", 1995),
        movie(12, "Low Tide", 2001),
        movie(13, "Paper Moon Road", 2009),
        movie(14, "Nowhere Film", 1950),
        movie(15, "Forrest Gump", 1994),
    )
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query, (_, version, kind, name) = dict(parse_qsl(url.query)), url.path.split("/")
        self.server.asked.append((name if kind != "search" else query["query"], time.monotonic()))
        trouble = self.server.trouble.get(name, [])
        status, reply = trouble.pop(0) if trouble else 200, {}
        if status == "slow":
            return time.sleep(0.4)
        if query.get("api_key") != KEY and self.headers["Authorization"] != f"Bearer {TOKEN}":
            status = 401
        elif version != "3":
            status = 404
        elif kind == "movie":
            status, reply = (status, MOVIES[int(name)]) if int(name) in MOVIES else (404, {})
        elif kind == "find":
            reply = {"movie_results": [each for each in MOVIES.values() if each["imdb_id"] == name]}
        else:
            reply = {"results": list(MOVIES.values())}
        self.send_response(200 if status == "page" else status)
        self.send_header("Retry-After", "0.3")
        if self.server.packs:
            self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            return self.wfile.write(gzip.compress(json.dumps(reply).encode()))
        self.end_headers()
        return self.wfile.write(b"<html>" if status == "page" else json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.trouble, server.packs = [], {}, False
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("MATINEE_TMDB_URL", f"http://127.0.0.1:{server.server_port}/3")
        monkeypatch.setenv("TMDB_API_KEY", KEY)
        monkeypatch.setattr(tmdb, "PACE", 0.005)
        monkeypatch.setattr(http, "PAUSES", (0, 0))
        yield server
        server.shutdown()


@pytest.fixture
def films(tmp_path):
    (path := tmp_path / "films.csv").write_text(FILMS)
    (ratings := tmp_path / "ratings.csv").write_text("userId,movieId,rating\nann,1,4\nann,2,3\nbo,1,5\nbo,2,2\n")
    matinee.build(path, ratings, save=True)
    return path


def plots():
    return matinee.open().films.text("overview")


ENRICHED = ["My own words", "Plot 12", "Plot 13", "", "", ""]


@pytest.mark.parametrize("key", [KEY, TOKEN])
def test_gaps_are_filled_and_the_key_is_kept_nowhere(films, home, monkeypatch, capsys, key):
    monkeypatch.setenv("TMDB_API_KEY", key)
    assert main(["enrich"]) == 0
    library, said = matinee.open(), "".join(capsys.readouterr())
    assert plots() == ENRICHED
    facts = library.film("tt0000013").facts()
    assert [facts[field] for field in ("id", "year", "director", "cast", "languages", "runtime")] == [
        *(3, 2010, ["Maker"], ["Lead", "Second"], ["fr", "en"], 113)
    ]
    assert library.films[0].text("poster") == "https://image.tmdb.org/t/p/w342/p11.jpg"
    assert {pick.film.id for pick in library.search("harbour")} == {1, 2, 3}
    assert library.user("ann").stars.tolist() == [4, 3]
    assert "not endorsed" in said and "terms-of-use" in said and key not in said
    assert not any(key.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_it_goes_on_from_the_best_known_and_asks_nothing_twice(films, server):
    enriching.enrich(KEY, limit=1)
    assert [name for name, _ in server.asked] == ["11"]
    generation, asked = enriching.enrich(KEY).manifest.generation, len(server.asked)
    assert (enriching.enrich(KEY).manifest.generation, len(server.asked), plots()) == (generation, asked, ENRICHED)


def test_old_replies_are_asked_for_again(films, server, monkeypatch):
    enriching.enrich(KEY)
    server.asked.clear()
    monkeypatch.setattr(tmdb_cache, "LIFETIME", -1)
    enriching.enrich(KEY)
    assert "Nowhere Film" in dict(server.asked)


@pytest.mark.parametrize(("key", "message"), [("f" * 32, "refused"), ("my\nkey", "not a TMDB key"), ("", "Set TMDB_")])
def test_a_bad_key_is_named_but_not_shown(films, monkeypatch, capsys, key, message):
    monkeypatch.setenv("TMDB_API_KEY", key)
    assert main(["enrich"]) == 1
    assert message in (said := capsys.readouterr().err) and (key or KEY) not in said
    assert enriching.enrich(KEY).films.text("overview") == ENRICHED


def test_too_many_requests_hold_back_the_next(films, server):
    server.trouble["11"] = [429]
    assert enriching.enrich(KEY, limit=1).films[0].text("director") == "Maker"
    assert server.asked[1][1] - server.asked[0][1] >= 0.3


def test_a_film_that_goes_unanswered_is_left_for_the_next_run(films, server, monkeypatch):
    monkeypatch.setattr(tmdb, "TIMEOUT", 0.3)
    server.trouble["12"] = [503, "page", "slow"]
    assert any("1 films went unanswered (it timed out)" in line for line in enriching.enrich(KEY).report)
    assert plots()[1:3] == ["", "Plot 13"]
    assert enriching.enrich(KEY).films.text("overview") == ENRICHED


def test_a_service_that_is_down_gets_a_message(films, server):
    server.trouble["11"] = [500] * 3
    with pytest.raises(matinee.MatineeError, match=r"not answering \(it answered with status 500"):
        enriching.enrich(KEY, limit=1)


def test_stopping_loses_nothing(films, monkeypatch):
    def interrupt(label, share):
        if label == "Asking TMDB" and share > 0.3:
            raise KeyboardInterrupt

    monkeypatch.setattr(tmdb_cache, "THREADS", 1)
    token = listener.set(interrupt)
    with pytest.raises(KeyboardInterrupt):
        enriching.enrich(KEY)
    listener.reset(token)
    assert plots()[1] == ""
    assert enriching.enrich(None, limit=0).films.text("overview")[:2] == ENRICHED[:2]


def test_saved_replies_carry_over_only_to_an_enriched_library(films, tmp_path):
    matinee.build(films, library=tmp_path / "other")
    enriching.enrich(KEY)
    dataset = building.read([films])
    assert building.with_tmdb(dataset, opening.folder(tmp_path / "other")) is dataset
    assert building.with_tmdb(dataset, opening.folder()).films.text("overview") == ENRICHED


def test_the_starter_becomes_ones_own_and_its_guesses_give_way(tmp_path, monkeypatch):
    (path := tmp_path / "one.csv").write_text("movieId,title,year,director\n356,Forrest Gump,1994,R. Zemeckis\n")
    tiny = building.read([path, "starter"])
    tiny = type(tiny)(
        tiny.films.take(tiny.ratings.starts[:1] + tiny.films.texts["id"].find("356")), tiny.ratings.of([]), ["starter"]
    )
    monkeypatch.setattr(building, "read", lambda *_: tiny)
    assert matinee.open().films[0].number("model_written")
    enriching.enrich(KEY)
    own, film = matinee.open(), matinee.open().films[0]
    assert (film.text("overview"), film.text("director"), film.number("model_written")) == (
        "Plot 15",
        "R. Zemeckis",
        None,
    )
    assert not own.is_starter and matinee.open("starter").films[0].number("model_written")


@pytest.mark.parametrize(
    ("results", "chosen"),
    [
        ([(2000, 900), (2000, 5)], 1),
        ([(2000, 900), (2000, 500)], None),
        ([(2001, 900), (2000, 5)], None),
        ([(2001, 20), (2000, 50)], 2),
        ([(2002, 900)], None),
    ],
)
def test_a_doubtful_search_finds_nothing(results, chosen):
    film = Films.of({"id": ["1"], "title": ["The Tide"], "year": [2000]})[0]
    found = [movie(at, "Tide", year) | {"vote_count": votes} for at, (year, votes) in enumerate(results, 1)]
    assert tmdb.best(found, film) == chosen


def test_real_replies_are_understood(shared):
    for path in (shared / "tmdb-api").glob("*.json"):
        facts = tmdb.facts_of(json.loads(path.read_bytes()))
        assert all(facts[field] for field in ("imdb", "year", "overview", "director", "cast", "languages", "runtime"))


def test_a_reply_that_is_packed_unasked(films, server):
    server.packs = True
    enriching.enrich(KEY)
    assert plots() == ENRICHED


def test_a_wrong_address_is_not_remembered_as_no_such_film(films, server, monkeypatch):
    with monkeypatch.context() as wrong, pytest.raises(MatineeError, match="MATINEE_TMDB_URL"):
        wrong.setenv("MATINEE_TMDB_URL", f"http://127.0.0.1:{server.server_port}/4")
        enriching.enrich(KEY)
    enriching.enrich(KEY)
    assert plots() == ENRICHED
