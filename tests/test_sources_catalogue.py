import csv
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from matinee.data.errors import MatineeError
from matinee.data.genres import genre_key
from matinee.data.languages import language_code
from matinee.data.titles import WORD
from matinee.sources.catalogue import read
from matinee.sources.catalogues import ratings as sorting
from matinee.sources.tables import reader as tables

MOVIES = """movieId,title,genres
1,"Long Night, The (1995)",Crime|Drama
2,Tide (a.k.a. Ebb) (2001),(no genres listed)
3,Tide (2001),Comedy
"""
RATINGS = "userId,movieId,rating,timestamp\n10,1,4.5,1500000900\n10,2,3,1500000000\n9,3,1,1400000000\n"
TMDB = "id,title,original_title,original_language,vote_average,release_date,overview\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding=encoding)
        return path

    return write


def rated(dataset, column="stars"):
    ratings, ids = dataset.ratings, dataset.films.text("id")
    rows = zip(ratings.owners(), ratings.films, getattr(ratings, column).tolist(), strict=True)
    return [(ratings.people[person], ids[film], value) for person, film, value in rows]


def test_a_movielens_folder(write):
    write("ml/movies.csv", MOVIES)
    write("ml/links.csv", "movieId,imdbId,tmdbId\n1,0000011,3\n2,0000012,\n")
    write("ml/tags.csv", "userId,movieId,tag,timestamp\n9,1,dark,1\n9,1,slow,1\n10,1,Slow,1\n")
    dataset = read([write("ml/ratings.csv", RATINGS + "9,77,2,1400000001\n").parent])
    films = dataset.films
    assert films.text("title") == ["The Long Night", "Tide", "Tide", "77"]
    assert (films[0].id, films[0].year, films[0].text("imdb"), films[0].text("tags")) == (
        1,
        1995,
        "tt0000011",
        "Slow|dark",
    )
    assert (films[1].text("aka"), films[1].text("genres")) == ("Ebb", "")
    assert rated(dataset) == [("9", "3", 1), ("9", "77", 2), ("10", "2", 3), ("10", "1", 4.5)]


def test_the_older_movielens_layouts(write):
    write("a/u.item", "1|Café (1995)|01-Jan-1995||http://x|0|1" + "|0" * 16 + "|1\n", "latin-1")
    old = read([write("a/u.data", "7\t1\t4\t881250949\n").parent])
    write("b/movies.dat", '1::Café (1995)::Action|Western\n2::"Up" (1976)::Drama\n', "latin-1")
    write("b/users.dat", "7::F::1::10::48067\n")
    newer = read([write("b/ratings.dat", "7::1::4::881250949\n").parent])
    for dataset in (old, newer):
        assert (str(dataset.films[0]), dataset.films[0].text("genres")) == ("Café (1995)", "Action|Western")
        assert rated(dataset) == [("7", "1", 4)]


def test_equal_ids_of_two_namespaces_do_not_join(write):
    tmdb = write(
        "tmdb.csv", TMDB + "1,Elsewhere,Ailleurs,fr,7,2010-01-01,Far\n3,The Long Night,,en,8,1996-01-01,Dark\n"
    )
    films = read([write("movies.csv", MOVIES), tmdb]).films
    assert films.text("id") == ["1", "2", "3", "tmdb-1"]
    assert films.text("overview") == ["Dark", "", "", "Far"]
    assert (films[0].year, films[0].number("stars"), films[3].text("aka")) == (1995, 4, "Ailleurs")
    with pytest.raises(MatineeError, match=r"links\.csv"):
        read([tmdb, write("ratings.csv", RATINGS)])


def test_a_link_joins_unless_the_titles_disagree(write):
    links = write("links.csv", "movieId,tmdbId\n1,50\n3,51\n")
    tmdb = write("tmdb.csv", TMDB + "50,Robot Wars,,en,7,1995-01-01,Wrong\n51,Tide: The Movie,,en,8,2003-01-01,Right\n")
    dataset = read([write("movies.csv", MOVIES), links, tmdb])
    assert dataset.films.text("overview") == ["", "", "Right", "Wrong"]
    assert any("refused 1" in line and "Robot Wars" in line for line in dataset.report)


def test_the_movies_dataset_holds_two_namespaces(write):
    head = "id,title,original_title,original_language,vote_average,belongs_to_collection,budget,genres\n"
    row = """2,Tide,Tide,en,6,"{'id': 1, 'name': ""Tide's Saga""}",9,"[{'id': 1, 'name': 'Drama'}]"\n"""
    write("k/movies_metadata.csv", head + row + row + "1997-08-20,,\n1,Ebb,Ebb,en,0,,0,[]\n")
    crew = [{"job": "Editor", "name": "Ed"}, {"job": "Director", "name": "Di O'Neil"}]
    write("k/credits.csv", pd.DataFrame({"cast": "[]", "crew": [repr(crew), "[]"], "id": [2, 1]}).to_csv(index=False))
    write("k/links.csv", "movieId,imdbId,tmdbId\n1,11,2\n5,12,1\n")
    write("k/ratings_small.csv", "userId,movieId,rating\n1,5,1\n")
    dataset = read([write("k/ratings.csv", "userId,movieId,rating\n1,1,5\n").parent])
    tide = dataset.films[0]
    assert (tide.id, tide.text("series"), tide.text("director")) == (1, "Tide's Saga", "Di O'Neil")
    assert rated(dataset) == [("1", "1", 5)] and len(dataset.films) == 2 and tide.text("budget") == "9"
    assert any("1 without a title (row 4)" in line for line in dataset.report)


def test_a_catalogue_of_ones_own(write):
    text = (
        "SKU;Label;Type;Genre;Actors;Language;Length;My Mood;Price;Score\n"
        '007;Null;Movie;"[""Drama"", ""War""]";Ann Lee, Bo Ray, Jr.;French, Deutsch;1h 35m;rainy day;9,99;7,5\n'
        "x;Soap;TV Show;Drama;;;;;;\n"
    )
    dataset = read([write("shop.csv", text)], {"title": "Label"})
    (film,) = map(dataset.films.__getitem__, range(len(dataset.films)))
    assert (film.id, film.title, film.number("runtime"), film.number("stars")) == ("007", "Null", 95, 3.75)
    expected = {"genres": "Drama|War", "cast": "Ann Lee|Bo Ray, Jr.", "languages": "fr|de", "my_mood": "rainy day"}
    assert {field: film.text(field) for field in expected} == expected
    assert film.text("price") == "9,99" and any("1 of television" in line for line in dataset.report)
    for columns, message in (({"title": "Nope"}, "no column 'Nope'"), ({"nope": "Label"}, "no field 'nope'")):
        with pytest.raises(MatineeError, match=message):
            read([write("shop.csv", text)], columns)


def test_films_without_ids_get_readable_ones(write):
    text = "title,year,director\nAmélie,2001,A\n1917,,B\nDune,,C\nDune,,D\nDune,,D\n"
    assert read([write("films.csv", text)]).films.text("id") == ["amelie-2001", "film-1917", "dune", "dune-2"]


def test_ratings_by_title(write):
    ratings = write("r.csv", "id,user,title,rating\n1,ann,Batman,8\n2,bob,batman,6\n3,bob,The Batman,10\n")
    assert rated(read([ratings])) == [("ann", "batman", 4), ("bob", "batman", 3), ("bob", "the-batman", 5)]
    films = write("films.csv", "id,title\nb1,The Batman\nb2,Batman\n")
    assert rated(read([films, ratings])) == [("ann", "b2", 4), ("bob", "b1", 5), ("bob", "b2", 3)]


@pytest.mark.parametrize("ratings", ["user,movie,rating\nann,m2,4\n", "user,item,rating\nann,Up (2009),4\n"])
def test_the_catalogue_shows_whether_ratings_name_ids_or_titles(write, ratings):
    dataset = read([write("films.csv", "id,title\nm1,Heat\nm2,Up\n"), write("r.csv", ratings)])
    assert rated(dataset) == [("ann", "m2", 4)] and len(dataset.films) == 2


def test_people_of_two_data_sets_stay_apart(write):
    other = write("critics.csv", "user,title,rating\n9,Elsewhere,4\n")
    assert read([write("m.csv", MOVIES), write("r.csv", RATINGS), other]).ratings.people.tolist() == ["9", "10", "2:9"]


@pytest.mark.parametrize(
    ("given", "stars"),
    [
        ("1 5", [1, 5]),
        ("3 10", [1.5, 5]),
        ("20 90", [1, 4.5]),
        ("0 1", [1, 5]),
        ("-1 1", [1, 5]),
        ("3,5 4/5", [3.5, 4]),
    ],
)
def test_ratings_come_out_of_five(write, given, stars):
    text = "user;item;rating\n" + "".join(f"a;{film};{mark}\n" for film, mark in enumerate(given.split()))
    assert read([write("r.csv", text)]).ratings.stars.tolist() == stars


def test_bad_ratings_are_located_and_do_not_change_the_scale(write):
    text = "user,item,rating\n" + "".join(f"a,{n},4\n" for n in range(6)) + "a,6,1,2,3\na,7,45\na,8,good\nTotal,,69\n"
    dataset = read([write("r.csv", text)])
    assert dataset.ratings.stars.tolist() == [4] * 6 and len(dataset.films) == 6
    for note in ("1 broken (row 8)", "2 with no valid rating (rows 9, 10)", "1 without a person or a film (row 11)"):
        assert any(note in line for line in dataset.report)


def test_views_without_stars_add_up(write):
    dataset = read([write("views.csv", "customer_id,product_id\nann,x\nann,y\nann,x\n")])
    assert rated(dataset, "plays") == [("ann", "x", 2), ("ann", "y", 1)]
    assert np.isnan(dataset.ratings.stars).all()


@pytest.mark.parametrize("streamed", [False, True])
def test_shuffled_ratings_agree_with_pandas(write, monkeypatch, streamed):
    monkeypatch.setattr(sorting, "BLOCK", 8)
    monkeypatch.setattr(tables, "STREAMED", 0 if streamed else 2**26)
    random = np.random.default_rng(0)
    columns = {"user": 50, "item": 30, "rating": 6}
    frame = pd.DataFrame({name: random.integers(1, top, 2000) for name, top in columns.items()})
    frame["timestamp"] = 2_100_000_000 + 50_000 * random.permutation(2000)
    expected = frame.sort_values(["user", "timestamp"]).drop_duplicates(["user", "item"], keep="last")
    for source in (frame, write("r.csv", frame.to_csv(index=False))):
        dataset = read([source])
        assert rated(dataset) == [(str(user), str(item), stars) for user, item, stars, _ in expected.to_numpy()]
        assert dataset.ratings.times.tolist() == expected["timestamp"].tolist()


def test_reviews_are_not_ratings(write):
    reviews = write("reviews.csv", "movieId,rating,review\n1,3,Dull\n1,9,Fine\n")
    dataset = read([write("movies.csv", MOVIES), reviews])
    assert len(dataset.ratings) == 0 and "stars" not in dataset.films


def test_imdb_merges_through_links(write):
    def tsv(name, *rows):
        return write(f"imdb/{name}.tsv", "".join(row.replace(";", "\t") + "\n" for row in rows))

    tsv(
        "title.basics",
        "tconst;titleType;primaryTitle;originalTitle;isAdult;startYear;endYear;runtimeMinutes;genres",
        "tt0000011;movie;The Long Night;La nuit;0;1995;\\N;99;Crime",
        'tt0000020;movie;"New;"New;0;2026;\\N;\\N;Drama,War',
        "tt0000021;movie;Unseen;Unseen;0;2026;\\N;\\N;\\N",
        "tt0000022;tvSeries;Soap;Soap;0;2026;\\N;\\N;\\N",
    )
    tsv(
        "title.ratings", "tconst;averageRating;numVotes", *(f"tt00000{n}" for n in ("11;4;5", "20;5;5000", "22;9;5000"))
    )
    tsv("title.crew", "tconst;directors;writers", "tt0000011;nm1;\\N")
    tsv("title.principals", "tconst;ordering;nconst;category", "tt0000011;10;nm1;actor", "tt0000011;2;nm2;actress")
    folder = tsv("name.basics", "nconst;primaryName", "nm1;Al One", "nm2;Bea Two").parent
    films = read([write("movies.csv", MOVIES), write("links.csv", "movieId,imdbId\n1,11\n"), folder]).films
    assert films.text("id") == ["1", "2", "3", "tt0000020"]
    assert [films[0].text(field) for field in ("director", "cast", "aka")] == ["Al One", "Bea Two|Al One", "La nuit"]
    assert (films[3].title, films[3].text("genres"), films[3].number("stars")) == ('"New', "Drama|War", 2.5)


def test_languages():
    assert [language_code(name) for name in ("French", " FR", "pt-BR", "日本語", "Klingon")] == [
        "fr",
        "fr",
        "pt",
        "ja",
        None,
    ]


def test_reading_imports_no_heavy_library(write):
    script = "import sys; from matinee.sources.catalogue import read; read(sys.argv[1:]); print(*sys.modules)"
    paths = [write("movies.csv", MOVIES), write("ratings.csv", RATINGS + "ann,1,4,2020-01-01\n")]
    modules = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True)
    assert {"pandas", "pyarrow", "scipy"}.isdisjoint(modules.stdout.split())


@pytest.mark.slow
def test_the_tutorial_file_keeps_its_words_and_regains_its_names(shared):
    films = read([shared / "tmdb/movie_dataset.csv"]).films
    with (shared / "tmdb/movie_dataset.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for field in ("genres", "keywords", "cast", "director"):
        written = [json.loads('"' + row[field].replace('"', '\\"') + '"') for row in rows]
        assert list(map(WORD.findall, films.text(field))) == list(map(WORD.findall, written))
    full = read([shared / "tmdb/tmdb-5000.zip"]).films
    assert full.text("id") == films.text("id")
    casts = zip(films.text("cast"), full.text("cast"), strict=True)
    assert np.mean([name in known.split("|") for ours, known in casts for name in ours.split("|")]) > 0.95


def test_every_public_catalogue_builds_with_no_options(shared):
    sizes = {path.stem: len(read([path]).films) for path in (shared / "catalogues").iterdir()}
    assert all(sizes.values())
    assert (sizes["critics"], sizes["imdb_top_1000"], sizes["netflix_titles"]) == (8, 1000, 6131)


@pytest.mark.parametrize(("others", "twins"), [(40, 1), (5, 2)])
def test_a_wrong_year_makes_no_twin_in_two_lists_of_the_same_films(write, others, twins):
    shared = "".join(f"Film {number},2000\n" for number in range(others))
    first, second = (write(f"{year}.csv", f"title,year\n{shared}Tide,{year}\n") for year in (1990, 1986))
    assert read([first, second]).films.text("title").count("Tide") == twins


def test_netflix_names_its_genres_with_the_word_movies():
    assert list(map(genre_key, ["Horror Movies", "Children & Family Movies"])) == ["horror", genre_key("Children's")]


def test_ratings_may_be_drawn_as_stars(write):
    dataset = read([write("seen.csv", "user,movieId,rating\nann,1,★★★★½\nann,2,★★\nann,3,3 Stars\n")])
    assert rated(dataset) == [("ann", "1", 4.5), ("ann", "2", 2), ("ann", "3", 3)]


def test_a_tmdb_id_of_nought_links_nothing(write):
    ours, theirs = write("a.csv", "id,title,tmdb\n1,Tide,0\n"), write("b.csv", "title,tmdb\nHigh Tide,0\n")
    assert read([ours, theirs]).films.text("title") == ["Tide", "High Tide"]


def test_of_two_columns_of_ids_the_first_named_counts(write):
    path = write("shop.csv", "sku,product,title\nA1,Disc,Tide\n")
    assert read([path], {"id": "sku,product"}).films.text("id") == ["A1"]
