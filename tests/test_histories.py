import json
import math
import shutil
import tempfile
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from shelf_of_films import finder_of, named

from matinee.data.entries import Entry, summary, taste
from matinee.data.errors import MatineeError
from matinee.sources.histories import read_history, read_list
from matinee.sources.tables.table import Table

finder = finder_of()
HEAT, ALIEN = "Heat (1995)", "Alien (1979)"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="mine.csv", encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return save


def person(path):
    entries = read_history(path).entries
    return taste("me", entries, finder.match(entries))


def stars(path):
    me = person(path)
    return dict(zip(named(finder, me.films), [None if math.isnan(s) else s for s in me.stars], strict=True))


def day(*date):
    return datetime(*date, tzinfo=UTC).timestamp()


def test_letterboxd(saved, tmp_path):
    head = "Date,Name,Year,Letterboxd URI"
    diary = f"{head},Rating,Rewatch,Tags,Watched Date\n"
    saved(f"{head}\n2024-01-01,Heat,1995,u\n2024-01-01,1917,,u\n2024-01-01,Alien,1979,u\n", "x/watched.csv")
    saved(f"{head},Rating\n2024-01-01,Heat,1995,u,3\n", "x/ratings.csv")
    saved(f"{diary}2024-02-02,Heat,1995,u,5,,,2019-05-06\n2024-02-02,Heat,1995,u,2,Yes,,2020-05-06\n", "x/diary.csv")
    saved(f"{head}\n2024-03-03,Heat,1995,u\n2024-03-03,Alien,1979,u\n", "x/likes/films.csv")
    saved(f"{head}\n2024-01-01,Dune,1984,u\n2024-01-01,Heat,1995,u\n", "x/watchlist.csv")
    saved(f"{diary}2024-02-02,Aliens,1986,u,5,,,2019-05-06\n", "x/deleted/diary.csv")
    preamble = "Letterboxd list export v7\nDate,Name,Tags,URL,Description\n2024-01-01,Best,,u,\n\n"
    listed = saved(f"{preamble}Position,Name,Year,URL,Description\n1,Batman,1989,u,\n", "x/lists/best.csv")
    for path in (tmp_path / "x", shutil.make_archive(tmp_path / "export", "zip", tmp_path, "x")):
        assert stars(path) == {HEAT: 3, ALIEN: 4.5, "1917 (2019)": None}
        me = person(path)
        assert me.times.tolist() == [day(2020, 5, 6), day(2024, 1, 1), day(2024, 1, 1)]
        assert me.plays.tolist() == [2, 1, 1]
        assert named(finder, me.watchlist) == [HEAT, "Dune (1984)"]
    assert [entry.title for entry in read_list(tmp_path / "x", prefer="watchlist")] == ["Dune", "Heat"]
    assert [str(entry) for entry in read_list(listed)] == ["Batman (1989)"]


def test_imdb(saved):
    text = (
        "Const,Your Rating,Date Rated,Title,Original Title,Title Type,Year\n"
        "tt0000001,4,25/03/2020,Le fabuleux Amélie,Amelie,Film,2001\n"
        "tt0000002,5,01/04/2020,Heat,Heat,Épisode télévisé,1995\n"
        "tt0000003,2,02/04/2020,Alien,Alien,Film TV,1979\n"
    )
    path = saved(text, encoding="cp1252")
    assert stars(path) == {"Amelie (2001)": 2, ALIEN: 1}
    assert person(path).times.tolist() == [day(2020, 3, 25), day(2020, 4, 2)]
    listed = saved("Position,Const,Title,Year,Your Rating\n1,tt0000001,Heat,1995,\n2,tt0000003,Alien,1979,8\n")
    assert stars(listed) == {ALIEN: 4}
    assert named(finder, person(listed).watchlist) == [HEAT]


def test_imdb_of_2017(saved):
    old = saved("position,const,created,Title,You rated,Year\n1,tt0000001,Sat Mar  4 00:00:00 2017,Heat,7,1995\n")
    assert (stars(old), person(old).times.tolist()) == ({HEAT: 3.5}, [day(2017, 3, 4)])


def test_trakt(saved, tmp_path):
    def movie(title, year, tmdb=None):
        return {"movie": {"title": title, "year": year, "ids": {"imdb": None, "tmdb": tmdb}}}

    when = "2021-03-04T00:00:00.000Z"
    files = {
        "ratings-movies-1": [{"rated_at": when, "rating": 4} | movie("Heat", 1995, 949)],
        "ratings-movies-2": [],
        "ratings-shows": [{"rated_at": when, "rating": 9, "show": {"title": "Dune", "year": 1984, "ids": {"tmdb": 1}}}],
        "watched-history-1": [{"id": 3, "watched_at": when} | movie("Alien", 1979)] * 2,
        "lists-watchlist": [{"listed_at": when} | movie("Aliens", 1986)],
        "collection-movies": [{"collected_at": when} | movie("Batman", 1989)],
    }
    for name, rows in files.items():
        saved(json.dumps(rows), f"t/{name}.json")
    assert stars(tmp_path / "t") == {HEAT: 2, ALIEN: None}
    assert person(tmp_path / "t").plays.tolist() == [1, 2]
    assert named(finder, person(tmp_path / "t").watchlist) == ["Aliens (1986)"]


def test_netflix(saved):
    titles = ["Heat: Season 1: Alien", "Dune: Sand", "Dune: Spice", "Avengers\xa0: Endgame", "Heat", "Star Wars"]
    entries = read_history(saved("Title,Date\n" + "".join(f"{title},3/25/21\n" for title in titles))).entries
    rows = finder.match(entries)
    assert named(finder, rows) == [None, None, None, "Avengers: Endgame (2019)", HEAT, None]
    assert summary("n", entries, rows)[0] == "n: 6 rows, 2 matched, 3 television, 1 not in this library."


def test_movielens_org_ids(saved):
    history = read_history(saved("movie_id,imdb_id,tmdb_id,rating,average_rating,title\n6,13277,949,2,4,Heat (1995)\n"))
    assert history.entries == [Entry("Heat", 1995, "", "tt0013277", "949", stars=2, file="mine.csv", row=2)]


@pytest.mark.parametrize(("scores", "meant"), [((0, 4), (0.5, 2)), ((10, 80), (0.5, 4))])
def test_criticker_scales(saved, scores, meant):
    text = "Score, Film Name, Year, Date Rated\n{},Heat,1995,\n{},Alien,1979,\n".format(*scores)
    assert stars(saved(text)) == dict(zip((HEAT, ALIEN), meant, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "Title,Year,Rating\nHeat,1995,4.5\nAlien,1979,2\n",
        "My films\n\n TITLE ;year;My Rating\r\nHeat;1995;4,5\r\n;;\r\nAlien;1979;2\r\n",
        "Film,Score\nHeat (1995),90\nalien,40\n",
        "Movie\tRating\nHeat\t★★★★½\nAlien\t4/10\n",
        "Heat,1995,9\nAlien,1979,4\n",
        "Heat (1995);4,5\nAlien;2\n",
        "1. Heat - 9/10\n2. Alien (1979) ★★\n",
        "```\nTitle,Rating\nHeat,4.5\nAlien,2\nTotal,6.5\n```\n",
        "movieId,rating\n9,4.5\n14,2\n",
    ],
)
def test_plain_ratings(saved, text):
    assert stars(saved(text)) == {HEAT: 4.5, ALIEN: 2}


def test_a_heading_may_give_the_scale(saved):
    assert stars(saved("Title,Rating (out of 10)\nHeat,4\n")) == {HEAT: 2}


def test_bare_titles(saved):
    path = saved("Matrix, The\n\n1917\nNA\nempire strikes back\nid:9\n", "seen.txt", "utf-16")
    assert person(path).films.tolist() == [0, 3, 8, 18, 23]


@pytest.mark.parametrize(
    "text",
    [
        "movieId\n9\n14\n",
        "9\n14\n",
        "9.0\n14.0\n",
        "movieId\n9.0\n14.0\n",
        "```csv\nmovieId\n9\n14\n```\n",
        "\x1b[32mHeat\x1b[0m\nAlien\n",
        "Heat\nAlien\n",
        "query,rank,id,title,year,score\n1,1,9,Heat,1995,3\n1,2,14,Alien,1979,2",
    ],
)
def test_lists(saved, text):
    entries = read_list(saved(text))
    assert named(finder, finder.match(entries)) == [HEAT, ALIEN]
    assert {entry.stars for entry in entries} == {None}


def test_a_list_of_ids_that_are_text(saved):
    assert finder_of(["Heat", "Alien"], id=["s1", "s2"]).match(read_list(saved("s2\ns1\n"))) == [1, 0]


def test_shelf(saved, tmp_path):
    for name in (
        "Crime/Heat (1995) {imdb-tt0113277}/Heat (1995).mkv",
        "Crime/Heat (1995) {imdb-tt0113277}/Extras/Aliens.mkv",
        "Blade.Runner.2049.2017.1080p.mkv",
        "Alien (1979) [tmdbid-348] - 4K.mp4",
        "Dune (1984)/Season 01/one.mkv",
        "notes.txt",
    ):
        saved("x", f"shelf/{name}")
    entries = read_list(tmp_path / "shelf")
    assert named(finder, finder.match(entries)) == [None, ALIEN, "Blade Runner 2049 (2017)", HEAT]
    assert (entries[1].tmdb, entries[3].imdb) == ("348", "tt0113277")


def test_broken_rows_are_located(saved):
    rows = "Heat,4,2020-01-01\n" * 20
    history = read_history(saved(f"Title,Rating,Date\nAlien,45,2020-01-01\n,3,\nDune,2,soon\n{rows}"))
    assert [note.partition(":")[0] for note in sorted(history.notes[:-1])] == [f"mine.csv, row {row}" for row in (2, 3, 4)]
    assert [entry.stars for entry in history.entries[:3]] == [None, 2, 4]


def test_doubtful_dates_are_not_guessed(saved):
    history = read_history(saved("Title,Date\nHeat,01/02/2020\n"))
    assert history.entries[0].time == 0
    assert "01/02/2020" in history.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("day,rain\nMonday,some\nTuesday,none\n", "Expected"),
        ("Title,Year\n", "no films"),
        ("Year,Rating\n1995,4\n1979,2\n2001,3\n", "no column of titles"),
        ("", "Expected"),
        ("userId,movieId,rating\n1,9,4\n2,9,3\n", "2 people"),
    ],
)
def test_the_wrong_kind_of_file(saved, text, cause):
    with pytest.raises(MatineeError, match=cause):
        read_history(saved(text))


def test_few_matches_name_the_remedy():
    entries = [Entry("a")] * 10
    assert len(summary("x", entries, [0] * 7 + [None] * 3)) == 1
    assert "matinee build ml-32m imdb" in summary("x", entries, [0] * 6 + [None] * 4)[1]


def test_real_exports(shared):
    for folder in (shared / "histories").iterdir():
        history = read_history(folder)
        assert history.service.lower().startswith(folder.name.partition("-")[0])
        assert history.entries
        assert not [note for note in history.notes if "skipped" in note or "rating is" in note]


def test_rows_below_a_broken_one_keep_their_numbers(saved):
    history = read_history(saved("Title,Rating\nHeat,4\nDune,3,x,y\nAlien,soon\n"))
    assert [(entry.title, entry.row) for entry in history.entries] == [("Heat", 2), ("Alien", 4)]
    assert sorted(note.partition(":")[0] for note in history.notes[:-1]) == ["mine.csv, row 3", "mine.csv, row 4"]


def test_a_date_is_no_rating(saved):
    """A spreadsheet turns 8/10 into one."""
    history = read_history(saved("Title,Rating\nHeat,08/10/2024\nAlien,2/5 stars\nDune,3\n"))
    assert [entry.stars for entry in history.entries] == [None, 2, 3]
    assert "row 2" in history.notes[0]


@pytest.mark.parametrize(
    "text", ["Title,Type\nHeat,TV\nAlien,Movie\n", "Title,Date,\nHeat: Season 1: Pilot,3/25/21,\nAlien,3/25/21,\n"]
)
def test_television_is_told_from_films(saved, text):
    assert [entry.television for entry in read_history(saved(text)).entries] == [True, False]


@pytest.mark.parametrize("ending", ["read", "refused", "stopped"])
def test_no_copy_of_a_history_is_left_behind(saved, tmp_path, monkeypatch, ending):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    copies, cells = [], Table.cells

    def watched(table, columns):
        copies.extend(path for path in temporary.rglob("*") if path.is_file())
        if ending == "stopped":
            raise KeyboardInterrupt
        return cells(table, columns)

    monkeypatch.setattr(Table, "cells", watched)
    saved("Title,Year\n" + ("" if ending == "refused" else "Heat,1995\n"), "x/seen.csv")
    with suppress(MatineeError, KeyboardInterrupt):
        read_history(shutil.make_archive(tmp_path / "export", "zip", tmp_path, "x"))
    assert copies
    assert not list(temporary.iterdir())
