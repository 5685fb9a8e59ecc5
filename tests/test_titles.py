import runpy
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shelf_of_films import TITLES, film, finder_of, named

from matinee.data import matching
from matinee.data.entries import Entry
from matinee.data.errors import NotFoundError
from matinee.data.titles import as_before, key, parse, spreadsheet_safe

finder = finder_of()


@pytest.mark.parametrize(
    ("raw", "parsed"),
    [
        ("Usual Suspects, The (1995) ", ("The Usual Suspects", 1995, [])),
        ("Seven (a.k.a. Se7en) (1995)", ("Seven", 1995, ["Se7en"])),
        ("Adventure, The (Avventura, L') (1960)", ("The Adventure", 1960, ["L'Avventura"])),
        ("Crow, The: Wicked Prayer (2005)", ("The Crow: Wicked Prayer", 2005, [])),
        ("(500) Days of Summer (2009)", ("(500) Days of Summer", 2009, [])),
        ("Die, Mommie, Die (2003)", ("Die, Mommie, Die", 2003, [])),
        ("Some Girl(s)", ("Some Girl(s)", None, [])),
        ("1917", ("1917", None, [])),
        ("Untitled Spider-Man Reboot (2017)", ("Spider-Man: Homecoming", 2017, ["Untitled Spider-Man Reboot"])),
    ],
)
def test_parse(raw, parsed):
    assert parse(raw) == parsed


def test_key():
    assert key("The Amazing Spider-Man 2") == key("amazing spiderman II") != key("The Amazing Spider-Man")
    assert key("Léon & Bjørn’s Café") == key("LEON AND BJORNS CAFE")
    assert key("七人の侍") != key("羅生門")


@pytest.mark.parametrize(
    ("text", "meant", "exact"),
    [
        ("THE MATRIX", "The Matrix (1999)", True),
        ("Matrix, The (1999)", "The Matrix (1999)", True),
        ("batman", "Batman (1989)", True),
        ("the batman", "The Batman (2022)", True),
        ("heat 1986", "Heat (1986)", True),
        ("Heat (1996)", "Heat (1995)", False),
        ("blade runner 2049", "Blade Runner 2049 (2017)", True),
        ("blade runner 1982", "Blade Runner (1982)", True),
        ("1917", "1917 (2019)", True),
        ("se7en", "Seven (1995)", True),
        ("le fabuleux destin d'amelie poulain", "Amelie (2001)", True),
        ("id:9", "Heat (1995)", True),
        (9, "Heat (1995)", True),
        ("star wars", "Star Wars: Episode IV - A New Hope (1977)", False),
        ("empire strikes back", "Star Wars: Episode V - The Empire Strikes Back (1980)", False),
        ("endgame", "Avengers: Endgame (2019)", False),
        ("godfather 2", "The Godfather: Part II (1974)", False),
        ("shawshank", "The Shawshank Redemption (1994)", False),
        ("teh matirx", "The Matrix (1999)", False),
        ("forest gump", "Forrest Gump (1994)", False),
        ("alein", "Alien (1979)", False),
    ],
)
def test_find(text, meant, exact):
    assert (str(film(finder, text)), finder.find(text).exact) == (meant, exact)


def test_a_shared_title_names_the_others():
    found = finder.find("heat")
    assert named(finder, [found.row, *found.others]) == ["Heat (1995)", "Heat (1986)"]


@pytest.mark.parametrize("text", ["Toy Story 3", "Dune (2021)", "June", "Heal", "Batman Begins", "Runner", "9"])
def test_never_another_film(text):
    with pytest.raises(NotFoundError) as refusal:
        finder.find(text)
    assert refusal.value.suggestions


@pytest.mark.parametrize("text", ["", "id:999", "tt0113277", "?!"])
def test_nothing_to_find(text):
    with pytest.raises(NotFoundError):
        finder.find(text)


def test_suggest():
    assert named(finder, finder.suggest("bat", 3)) == ["The Batman (2022)", "Batman (1989)", "Batman Returns (1992)"]
    assert named(finder, finder.suggest("redem", 1)) == ["The Shawshank Redemption (1994)"]
    assert named(finder, finder.suggest("shwashan", 1)) == ["The Shawshank Redemption (1994)"]
    assert named(finder, finder.suggest("heat (1986)", 1)) == ["Heat (1986)"]
    assert finder.suggest(" ", 5) == []


def test_match_by_title():
    wanted = {
        Entry("Heat", 1986): "Heat (1986)",
        Entry("Heat", 1996): "Heat (1995)",
        Entry("Heat"): "Heat (1995)",
        Entry("Heat", 2013): None,
        Entry("Heat", 1995, television=True): None,
        Entry("Sieben", 1995, original="Se7en"): "Seven (1995)",
        Entry("Star Wars", 1977): "Star Wars: Episode IV - A New Hope (1977)",
        Entry("Star Wars"): None,
        Entry("star wars", typed=True): "Star Wars: Episode IV - A New Hope (1977)",
        Entry("Hustlers", typed=True): None,
        Entry("Avengers: Endgame", television=True): "Avengers: Endgame (2019)",
        Entry("Toy Story 3", 1999): None,
        Entry(id="9"): "Heat (1995)",
        Entry("Alien", 1979, id="9"): "Alien (1979)",
    }
    assert named(finder, finder.match(wanted)) == list(wanted.values())


def test_ids_win():
    linked = finder_of(TITLES[:3], imdb=["tt0000003", "tt0000002", ""], tmdb=["30", "20", ""])
    entries = [
        Entry("The Matrix", 1999, imdb="tt0000002"),
        Entry("The Matrix", 1999, imdb="tt0000009"),
        Entry(tmdb="30"),
        Entry(tmdb="30", television=True),
        Entry("Star Wars", 1977, imdb="tt0000009"),
    ]
    assert linked.match(entries) == [1, 0, 0, None, 2]
    assert [bool(match.doubt) for match in linked.judge(entries)][1:3] == [True, False]
    assert linked.find("https://www.imdb.com/title/tt0000002/").row == 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(max_size=30) | st.text("ab2 :,()-'=", max_size=12))
def test_any_text(text):
    assert as_before(spreadsheet_safe(text)) == text
    with suppress(NotFoundError):
        assert 0 <= finder.find(text).row < len(TITLES)
    assert len(finder.suggest(text, 3)) <= 3
    own = finder_of(["Heat (1995)", f"x{text} (2001)".replace("\0", "")])
    assert own.match([Entry.of(own.films[1])]) == [1]


def test_an_exact_title_needs_no_rapidfuzz():
    code = "import sys, shelf_of_films as s; s.finder_of().find('matrix'); sys.exit('rapidfuzz' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent).returncode == 0


def test_judged_titles(shared):
    benchmark = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/titles.py"))
    found, wrong = benchmark["shares"](benchmark["answers"](shared)[0])
    assert found >= 0.98
    assert wrong <= 0.005


def judged(finder, entry):
    [match] = finder.judge([entry])
    return *named(finder, [match.row]), match.doubt, named(finder, match.others)


def test_the_day_of_watching_counts_between_namesakes():
    remakes = finder_of(["Ebb (1984)", "Ebb (2021)"])
    in_2019, in_2024 = 1_560_000_000, 1_720_000_000
    assert judged(remakes, Entry("Ebb", time=in_2024)) == ("Ebb (2021)", matching.NAMESAKES_BY_DATE, ["Ebb (1984)"])
    assert judged(remakes, Entry("Ebb", time=in_2019)) == ("Ebb (1984)", "", [])
    assert judged(remakes, Entry("Ebb")) == ("Ebb (1984)", matching.NAMESAKES, ["Ebb (2021)"])
    assert judged(finder_of(["Ebb (2021)"]), Entry("Ebb", time=in_2019)) == (None, "", [])


def test_an_id_against_the_title_and_year():
    linked = finder_of(["Heat (1995)", "Alien (1979)"], imdb=["tt0000001", "tt0000002"], tmdb=["10", "20"])
    assert judged(linked, Entry("Heat", 1995, imdb="tt0000009")) == ("Heat (1995)", matching.STALE_ID, [])
    assert judged(linked, Entry("Heat", 1996, imdb="tt0000009"))[0] is None
    assert judged(linked, Entry("Heat", 1995, tmdb="20"))[0] == "Heat (1995)"
    assert judged(linked, Entry("Heat", 1995, imdb="tt0000002"))[1:] == (matching.ID_AGAINST_TITLE, ["Heat (1995)"])
    assert judged(linked, Entry("Obcy", 1979, tmdb="20")) == ("Alien (1979)", "", [])
    assert judged(linked, Entry(year=1979, id="1"))[0] is None


def test_a_famous_film_is_not_taken_for_its_spin_off():
    famous = finder_of(["Inception (2010)", "Saga: The Last Stand (2017)"])
    assert judged(famous, Entry("Inception: The Cobol Job", 2010))[0] is None
    assert judged(famous, Entry("Inception: The Cobol Job", typed=True))[0] is None
    assert judged(famous, Entry("Inception: Director's Cut", 2010)) == ("Inception (2010)", matching.LOOSE_TITLE, [])
    assert famous.match([Entry("Saga: Episode VIII: The Last Stand", television=True)]) == [1]
