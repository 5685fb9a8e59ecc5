from contextlib import suppress

import numpy as np
import pytest

import matinee
from matinee.data.entries import Entry
from matinee.data.options import RecommendOptions
from matinee.data.ratings import Taste
from matinee.pipeline.methods import SIMILAR
from matinee.web import shelves


def taste_of(library, stars, **lists):
    rows = {name: [library.film(title).row for title in titles] for name, titles in lists.items()}
    return Taste.of("me", [library.film(title).row for title in stars], list(stars.values()), range(len(stars)), **rows)


@pytest.fixture
def taste(starter):
    stars = {"Alien": 5, "Aliens": 5, "Clueless": 4, "Titanic": 1, "Heat": 4.5}
    return taste_of(starter, stars, watchlist=["Blade Runner", "Casablanca", "Heat"], unwanted=["Fargo"])


def test_favourites_are_known_and_varied(starter):
    films = shelves.favourites(starter)
    assert len({film.id for film in films}) == len(films) == shelves.FAVOURITES
    first = films[:24]
    assert len({film.year // 10 for film in first}) >= 6
    assert len({genre for film in first for genre in film.values("genres")}) >= 12
    assert sum(film.title.startswith("Star Wars") for film in first) <= 1
    assert np.median([film.row for film in first]) < 100


def test_no_film_is_repeated_seen_or_unwanted(starter, taste):
    rows = shelves.for_you(starter, taste, RecommendOptions(n=12))
    assert [row.kind for row in rows] == ["top", "watchlist", "because", "because", "because", "gems"]
    assert [len(row.picks) for row in rows] == [12, 2, 12, 12, 12, 12]
    offered = [pick.film.row for row in rows for pick in row.picks]
    assert len(set(offered)) == len(offered)
    assert not set(offered) & {*taste.films, *taste.unwanted}
    assert {pick.film.title for pick in rows[1].picks} == {"Blade Runner", "Casablanca"}
    assert rows[-1].picks.rows.min() > np.median(rows[0].picks.rows)


def test_rows_start_from_the_latest_like_and_from_unlike_films(starter, taste):
    seeds = [row.because.title for row in shelves.for_you(starter, taste, RecommendOptions()) if row.because]
    assert seeds[0] == "Heat"
    assert "Clueless" in seeds
    assert "Titanic" not in seeds


def test_every_row_obeys_the_filters(starter, taste):
    rows = shelves.for_you(starter, taste, RecommendOptions(genre="Comedy", max_year=1990))
    assert {row.kind for row in rows} == {"top", "because", "gems"}
    assert all("Comedy" in p.film.values("genres") and p.film.year <= 1990 for row in rows for p in row.picks)
    assert shelves.for_you(starter, taste, RecommendOptions(max_year=1800)) == []


def test_taste_in_figures(starter):
    figures = shelves.taste_figures(starter, taste_of(starter, {"Alien": 5, "Gladiator (2000)": 3.5, "Heat": np.nan}))
    assert (figures["watched"], figures["mean"], figures["histogram"]) == (3, 4.25, {"3.5": 1, "5": 1})
    assert figures["directors"]["Ridley Scott"] == 2
    assert figures["decades"] == {"1970s": 1, "1990s": 1, "2000s": 1}


def test_films_outside_the_library_count(starter):
    starter.profiles.add("me", [Entry("Heat", 1995, stars=5), Entry("No Such Picture", 1921, stars=2)])
    figures = shelves.taste_figures(starter, starter.taste("me"), starter.profiles.films("me", starter.finder))
    assert (figures["watched"], figures["outside"], figures["mean"]) == (2, 1, 3.5)
    assert figures["decades"] == {"1920s": 1, "1990s": 1}


def test_the_methods_on_offer_are_those_that_work(starter, tmp_path):
    (tmp_path / "films.csv").write_text("id,title\n1,First Light\n2,Second Light\n")
    for library in (starter, matinee.build(tmp_path / "films.csv")):
        working = []
        for method in SIMILAR:
            with suppress(matinee.MatineeError):
                library.similar(library.films[0], method=method)
                working.append(method)
        assert shelves.choices(library.fitted)["methods"] == working


def test_the_guides_estimates_are_not_shown_as_facts_or_ratings(starter):
    assert not {"reach", "liking"} & starter.info()["coverage"].keys()
    newest = starter.films[np.nanargmax(starter.films.number("year") * (starter.films.number("liking") > 0))]
    details = shelves.details(starter, newest)
    assert details["votes"] == 0
    assert np.isnan(details["stars"])


def test_someone_with_no_films(starter):
    nobody = Taste.of("me", [])
    assert [row.kind for row in shelves.for_you(starter, nobody, RecommendOptions())] == ["top", "gems"]
    assert shelves.taste_figures(starter, nobody)["mean"] is None
