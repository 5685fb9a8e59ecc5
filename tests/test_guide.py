"""The guide's files are whole, and it joins catalogues without guessing."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import matinee
from matinee import building, guide
from matinee.data import titles
from matinee.data.films import SUITS, Films
from matinee.guide.joining import rows_of

ENTRIES = guide.entries()
GENRES = "Action Adventure Animation Children Comedy Crime Documentary Drama Fantasy Film-Noir Horror Musical Mystery"
GENRES += " Romance Sci-Fi Thriller War Western"


def several(pattern):
    return f"(({pattern})(;({pattern}))*)?"


FORMS = {
    "title": r"\S(.*\S)?",
    "year": r"18[7-9]\d|19\d\d|20[0-2]\d",
    "genres": several(GENRES.replace(" ", "|")),
    "countries": several("[A-Z]{2}"),
    "languages": several("[a-z]{2,3}"),
    "runtime": r"([1-9]\d{0,2})?",
    "suits": "|".join(["", *SUITS]),
    "reach": r"10|\d(\.[05])?",
    "liking": r"([0-4](\.\d)?)?",
}


@pytest.mark.parametrize("field", FORMS)
def test_values_are_in_range(field):
    form = re.compile(FORMS[field])
    assert [entry.name for entry in ENTRIES if not form.fullmatch(getattr(entry, field))] == []


def test_full_entries_name_eight_to_ten_other_films_of_the_guide():
    names = {entry.name for entry in ENTRIES}
    lists = {entry.name: entry.kindred.split(";") for entry in ENTRIES if entry.kindred}
    assert len(lists) >= 8000
    assert [name for name, kindred in lists.items() if name in kindred or not names.issuperset(kindred)] == []
    assert [name for name, kindred in lists.items() if not 8 <= len(set(kindred)) == len(kindred) <= 10] == []


def test_no_film_is_there_twice():
    assert [name for name, count in Counter(entry.name for entry in ENTRIES).items() if count > 1] == []
    by_title = {(titles.key(entry.title), int(entry.year), entry.director): entry for entry in ENTRIES}
    twins = [
        (entry.name, other.name)
        for entry in ENTRIES
        for key in {titles.key(name) for name in (entry.title, *entry.aka.split(";")) if name}
        if (other := by_title.get((key, int(entry.year), entry.director), entry)) is not entry
    ]
    assert twins == []


def test_no_premise_is_shared_and_most_keywords_are():
    premises = [entry.overview for entry in ENTRIES if entry.overview]
    assert len(set(premises)) == len(premises)
    _comment, *lines = (guide.FOLDER / "vocabulary.txt").read_text("utf-8").splitlines()
    vocabulary = {word for line in lines for word in line.partition(": ")[2].split("; ")}
    keywords = [keyword for entry in ENTRIES for keyword in entry.keywords.split(";")]
    assert sum(keyword in vocabulary for keyword in keywords) > 0.8 * len(keywords)


@pytest.mark.parametrize(
    ("film", "entry"),
    [
        ({"title": "Sydney", "year": 1996}, "Hard Eight 1996"),
        ({"title": "Andrei Rublev", "year": 1969}, "Andrei Rublev 1966"),
        ({"title": "Solaris", "director": "Steven Soderbergh"}, "Solaris 2002"),
        ({"title": "Solaris"}, None),
        ({"title": "Stalker", "year": 1982}, None),
        ({"title": "Stalker", "year": 1979, "director": "Ann Other"}, None),
        ({"title": "Stalker", "year": 1979, "runtime": 12}, None),
    ],
)
def test_a_film_is_joined_only_on_evidence(film, entry):
    films = Films.of({"id": ["1"]} | {field: [value] for field, value in film.items()})
    namesakes = [each for each in ENTRIES if each.title.startswith(("Hard Eight", "Andrei", "Solaris", "Stalker"))]
    assert [namesakes[place].name for place in rows_of(namesakes, films)] == ([entry] if entry else [])


def test_as_a_source_it_fills_gaps_and_adds_no_films_or_ratings():
    names = {"Stalker": 1979, "Solaris": 1972, "Clueless": 1995, "Mean Girls": 2004, "Our Own Film": 2020}
    catalogue = pd.DataFrame({"title": names.keys(), "year": names.values(), "runtime": [160, None, None, None, 9]})
    library = matinee.build(catalogue, "guide")
    assert (library.info()["films"], library.info()["ratings"]) == (5, 0)
    assert library.film("Stalker").text("director") == "Andrei Tarkovsky"
    assert library.film("Stalker").number("runtime") == 160
    assert not library.film("Our Own Film").number("model_written")
    assert library.similar("Clueless")[0].film.title == "Mean Girls"
    assert not any("same people" in pick.why for pick in library.similar("Stalker"))


def test_the_starters_earlier_ids_survive(starter):
    earlier = Path(__file__).with_name("fixtures").joinpath("starter-ids-1.txt").read_text("utf-8").split()
    assert set(earlier) <= set(starter.films.text("id"))


def test_kindred_films_join_the_rated_past_to_the_unrated_present(starter):
    def like(title):
        return [pick.film.title for pick in starter.similar(title, n=20)]

    assert "Rosemary's Baby" in like("Hereditary")
    assert "Hereditary" in like("Rosemary's Baby")
    assert like("Stalker")[0] == "Solaris"
    assert starter.film("Parasite").year == 2019
    assert "related title" not in starter.compare("Your Name", "Call Me by Your Name").why


def test_a_directors_name_finds_their_films(starter):
    assert {"Stalker", "Solaris", "Mirror"} <= {pick.film.title for pick in starter.search("Tarkovsky")}


@pytest.mark.slow
def test_movielens_takes_it_without_twins(shared):
    films = building.read([shared / "ml-32m-titles"]).films
    joined = rows_of(ENTRIES, films)
    taken = set(joined.values())
    free = {(titles.key(films[row].title), films[row].year) for row in range(len(films)) if row not in taken}
    added = [entry for place, entry in enumerate(ENTRIES) if place not in joined]
    assert [entry.name for entry in added if (titles.key(entry.title), int(entry.year)) in free] == []
    assert len(joined) > 0.95 * sum(int(entry.year) <= 2022 for entry in ENTRIES)
