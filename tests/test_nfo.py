"""Folders of films with .nfo files, as a source of a build and as a history."""

import planted
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import matinee
from matinee.cli import main
from matinee.data.films import Films
from matinee.sources.histories import read_history, read_list
from matinee.sources.owned import OwnedFilm
from matinee.sources.owned.joining import joined
from matinee.sources.owned.nfo import parse, read_nfo

KNOWN = planted.films().set_index("movieId")
JPEG = b"\xff\xd8\xff\xe0 a poster"
WHOLE = """<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<movie>
  <title>Salt & Émber</title><originaltitle>Sel et Braise</originaltitle><premiered>2021-03-04</premiered>
  <ratings>
    <rating name="critics" max="100"><value>40</value></rating>
    <rating name="imdb" default="true" max="10"><value>7,5</value><votes>1,641</votes></rating>
  </ratings>
  <userrating>9</userrating><playcount>2</playcount><lastplayed>2024-01-02 03:04:05</lastplayed>
  <plot>A sheriff crosses the prairie.</plot><runtime>95 min</runtime><mpaa>Rated PG-13</mpaa>
  <thumb aspect="banner">https://art.example/banner.jpg</thumb>
  <thumb aspect="poster">/etc/secret.jpg</thumb><thumb aspect="poster">http://art.example/poster.jpg</thumb>
  <id>55</id><uniqueid type="tmdbcol">7</uniqueid><tmdbId>321</tmdbId>
  <genre>Western / Science Fiction</genre><set><name>Ember Collection</name></set><director>Ada Quill,</director>
  <actor><name>Bo Reed</name><profile>https://www.imdb.com/title/tt9999999/</profile></actor>
</movie>
https://www.imdb.com/title/tt1234567/
"""


def movie(title, year, more=""):
    return f"<movie><title>{title}</title><year>{year}</year>{more}</movie>"


def known(id, more=""):
    return movie(KNOWN.title[id], KNOWN.year[id], more)


def written(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


@pytest.fixture
def films(tmp_path):
    files = {
        "salt/movie.nfo": WHOLE,
        "salt/rip.mkv": "",
        "salt/fanart.jpg": JPEG,
        "salt/poster.jpg": JPEG,
        "a.nfo": known(4, "<watched>true</watched><mpaa>G</mpaa><runtime>5</runtime>"),
        "a-cd1.avi": "",
        "a-cd2.avi": "",
        "a-poster.jpg": JPEG,
        "Westerns/b.nfo": known(8, "<playcount>0</playcount><lastplayed>2024-01-01</lastplayed>"),
        "Westerns/c.nfo": known(12, "<userrating>0</userrating><rating>9.1</rating>"),
        "Westerns/c in 4K.nfo": known(12),
        f"{KNOWN.title[5]} ({KNOWN.year[5]})/film.mkv": "",
        "Disc/VIDEO_TS/VIDEO_TS.nfo": known(16),
        "Lone Tide (2019)/Lone Tide (2019).nfo": "https://www.themoviedb.org/movie/777-lone-tide",
        "Torn Page (2018)/movie.nfo": "<movie><title>Torn",
        "A Series/tvshow.nfo": "<tvshow><title>A Series</title></tvshow>",
        "A Series/pilot.mkv": "",
        "notes.nfo": "ripped with care",
    }
    return written(tmp_path / "films", files)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_whole_file(tmp_path, encoding):
    nfo = read_nfo(written(tmp_path, {"a.nfo": WHOLE.replace("\n", "\r\n").encode(encoding)}) / "a.nfo")
    assert nfo.film.facts == {
        "title": "Salt & Émber",
        "aka": "Sel et Braise",
        "year": 2021,
        "imdb": "tt1234567",
        "tmdb": "321",
        "genres": "Western|Science Fiction",
        "director": "Ada Quill",
        "cast": "Bo Reed",
        "runtime": 95,
        "overview": "A sheriff crosses the prairie.",
        "series": "Ember Collection",
        "stars": 3.75,
        "votes": 1641,
        "certificate": "Rated PG-13",
        "poster": "https://art.example/poster.jpg",
    }
    assert (nfo.opinion.stars, nfo.opinion.plays, nfo.opinion.time) == (4.5, 2, 1704164645)


def test_entities_are_never_expanded():
    nfo = parse('<!DOCTYPE movie [<!ENTITY x SYSTEM "other.txt">]><movie><title>&x;</title></movie>')
    assert nfo.film.facts == {"title": "&x;"}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["playcount", "userrating", "lastplayed", "year", "runtime", "votes", "tmdbid"]), st.text())
def test_no_value_breaks_the_parser(tag, value):
    nfo = parse(f"<movie><title>Tide</title><{tag}>{value}</{tag}></movie>")
    assert nfo.is_broken or nfo.film.facts["title"] == "Tide"


def test_published_files(shared):
    nfos = {path.stem: read_nfo(path) for path in (shared / "media-servers/nfo").iterdir()}
    assert not any(nfo.is_broken for nfo in nfos.values())
    assert {name for name, nfo in nfos.items() if nfo.opinion} == {"Justice League", "kodi_v18_movie_all"}
    assert nfos["Radarr"].film.facts == {"imdb": "tt4154796", "tmdb": "583689"}
    assert nfos["kodi_v18_Alien_1979"].film.entry.tmdb == "348"


def test_a_history_is_what_was_played_and_a_list_is_everything(films):
    history = read_history(films)
    assert {(entry.title, entry.stars) for entry in history.entries} == {("Salt & Émber", 4.5), (KNOWN.title[4], None)}
    assert "Torn Page" in history.notes[0]
    listed = {entry.title for entry in read_list(films, "watched") if not entry.television}
    assert listed == {"Salt & Émber", "Lone Tide", "Torn Page", *KNOWN.title[[4, 5, 8, 12, 16]]}
    with pytest.raises(matinee.MatineeError, match="--as watched"):
        read_history(films / "Westerns")
    assert len(read_history(films / "Westerns", matinee.ReadOptions(kind="watched")).entries) == 3


def test_every_owned_film_can_be_picked(films):
    library = matinee.build(planted.films(), planted.ratings(), films, rounds=1)
    assert len(library.films) == len(KNOWN) + 3
    salt = library.film("Sel et Braise")
    assert salt.values("genres") == ["Western", "Sci-Fi"]
    assert salt.text("poster") == str(films / "salt/poster.jpg")
    assert not salt.text("trailer")
    own = library.film(4)
    assert (own.text("certificate"), own.number("runtime"), own.text("poster")) == (
        "G",
        84,
        str(films / "a-poster.jpg"),
    )
    unseen = {5, 8, 12, 16, "tmdb-777", "torn-page-2018"}
    assert {pick.film.id for pick in library.recommend(history=films, among=films)} == unseen
    assert {pick.film.id for pick in library.recommend(history=films, owned="only")} == unseen
    assert len(library.recommend(history=films, owned="exclude", n=99)) == len(KNOWN) - 5


def test_joining_namesakes_without_ids_again_changes_nothing():
    films = Films.of({"id": "ab", "title": ["Dragon Heart", "Dragonheart"], "year": [1996, 1996]})
    owned = [OwnedFilm({"title": title, "year": 1996}) for title in ("Dragon Heart", "Dragonheart", "DragonHeart")]
    first = joined(films, owned, "plex:home")
    assert first.rows[:2] == [0, 1]
    assert joined(first.films, owned, "plex:home").films is first.films


def test_the_folder_alone_is_a_library(films, capsys):
    assert main(["build", str(films)]) == 0
    assert "films: you own 8 films, 8 of them new" in capsys.readouterr().err
    assert main(["recommend", "--history", str(films), "--among", str(films), "--format", "csv"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 1 + 6
