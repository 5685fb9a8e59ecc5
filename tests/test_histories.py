import json
import math
import shutil
import tempfile
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from shelf_of_films import finder_of, named

import matinee
from matinee.data.entries import Entry, summary, taste
from matinee.data.errors import AmbiguousError, MatineeError
from matinee.data.reading import ReadOptions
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
    assert [note.partition(":")[0] for note in sorted(history.notes[:-1])] == [
        f"mine.csv, row {row}" for row in (2, 3, 4)
    ]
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


def said(path, **reading):
    """Of each film: its stars, or else "liked", or else its kind."""
    entries = read_history(path, ReadOptions(**reading)).entries
    pairs = zip(entries, named(finder, finder.match(entries)), strict=True)
    return {film: entry.stars or ("liked" if entry.liked else entry.kind) for entry, film in pairs if film}


@pytest.mark.parametrize(
    ("text", "heat", "alien"),
    [
        ("TMDb ID,Name,Rating,Your Rating,Date Rated\n1,Heat,7.9,2.0,\n2,Alien,8.2,1.0,", 1, 0.5),
        ("Title,Rating,My Rating\nHeat,7.9,2\nAlien,8.2,", 2, "watched"),
        ("Title,IMDb Rating\nHeat,7.9\nAlien,8.2", "watched", "watched"),
        ("user_rating,original_title,pl_title,year,movie_id\n4,Heat,Gorączka,1995,1\n2,,Alien,1979,2", 2, 1),
        ("movie_id,local_title,year,User Rating\n1,Heat,1995,1\n2,Alien,1979,5", 1, 5),
        ("Title,Rating\nHeat,1\nAlien,0", "liked", 1),
        ("Title,Rating\nHeat,thumbs up\nAlien,👎", "liked", 1),
        ("Title,Liked\nHeat,yes\nAlien,no", "liked", 1),
        ("Title,Favourite\nHeat,yes\nAlien,no", "liked", "watched"),
        ("Title,Rating\nHeat,4\nAlien,0", 4, "watched"),
        ("Title,Seen\nHeat,x\nAlien,", "watched", "watchlist"),
        ("Title,Watched?\nHeat,Yes\nAlien,No", "watched", "watchlist"),
        ("Title,Status\nHeat,Want to watch\nAlien,Dropped", "watchlist", "not interested"),
        ("SIMKL_ID,Title,Type,Watchlist,Rating\n1,Heat,movie,completed,4\n2,Alien,movie,plantowatch,", 2, "watchlist"),
        ("Title,Action,Date\nHeat,like,2020-01-01\nHeat,dislike,2021-01-01\nAlien,like,2020-01-01", 1, "liked"),
        ("Title,Action,Date\nHeat,like,2022-01-01\nHeat,dislike,2021-01-01\nAlien,view,", "liked", "watched"),
    ],
)
def test_opinions_as_people_log_them(saved, text, heat, alien):
    assert said(saved(text)) == {HEAT: heat, ALIEN: alien}


@pytest.mark.parametrize(
    ("name", "text", "answer", "meant"),
    [
        ("a.csv", "user,title,rating\nann,Heat,5\nbob,Heat,1", {"whose": "BOB"}, 1),
        ("to-see.csv", "Date,Name,Year,Letterboxd URI\n,Heat,1995,u", {"kind": "watchlist"}, "watchlist"),
        ("export.csv", "Date,Name,Year,Letterboxd URI\n,Heat,1995,u", {"kind": "watched"}, "watched"),
        ("wishlist.txt", "Heat", {"kind": "watchlist"}, "watchlist"),
        ("a.csv", "Title,Rating,Votes\nHeat,8.3,700000", {"columns": {"average": "Rating"}}, "watched"),
        ("a.csv", "Title,Note\nHeat,4\nFar Off,2", {"columns": {"rating": "Note"}}, 4),
        ("a.csv", "Who,Title,Rating\nAnn,Heat,4\nBob,Heat,4", {"columns": {"ignore": "Who"}}, 4),
        ("a.csv", "Obra,Year,Rating\nHeat,1995,4", {"columns": {"title": "Obra"}}, 4),
        ("a.csv", "Title,Rating\nHeat,4\nFar Off,3\nNear By,45", {"scale": 5}, 4),
        ("a.csv", "Title,Status\nHeat,lent out\nFar Off,watched", {"events": {"lent out": "watched"}}, "watched"),
    ],
)
def test_a_history_in_doubt_asks(saved, name, text, answer, meant):
    with pytest.raises(AmbiguousError) as asked:
        read_history(saved(text, name))
    assert [asked.value.option] == list(answer)
    assert said(saved(text, name), **answer) == {HEAT: meant}


@pytest.mark.parametrize(
    "text", ["Film,Rating\n1917,4\n300,3", "Title,Note,Recommended by\n1917,soon,Ann\n300,long,Bo"]
)
def test_an_ordinary_table_needs_no_answers(saved, text):
    assert [entry.title for entry in read_history(saved(text)).entries] == ["1917", "300"]


def test_one_slip_among_ten_ratings_is_reported(saved):
    history = read_history(saved("Title,Rating\nHeat,45\n" + "".join(f"Film {n},4\n" for n in range(9))))
    assert [entry.stars for entry in history.entries] == [None] + [4] * 9
    assert "row 2" in history.notes[0]


def test_a_table_of_people_is_no_history(saved):
    with pytest.raises(MatineeError, match="people, not films"):
        read_history(saved("Name,E-mail\nHeat,a@example.test\n"))


def test_games_and_anime_are_not_the_films_of_their_names(saved):
    assert not said(saved("Const,Your Rating,Title,Title Type,Year\ntt9,10,Heat,Video Game,1995\n"))
    assert not said(saved("SIMKL_ID,Title,Type,Watchlist\n1,Heat,anime,completed\n"))


def test_the_day_of_rating_is_kept_apart_from_the_day_of_watching(saved):
    saved("Date,Name,Year,Letterboxd URI,Rating\n2025-06-01,Heat,1995,u,5\n", "x/ratings.csv")
    diary = saved(
        "Date,Name,Year,Letterboxd URI,Rating,Watched Date\n2019-05-02,Heat,1995,u,2,2019-05-01", "x/diary.csv"
    )
    days = {(entry.stars, entry.rated, entry.time) for entry in read_history(diary.parent).entries}
    assert days == {(5, day(2025, 6, 1), day(2019, 5, 1))}
    [entry] = read_history(saved("Const,Your Rating,Date Rated,Title\ntt1,2,2021-01-01,Heat\n")).entries
    assert (entry.rated, entry.time) == (day(2021, 1, 1), 0)


def test_the_whole_account_of_netflix(saved, tmp_path):
    viewings = [
        "Profile Name,Start Time,Duration,Title,Supplemental Video Type",
        "A,2024-01-02 00:00:00,02:49:00,Heat,",
        "A,2024-01-03 00:00:00,00:00:04,Aliens,",
        "A,2024-01-03 00:00:00,00:09:00,Batman Returns,TRAILER",
        "A,2024-01-04 00:00:00,00:50:00,Dune: Season 1: Sand,",
        "Kids,2024-01-05 00:00:00,01:20:00,Toy Story,",
    ]
    thumbs = [
        "Profile Name,Title Name,Star Value,Thumbs Value,Event Utc Ts",
        *(f"A,{row},2024-02-01 00:00:00" for row in ("Heat,,1", "Alien,,2", "Amelie,,3", "Dune,,2", "1917,,0")),
    ]
    saved("\n".join(viewings), "n/CONTENT_INTERACTION/ViewingActivity.csv")
    saved("\n".join(thumbs), "n/CONTENT_INTERACTION/Ratings.csv")
    saved("Profile Name,Title Name,Utc Title Add Date\nA,Se7en,2024-01-01", "n/CONTENT_INTERACTION/MyList.csv")
    saved("Profile Name,Title Name\nB,Aliens", "n/CONTENT_INTERACTION/SearchHistory.csv")
    with pytest.raises(AmbiguousError) as asked:
        read_history(tmp_path / "n")
    assert [choice.value for choice in asked.value.choices] == ["A", "Kids"]
    assert said(tmp_path / "n", whose="A") == {HEAT: 1, ALIEN: "liked", "Amelie (2001)": 5, "Seven (1995)": "watchlist"}
    heat = read_history(tmp_path / "n", ReadOptions(whose="A")).entries[1]
    assert (heat.time, heat.rated) == (day(2024, 1, 2), day(2024, 2, 1))
    with pytest.raises(MatineeError, match="There are: A, Kids"):
        said(tmp_path / "n", whose="B")


def test_a_list_of_ones_own_on_trakt_says_nothing_by_its_name(saved):
    def movie(title, **more):
        return json.dumps([{"movie": {"title": title, "ids": {"imdb": None}}, **more}])

    saved(movie("Alien", listed_at=""), "t/lists-list-7-favorites-watchlist.json")
    assert said(saved(movie("Heat", watched_at=""), "t/watched-history-1.json").parent) == {HEAT: "watched"}


@pytest.mark.parametrize(
    "name",
    [
        "(1995) Heat.mkv",
        "Heat [1995].mkv",
        "Saga/1995- Heat.mkv",
        "Heat/movie.mkv",
        "Heat/BDMV/STREAM/00001.m2ts",
        "Heat/VIDEO_TS/VTS_01_1.VOB",
        "Heat (1995).m2ts",
        "Mann Collection (1981)/Heat (1995)/Heat (1995).mkv",
        "Crime (1990-1999)/Heat (1995).mkv",
    ],
)
def test_shelves_as_people_arrange_them(saved, tmp_path, name):
    saved("", f"shelf/{name}")
    assert named(finder, finder.match(read_list(tmp_path / "shelf"))) == [HEAT]


@pytest.fixture
def remakes(saved):
    rows = ["Ebb,1984", "Low Tide,1995", "Ebb,2021", "Kite Season,2001", "Dry County,1987"]
    return matinee.build(saved("title,year,genres\n" + "".join(f"{row},Drama\n" for row in rows), "films.csv"))


def test_a_namesake_that_may_have_been_seen_is_a_doubt_and_is_not_offered(saved, remakes):
    path = saved("Title,Date\nEbb,3/14/24\nLow Tide,3/15/24\n")
    matches = remakes.match(path)
    assert str(matches.rows[0][1]) == "Ebb (2021)"
    assert {place: list(map(str, doubt.others)) for place, doubt in matches.doubts.items()} == {0: ["Ebb (1984)"]}
    assert any("In doubt" in note for note in matches.notes)
    remakes.profiles.add("me", matches.entries)
    for picks in (remakes.recommend(history=path), remakes.recommend(profile="me")):
        assert {pick.film.title for pick in picks} == {"Kite Season", "Dry County"}
    remakes.profiles.correct("Ebb", remakes.film("Ebb (2021)"))
    assert not remakes.match(path).doubts
    assert "Ebb" in {pick.film.title for pick in remakes.recommend(profile="me")}


def test_a_history_and_a_watchlist_of_one_service_are_one_person(saved, remakes):
    seen = saved("Date,Name,Year,Letterboxd URI,Rating\n,Low Tide,1995,u,4\n", "ratings.csv")
    wanted = saved("Date,Name,Year,Letterboxd URI\n,Dry County,1987,u\n", "watchlist.csv")
    assert [pick.film.title for pick in remakes.recommend(history=[wanted, seen], watchlist=True)] == ["Dry County"]
    with pytest.raises(MatineeError, match="is a watchlist"):
        remakes.recommend(history=wanted)
