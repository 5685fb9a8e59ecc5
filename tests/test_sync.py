"""`matinee sync`, against local stand-ins for Jellyfin and Plex."""

import json

import planted
import pytest
from media_servers import KEY, Description, Jellyfin, Playlist, Plex, stall

import matinee
from matinee import MatineeError, building
from matinee.cli import main
from matinee.data.copies import served_copy
from matinee.sources.services import http, jellyfin, media_server, plex
from matinee.syncing import sync

KNOWN = {film["movieId"]: film for film in planted.films().to_dict("records") if film["movieId"] <= 30}
NEW = {100: KNOWN[4] | {"title": "Dry Gulch", "year": 2024, "certificate": "G"}}
DESCRIBED = {"jellyfin/openapi-10.11": Jellyfin, "jellyfin/openapi-12.0": Jellyfin, "plex/openapi-1.2": Plex}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """A library, and the same after it has met the servers' films, which spares most tests a fit."""
    plain, met = (tmp_path_factory.mktemp(name) for name in ("plain", "met"))
    matinee.build(planted.films(), planted.ratings(), library=plain, rounds=1)
    matinee.build(plain, library=met)
    with pytest.MonkeyPatch.context() as patch, Jellyfin(KNOWN | NEW) as server:
        patch.setenv("MATINEE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("MATINEE_DATABASE", raising=False)
        sync("jellyfin", server.url, KEY, library=met)
        server.films = {1: KNOWN[1]}
        sync("jellyfin", server.url, KEY, library=met)
    return plain, met


@pytest.fixture(autouse=True)
def own_library(folders, monkeypatch):
    matinee.build(folders[1], save=True)
    monkeypatch.setattr(http, "PAUSES", (0,))
    for module in (media_server, jellyfin, plex):
        monkeypatch.setattr(module, "PAGE", 12)


@pytest.fixture(params=[Jellyfin, Plex])
def server(request):
    with request.param(KNOWN | NEW) as server:
        server.played["Ann"] = {4: 10, 8: 0, 12: 9, 1: 2}
        yield server


def run(server, key=KEY, **options):
    if isinstance(server, Plex):
        options.setdefault("profile", "ann")
    return sync(type(server).__name__.lower(), server.url, key, **options)


def stars(profile="ann"):
    library = matinee.open()
    return {library.films[film.row].id: film.state.rating for film in library.profiles.films(profile)}


def owned():
    return {pick.film.id for pick in matinee.open().recommend(like=80, owned="only", n=99)}


def state():
    library = matinee.open()
    return library.manifest, {name: library.profiles.revision(name) for name in library.profiles.names()}


@pytest.mark.parametrize("name", DESCRIBED)
def test_requests_and_replies_fit_the_published_description(shared, name):
    with DESCRIBED[name](KNOWN | NEW, Description(shared / f"media-servers/{name}.json.gz")) as server:
        run(server, playlist=3)
        server.played["Ann"] = dict.fromkeys(server.listed("Ann"), 8)
        assert not run(server, playlist=3).failures
        assert {request.method for request in server.requests} >= {"GET", "POST", "DELETE"}


def test_published_replies_of_plex(shared):
    recorded = json.loads((shared / "media-servers/plex/section-legacy-ids.json").read_text())
    with Plex({}) as server:
        server.fault = lambda request, reply: reply.update(recorded) if reply and "/all" in request.path else None
        client = plex.Plex(server.url, KEY)
        client.sign_in(None)
        assert client.films()[0].entry.imdb == "tt1254207"
        client.close()


def test_films_and_viewings_are_read_and_nothing_is_written(server, folders, home):
    matinee.build(folders[0], save=True)
    run(server)
    assert owned() == {*KNOWN, "tt0000100"}
    assert stars() == {4: 5, 8: None, 12: 4.5, 1: 1}
    new = matinee.open().film("Dry Gulch")
    assert (new.text("certificate"), new.number("runtime")) == ("G", 90)
    assert served_copy(new).link.startswith(f"{server.url}/web/")
    assert not server.writes
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_second_run_changes_nothing(server):
    run(server, playlist=5)
    before = state(), len(server.writes)
    run(server, playlist=5)
    assert (state(), len(server.writes)) == before


def test_the_server_is_the_truth_for_what_it_knows(server, monkeypatch):
    monkeypatch.setattr(building, "build", None)  # no film is new, so nothing is fitted
    library = run(server).library
    library.profiles.rate("ann", library.film(50), 3)
    library.profiles.rate("ann", library.film(1), 4)
    del server.played["Ann"][8]
    server.films = {number: film for number, film in server.films.items() if number != 12}
    run(server)
    assert stars() == {4: 5, 12: 4.5, 1: 4, 50: 3}
    assert 12 not in owned()


def test_a_playlist_is_updated_in_place_and_no_other_is_touched(server):
    server.playlists["5"] = theirs = Playlist("Someone", media_server.PLAYLIST_NAME, {1: 2})
    server.hidden["Ann"] = {16}
    run(server, playlist=3)
    first = server.listed("Ann")
    assert set(first) <= {20, 24, 28, 100}
    ids = set(server.playlists)
    server.played["Ann"] |= dict.fromkeys(first, 8)
    run(server, playlist=3)
    assert len(server.listed("Ann")) == 3
    assert not set(server.listed("Ann")) & {16, *server.played["Ann"]}
    assert set(server.playlists) == ids
    assert theirs.films == {1: 2}
    server.playlists.clear()
    run(server, playlist=3)
    assert len(server.listed("Ann")) == 3


def test_a_playlist_keeps_to_an_age_limit(server):
    matinee.open().profiles.limit_age("ann", 6)
    run(server, playlist=5)
    assert server.listed("Ann") == [100]


def test_a_failed_write_leaves_a_playlist_with_films(server):
    run(server, playlist=3)
    server.played["Ann"] |= dict.fromkeys(server.listed("Ann"), 8)
    server.fault = lambda request, reply: 500 if request.method in ("POST", "PUT") else None
    assert "status 500" in run(server, playlist=3).failures[0]
    assert server.listed("Ann")


def test_where_an_api_key_may_not_remove_a_users_token_does():
    with Jellyfin(KNOWN) as server:
        server.keys_may_remove = False
        run(server, playlist=3)
        first = server.listed("Kid")
        server.played["Kid"] = {first[0]: 8}
        (failure,) = run(server, playlist=3).failures
        assert "their own access token" in failure
        assert server.listed("Kid") == first
        server.hidden["Kid"] = {30}
        assert not run(server, f"{KEY}Kid", playlist=3).failures
        assert first[0] not in server.listed("Kid")
        assert 30 in owned()


def lose_a_page(request, reply):
    if reply and "12" in (request.query.get("startIndex"), request.headers["X-Plex-Container-Start"]):
        reply.get("Items", []).clear()
        reply.get("MediaContainer", {}).pop("Metadata", None)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lose_a_page, "only part of"),
        (lambda request, reply: 401, "refused the key"),
        (lambda request, reply: 302, "never sent on"),
        (lambda request, reply: 503 if request.path.endswith(("Items", "all")) else None, "status 503"),
        (lambda request, reply: reply and reply.clear(), "does not answer as"),
        (stall, "timed out"),
        (None, "lists no films"),
    ],
)
def test_a_failure_changes_nothing(server, monkeypatch, fault, message):
    run(server)
    before = state()
    server.played["Ann"] = {}
    if fault is stall:
        monkeypatch.setattr(media_server, "TIMEOUT_S", 0.05)
    if fault:
        server.fault = fault
    else:
        server.films = {}
    with pytest.raises(MatineeError, match=message) as raised:
        run(server, playlist=3)
    assert KEY not in str(raised.value)
    assert state() == before
    assert not server.writes
    assert "/elsewhere" not in {request.path for request in server.requests}


def test_users_keep_their_profiles():
    with Jellyfin(KNOWN) as server:
        server.played["Ann"] = {4: 8}
        run(server, users={"ann": "me"})
        assert matinee.open().profiles.names() == ["me"]
        server.hidden["Ann"] = set(KNOWN)
        assert "left as it is" in run(server).report[1]
        server.hidden["Ann"] = set()
        run(server)
        assert (matinee.open().profiles.names(), stars("me")) == (["kid", "me"], {4: 4})
        with pytest.raises(matinee.NotFoundError, match="no user called"):
            run(server, users={"Bob": ""})


def test_a_withdrawn_film_stays_out():
    matinee.open().withdraw(5)
    matinee.build(refit=True)
    with Jellyfin(KNOWN) as server:
        run(server)
    assert owned() == KNOWN.keys() - {5}


def test_the_command(monkeypatch, capsys):
    with Plex(KNOWN) as server:
        monkeypatch.delenv("PLEX_TOKEN", raising=False)
        assert main(["sync", "plex", server.url]) == 1
        monkeypatch.setenv("PLEX_TOKEN", KEY)
        assert main(["sync", "plex", f"{server.url}/?X-Plex-Token={KEY}"]) == 1
        assert main(["sync", "plex", server.url, "--library", "starter"]) == 1
        assert not server.requests
        assert main(["sync", "plex", f"{server.url}/web/index.html#!/", "--playlist"]) == 0
        assert len(server.listed("Ann")) == 20
    said = capsys.readouterr().err
    assert all(part in said for part in ("Set PLEX_TOKEN", "plain address", "cannot be replaced", "Profile me:"))
    assert KEY not in said
