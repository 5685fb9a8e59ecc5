"""Logs as services keep them: each is read for what it means, or asks."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import matinee
from matinee.cli import main
from matinee.data import sameness
from matinee.data.errors import AmbiguousError, MatineeError
from matinee.data.reading import ReadOptions
from matinee.sources.catalogue import read
from matinee.sources.tables.scales import RatingColumn

FILMS = "movie_id,title,year,genres\n1,Low Tide,1995,Crime\n2,Kite Season,2001,Comedy\n3,Dry County,1987,Western\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        """Rows may be parted by " / "."""
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def log(write):
    def log(*texts, reading=None):
        paths = [write(f"log{at}.csv", text) for at, text in enumerate(texts)]
        return read([write("films.csv", FILMS), *paths], reading)

    return log


def opinions(dataset):
    """As "person film stars", with "-" for a film that was only watched."""
    ratings = dataset.ratings
    ids = dataset.films.text("id")
    rows = zip(ratings.owners(), ratings.films, ratings.stars.tolist(), strict=True)
    return sorted(f"{ratings.people[who]} {ids[film]} {'-' if math.isnan(s) else f'{s:g}'}" for who, film, s in rows)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("id,user_id,film,rating / 1,a,3,5 / 2,a,2,1", "a 2 1, a 3 5"),
        ("id,user,tmdb_id,title,rating / 1,a,77,Dry County,5", "a 3 5"),
        ("user,item,liked / a,1,1 / a,2,0", "a 1 5, a 2 1"),
        ("user,item,Thumbs / a,1,up / a,2,Down / a,3,", "a 1 5, a 2 1, a 3 -"),
        ("user,item,liked,disliked / a,1,1,0 / a,2,0,1 / a,3,0,0", "a 1 5, a 2 1, a 3 -"),
        ("user,item,favorite / a,1,true / a,2,false", "a 1 5, a 2 -"),
        ("user,item,rating,liked / a,1,2,yes / a,2,,yes / a,3,,no", "a 1 2, a 2 5, a 3 -"),
        ("user,item,rating / a,1,TRUE / a,2,false", "a 1 5, a 2 1"),
        ("user,item,rating / a,1,👍 / a,2,👎", "a 1 5, a 2 1"),
        ("user,item,mood / a,1,like / a,2,dislike", "a 1 5, a 2 1"),
        ("user,item,rating / a,1,1 / a,2,-1 / a,3,0", "a 1 5, a 2 1, a 3 3"),
        ("user,item,rating / a,1,2 / a,2,-2 / a,3,0 / b,1,-2", "a 1 5, a 2 1, a 3 3, b 1 1"),
        ("user,item,rating / a,1,5 / a,2,0 / a,3,1", "a 1 5, a 2 -, a 3 1"),
        ("user,item,rating / a,1,8 / a,2,-1", "a 1 4, a 2 -"),
        ("user,item,rating / a,1,4/10 / a,2,3/10", "a 1 2, a 2 1.5"),
        ("user,item,Rating (out of 10) / a,1,4", "a 1 2"),
        ("user,item,rating,user_rating / a,1,7.9,2", "a 1 2"),
        ("user,item,imdb_rating / a,1,7.9", "a 1 -"),
        ("user,item,percent_watched / a,1,100 / a,2,2 / a,3,1", "a 1 -"),
        ("user,item,percent_watched / a,1,#REF! / a,2,2 / a,3,80", "a 1 -, a 3 -"),
        ("user,item,completion / a,1,0.95 / a,2,0.02 / b,1,1 / b,3,0.9 / Total,,2.87", "a 1 -, b 1 -, b 3 -"),
        ("user,item,completion / a,1,0.95 / a,2,0.02", "a 1 -"),
        ("user,item,progress / a,1,95% / a,2,1%", "a 1 -"),
        ("user,item,minutes_watched / a,1,95 / a,2,1", "a 1 -"),
        ("user,item,completed / a,1,true / a,2,false", "a 1 -"),
        ("user,item,event_type / a,1,watch / a,2,thumbsDown / a,3,impression / b,1,add_to_watchlist", "a 1 -, a 2 1"),
        ("user,item,status,score / a,1,Completed,9 / a,2,Plan to Watch, / a,3,dropped,2", "a 1 4.5, a 3 1"),
        ("user,item,type,rating / a,1,movie,4 / a,9,TV Series,5", "a 1 4"),
        ("user,item,rating,ts / a,1,5,2024-03-01 10:00:00 UTC / a,1,1,2019-01-01 09:00:00 UTC", "a 1 5"),
        ("user,item,rating,ts / a,1,5,2024-03-01 10:00 -0500 / a,1,1,2024-03-01 12:00 +0100", "a 1 5"),
        ("user,item,rating,date,time / a,1,5,2024-03-01,19:00 / a,1,1,2024-03-01,09:00", "a 1 5"),
        ("account_id,profile_id,item,rating / A,1,1,5 / B,1,2,4", "A-1 1 5, B-1 2 4"),
        ("account_id,profile_id,item,rating / A,7,1,5 / A,8,2,4", "7 1 5, 8 2 4"),
        ("client_id,title,rating / 1,Low Tide,5 / 2,Low Tide,1", "1 1 5, 2 1 1"),
        ("user,item,rating / NULL,1,5 / N/A,1,4 / a,NULL,4 / Nan,1,3", "Nan 1 3"),
    ],
)
def test_a_log_means_what_it_says(log, text, meant):
    dataset = log(text)
    assert opinions(dataset) == meant.split(", ")
    assert len(dataset.films) == 3


@pytest.mark.parametrize(
    ("text", "named", "answer", "meant"),
    [
        ("user,item,event / a,1,watch / a,2,ping", "--event ping=", "ping=ignore", "a 1 -"),
        ("user,item,Wertung / a,1,4 / a,2,2", "--column rating=Wertung", "rating=Wertung", "a 1 4, a 2 2"),
        ("user,item,status / a,1,gesehen / a,2,watchlist", "--event gesehen=", "gesehen=watched", "a 1 -"),
        ("user,item,feedback / a,1,great / a,2,awful", "'feedback'", "ignore=feedback", "a 1 -, a 2 -"),
        ("tenant,user,item / A,1,1 / B,1,2", "--column account=tenant", "account=tenant", "A-1 1 -, B-1 2 -"),
        ("patron_no,movie_id / 7,1 / 8,2", "--column user=patron_no", "user=patron_no", "7 1 -, 8 2 -"),
        ("user,item,x / a,1,4 / a,2,2", "--column ignore=x", "ignore=x", "a 1 -, a 2 -"),
        ("user,item,rating / a,1,B+ / a,2,C", "'rating'", "ignore=rating", "a 1 -, a 2 -"),
        ("id,user,work,rating / 1,a,3,5 / 2,a,2,4", "--column id=work", "id=work", "a 2 4, a 3 5"),
        ("kunde,movie_id,rating / a,1,5 / b,1,4", "--column user=kunde", "user=kunde", "a 1 5, b 1 4"),
        ("user,item,rating / a,1,8 / a,2,0", "--zero unrated", "unrated", "a 1 4, a 2 -"),
        ("user,item,rating / a,1,16 / a,2,12", "--scale 20", "20", "a 1 4, a 2 3"),
        ("user,item,score / a,1,900 / a,2,300", "--column plays=score", "plays=score", "a 1 -, a 2 -"),
        ("user,item,rating,date / a,1,5,01/02/2024 / a,1,1,02/01/2024", "--dates day-first", "day-first", "a 1 5"),
    ],
)
def test_a_doubt_is_a_question_that_its_answer_settles(log, text, named, answer, meant):
    with pytest.raises(AmbiguousError) as asked:
        log(text)
    error = asked.value
    assert named in str(error)
    assert "--" not in error.question
    assert answer in [choice.value for choice in error.choices]
    assert opinions(log(text, reading=ReadOptions().answered(error.option, answer))) == meant.split(", ")


def test_the_report_shows_roles_scale_and_unused_columns(log):
    report = log("Customer,sku,Score,device / a,1,8,tv").report
    assert "log0.csv: columns Customer as user, sku as id, Score as rating (out of 10). Unused: device." in report


def test_tables_with_the_same_columns_have_one_scale(log):
    january = "user,item,rating / a,1,10 / a,2,5"
    assert opinions(log("user,item,rating / a,3,5", january)) == ["a 1 5", "a 2 2.5", "a 3 2.5"]

    def out_of_five(people):
        return "user,item,rating" + "".join(f" / p{person},3,4" for person in range(people))

    with pytest.raises(AmbiguousError, match="--scale each"):
        log(january, out_of_five(40))
    assert "p0 3 4" in opinions(log(january, out_of_five(40), reading=ReadOptions(scale="each")))
    assert {"a 1 5", "p0 3 4"} <= set(opinions(log(january, out_of_five(1000))))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(-3, 120).map(str) | st.text("0123456789./ ★%-", max_size=5), st.integers(1, 30)))
def test_any_ratings_come_out_as_stars_or_ask(tally):
    try:
        scale = RatingColumn("file", "rating", ReadOptions()).scale(tally)
    except AmbiguousError as error:
        assert error.choices
    else:
        assert all(math.isnan(stars) or stars == -1 or 0.5 <= stars <= 5.001 for stars in map(scale.read, tally))


@pytest.mark.parametrize(
    "text", ["user,item,rating", "user,item,rating / NULL,1,4", "user,item,event / a,1,impression"]
)
def test_a_log_that_yields_nothing_leaves_the_library(write, tmp_path, text):
    films = write("films.csv", FILMS)
    matinee.build(films, write("good.csv", "user,item,rating / a,1,4"), library=tmp_path / "library")
    with pytest.raises(MatineeError, match="yields no ratings"):
        matinee.build(films, write("bad.csv", text), library=tmp_path / "library")
    assert len(matinee.open(tmp_path / "library").user("a")) == 1


def test_the_command_takes_and_asks_for_answers(write, monkeypatch, capsys):
    words = ["build", str(write("films.csv", FILMS)), str(write("log.csv", "user,item,rating / a,1,16 / a,2,12"))]
    assert main(words) == 1
    assert main([*words, "--scale", "100"]) == 0
    for stream in ("stdin", "stderr"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    monkeypatch.setattr("sys.stdin.readline", iter(["7\n", "1\n"]).__next__)
    assert main(words) == 0
    assert "1. out of 20" in capsys.readouterr().err
    assert sorted(matinee.open().user("a").stars) == [3, 4]


def test_a_viewing_says_nothing_of_the_film(log):
    films = log("user,item,name,duration,language,summary / a,1,Ann,12,fr,So so / a,9,Ann,3,de,Fine").films
    assert {"runtime", "languages", "overview"}.isdisjoint([*films.texts, *films.numbers])
    assert "Ann" not in films.text("title")


@pytest.mark.parametrize(
    "people",
    [
        "id,name,email / 1,Ann Example,ann@example.test",
        "user_id,name,plan / 1,Ann Example,gold",
        "id,title,first_name,city / 1,Mrs,Ann,Leeds",
        "id,amount,remark / 1,9.99,Refund to Ann",
    ],
)
def test_a_table_is_films_only_on_evidence(write, people):
    write("export/films.csv", FILMS)
    dataset = read([write("export/table.csv", people).parent])
    assert set(dataset.films.texts) == {"id", "title", "genres"}
    assert (len(dataset.films), len(dataset.ratings)) == (3, 0)
    assert "table.csv: skipped, as it holds no films or ratings." in dataset.report


def test_a_named_table_of_names_needs_evidence_or_an_answer(write):
    path = write("stock.csv", "id,name,shelf / 1,Low Tide,A4")
    with pytest.raises(AmbiguousError, match="--column title=name"):
        read([path])
    assert read([path], {"title": "name"}).films.text("title") == ["Low Tide"]


def test_unknown_columns_are_kept_but_not_searched_or_served(write):
    rows = [
        "1,Low Tide,Drama,lawsuit pending,9.5,https://films.test/1",
        "2,Kite Season,War,lawsuit lost,3,javascript:x",
    ]
    library = matinee.build(write("films.csv", " / ".join(["id,title,genres,Internal Notes,Price,URL", *rows])))
    film = library.film("Low Tide")
    assert (film.text("price"), film.url, library.film("Kite Season").url) == ("9.5", "https://films.test/1", None)
    assert not list(library.search("lawsuit"))
    picks = library.similar(film)
    assert "lawsuit" not in repr([film.facts(), library.info(), [(pick.why, pick.film.facts()) for pick in picks]])
    assert library.similar(film, method="count", fields="internal_notes")[0].score == pytest.approx(0.5)


@pytest.mark.parametrize("ratings", ["user,item,rating / a,1,5 / b,3,4", "user,title,rating / a,Low Tide,5 / b,Soap,4"])
def test_the_ratings_of_a_skipped_series_go_with_it(write, ratings):
    dataset = read([write("films.csv", "id,title,type / 1,Low Tide,Movie / 3,Soap,TV Show"), write("r.csv", ratings)])
    assert (dataset.films.text("title"), opinions(dataset), len(dataset.ratings)) == (["Low Tide"], ["a 1 5"], 1)


def test_a_rated_title_that_could_be_two_films_is_neither(write):
    films = write("films.csv", "id,title,year / 1,Ebb,1996 / 2,Ebb,2004 / 3,Low Tide,1995")
    dataset = read([films, write("r.csv", "user,title,rating / a,Ebb,5 / a,Ebb (2004),2 / a,Low Tide,4")])
    assert (len(dataset.films), opinions(dataset)) == (3, ["a 2 2", "a 3 4"])
    assert any("several films" in line and "Ebb" in line for line in dataset.report)


def test_no_two_films_have_one_imdb_id(write):
    ours = write("ours.csv", "id,title,year,imdb / 1,Iron Corridor,2019,tt0000001 / 2,Low Tide,1995,tt0000002")
    theirs = write("theirs.csv", "tconst,title,year / tt0000001,Convoy Nine,2019 / tt0000002,Robot Wars,1960")
    films = read([ours, theirs]).films
    assert films.text("title") == ["Iron Corridor", "Low Tide", "Robot Wars"]
    assert (films[0].text("aka"), films.text("imdb")) == ("Convoy Nine", ["tt0000001", "", "tt0000002"])


@pytest.mark.parametrize("year", ["", "2001"])
def test_namesakes_join_in_linear_time(write, monkeypatch, year):
    compared = []
    monkeypatch.setattr(sameness, "spelling", lambda title: compared.append(title) or title)
    first = write("a.csv", "sku,title,year" + "".join(f" / a{n},Pilot,{year}" for n in range(1000)))
    second = write("b.csv", "title,year,director" + "".join(f" / Pilot,{year},Maker {n}" for n in range(1000)))
    assert len(read([first, second]).films) == (1000 if year else 2000)
    assert len(compared) < 50 * 1000


def test_bad_options_are_named():
    for option, value in {"scale": "lots", "zero": "none", "columns": "title", "events": "a=b", "nope": ""}.items():
        with pytest.raises(MatineeError, match=r"--|no option"):
            ReadOptions().answered(option, value)
    with pytest.raises(TypeError, match="whose"):
        replace(ReadOptions(), whose=7)
