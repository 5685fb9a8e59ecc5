"""What people expect of the default method, on the starter."""

import numpy as np
import pytest

from matinee import MatineeError, NotFoundError, Taste
from matinee.data.films import Films
from matinee.data.options import SimilarOptions
from matinee.models.live_films import extended
from matinee.pipeline import lists
from matinee.pipeline.filters import ItemFilter

COMEDIES = ["Groundhog Day", "Notting Hill", "Clueless", "The Princess Bride", "When Harry Met Sally"]


def titles(picks):
    return [pick.film.title for pick in picks]


def share(picks, genre):
    return np.mean([genre in pick.film.values("genres") for pick in picks])


def keen_person(library, **changes):
    own = library.user(30)
    return Taste.of("keen", **{"films": own.films[:150], "stars": own.stars[:150], "times": own.times[:150]} | changes)


def test_a_dislike_pushes_its_like_away(starter):
    liked = ["Alien", "The Terminator"]
    plain, pushed = starter.recommend(like=liked, n=20), starter.recommend(like=liked, dislike="Star Wars", n=20)
    assert [pick.film.text("series") for pick in plain].count("Star Wars") >= 2
    assert "Star Wars" not in [pick.film.text("series") for pick in pushed]


def test_a_low_rating_does_not_bring_more_of_the_same(starter):
    rows = [starter.film(title).row for title in [*COMEDIES[:2], "The Shining"]]
    hated, loved = (starter.recommend(taste=Taste.of("", rows, [5, 5, stars]), n=30) for stars in (1, 5))
    assert share(hated, "Horror") + share(hated, "Thriller") < share(loved, "Horror") + share(loved, "Thriller")


def test_one_odd_film_does_not_take_over(starter):
    before = starter.recommend(taste=keen_person(starter))
    after = starter.recommend(taste=keen_person(starter), like="Saw")
    assert len(set(titles(before)) & set(titles(after))) >= 6
    assert share(after, "Horror") <= 0.1


@pytest.mark.parametrize("recent", [False, True])
def test_no_dates_and_one_date_are_no_order(starter, recent):
    own = keen_person(starter)
    backwards = keen_person(starter, films=own.films[::-1], stars=own.stars[::-1], times=1_600_000_000)
    undated, tied = (starter.recommend(taste=t, recent=recent) for t in (keen_person(starter, times=0), backwards))
    assert titles(undated) == titles(tied)


def test_recent_follows_the_latest_films(starter):
    cartoons = ["Aladdin", "Toy Story", "The Lion King", "Shrek", "Finding Nemo"]
    rows = [starter.film(title).row for title in ["Heat", "Casino", "Goodfellas", "Seven", "Fargo", *cartoons]]
    days = 1_400_000_000 + 86_400 * np.arange(10)
    first, last = (starter.recommend(taste=Taste.of("", rows, 5, when), recent=True) for when in (days[::-1], days))
    assert share(last, "Animation") > share(first, "Animation")
    assert max(*first.rows, *last.rows) < 2000  # no little-known spin-offs
    assert share(first, "Crime") > share(first, "Animation")


def test_unrated_films_work_as_input_and_stand_beside_rated_ones(starter):
    assert share(starter.recommend(like=["Hereditary", "Get Out"]), "Horror") >= 0.6
    years = [pick.film.year for pick in starter.recommend(like=["Dune (2021)", "Inception", "The Matrix"], n=20)]
    assert min(years) < 2010
    assert max(years) > 2016


def test_reasons_name_the_film_that_counted(starter):
    picks = {pick.film.title: pick for pick in starter.recommend(like=["Toy Story", "Rear Window"], n=50)}
    assert picks["Toy Story 2"].why.startswith("because you liked Toy Story")
    assert picks["Vertigo"].why == "because you liked Rear Window; directed by Alfred Hitchcock"
    assert 3.5 < picks["Vertigo"].predicted <= 5


def test_sequels_come_first_but_do_not_fill_the_list(starter):
    potters = ["Harry Potter" in title for title in titles(starter.similar("Harry Potter and the Goblet of Fire"))]
    assert potters[0]
    assert sum(potters) == 3
    assert "The Heat" not in titles(starter.similar("Heat"))


def test_stored_lists_and_lists_for_all_are_those_worked_out_one_by_one(starter):
    stored, last = len(starter.arrays["similar_lists.films"]), starter.films[len(starter.films) - 1]
    assert 100 < stored < 400
    for row, listed in zip(range(400), starter.similar_to_all(), strict=False):
        afresh = starter.similar(starter.films[row], exclude=[last])  # any filter passes the stored lists by
        assert titles(listed) == titles(afresh) == titles(starter.similar(starter.films[row]))
        np.testing.assert_allclose(listed.scores, afresh.scores, rtol=1e-5)


def test_a_film_added_later_joins_the_list_of_a_well_known_one(starter):
    fresh = Films.of({field: [starter.film("Fargo").text(field)] for field in starter.films.texts} | {"id": ["x"]})
    fitted = extended(starter.fitted, fresh, np.array([new := len(starter.films)]))
    asked = SimilarOptions()
    assert new in lists.similar(fitted, starter.film("Fargo").row, asked, ItemFilter(fitted).select(asked)).rows


def test_a_childrens_film_leads_to_no_horror_for_adults(starter):
    for title in ("Casper", "Coraline", "The Witches", "Monster House"):
        kinds = [pick.film.values("genres") for pick in starter.similar(title)]
        assert not [genres for genres in kinds if "Horror" in genres and "Children" not in genres]


def test_variety_and_obscurity_move_the_list(starter):
    def listed(**options):
        return starter.recommend(like=["Star Wars", "The Fellowship of the Ring"], **options)

    def repetition(picks):
        return np.mean([starter.compare(a.film, b.film).score for a in picks for b in picks[: a.rank - 1]])

    assert repetition(listed(variety=1)) < 0.8 * repetition(listed())
    watched = starter.arrays["popularity.watched"]
    fame = [watched[listed(obscurity=level, max_year=2015).rows].mean() for level in (0, 0.5, 1)]
    assert fame[0] > 2 * fame[1] > 4 * fame[2]


def test_filters_hold_and_fill_or_say_what_is_lacking(starter):
    picks = starter.recommend(like=COMEDIES, language="French", max_runtime=125, not_genre="horror", n=8)
    assert [pick.film.values("languages") for pick in picks] == [["fr"]] * 8
    assert all(pick.film.number("runtime") <= 125 for pick in picks)
    assert all("Tom Hanks" in pick.film.values("cast") for pick in starter.similar("Heat", person="tom hanks"))
    with pytest.raises(NotFoundError) as unknown:
        starter.similar("Heat", genre="Thriler")
    assert unknown.value.suggestions[0] == "Thriller"
    with pytest.raises(MatineeError, match="variety must be from 0 to 1"):
        starter.similar("Heat", variety=2)


def test_a_group_gets_nothing_seen_and_nothing_hated(starter):
    def person(name, stars):
        return Taste.of(name, [starter.film(title).row for title in stars], list(stars.values()))

    grim = dict.fromkeys(["The Shining", "Alien", "Psycho", "Scream", "The Exorcist"], 5)
    gentle = dict.fromkeys(COMEDIES, 5) | {"Saw": 0.5, "The Ring": 1}
    picks = starter.recommend(taste=[person("a", grim), person("b", gentle)])
    assert not set(titles(picks)) & {*grim, *gentle}
    assert share(picks, "Horror") <= 0.1 < share(starter.recommend(taste=person("a", grim)), "Horror")
    assert all(pick.predictions.keys() == {"a", "b"} and min(pick.predictions.values()) >= 3 for pick in picks)


@pytest.mark.slow
def test_one_core_builds_the_same_library(starter, monkeypatch):
    import matinee

    monkeypatch.setattr("matinee.kernels.threads.cores", lambda: 1)
    again = matinee.build("starter").arrays
    for name, array in starter.arrays.items():
        np.testing.assert_array_equal(array, again[name], name)
