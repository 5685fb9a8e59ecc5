import json
import subprocess
import sys

import pandas as pd
import pytest

import matinee
from matinee.cli import main
from matinee.models.stems import stems_of

FILMS = pd.DataFrame(
    [
        (1, "Harbour", 1995, "Crime", "Ann Vale", "Zoë Ruiz|Sting", "Thieves robbed a bank by the docks.", 9000),
        (2, "Harbour", 2011, "Comedy", "Bo Lind", "Ann Marsh|Tom Vale", "A ferry captain hates water.", 800),
        (3, "The Verdict Room", 1957, "Drama", "Bo Lind", "Ann Vale", "Twelve jurors argue all night.", 7000),
        (4, "Deep Orbit", 1984, "Horror", "Cy Holt", "Zoë Ruiz", "A creature hunts a starship crew.", 6000),
        (5, "Deep Orbit: Return", 1991, "Horror", "Cy Holt", "Di Fox", "The creature hunts a colony.", 3000),
        (6, "Salt", 2003, "Drama", "Ed Gray", "Di Fox", "A lighthouse keeper befriends a walrus.", 2),
        (7, "It", 1990, "Horror", "Ed Gray", "Di Fox", "Children meet a creature, and a bee's sting.", 500),
    ],
    columns=["id", "title", "year", "genres", "director", "cast", "overview", "votes"],
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("searched")


@pytest.fixture
def library(folder):
    return matinee.open(folder) if any(folder.iterdir()) else matinee.build(FILMS, library=folder)


@pytest.mark.parametrize(
    ("text", "ids", "why"),
    [
        ("harbour", [1, 2], "this title"),
        ("Harbour (2011)", [2, 1], "this title"),
        ("It", [7], "this title"),
        ("id:6", [6], "this title"),
        ("the verdcit room", [3], "a title like this"),
        ("verdikt ro", [3], "a title like this"),
        ("deep obit return", [5], "a title like this"),
        ("lind", [3, 2], "directed by Bo Lind"),
        ("Holt Cy", [4, 5], "directed by Cy Holt"),
        ("zoe ruis", [1, 4], "with Zoë Ruiz"),
        ("deep or", [4, 5], "the title starts so; matches deep"),
        ("ann vale", [1, 3, 2], "directed by Ann Vale"),
        ("ZOE RUIZ", [1, 4], "with Zoë Ruiz"),
        ("zoe ruiz on a starship", [4, 1], "with Zoë Ruiz; matches starship"),
        ("sting", [1, 7], "with Sting"),
        ("robbing banks", [1], "matches bank, robbed"),
        ("a walrus at a lighthouse among creatures", [6], "matches lighthouse, walrus"),
        ("90s creature", [5, 7, 4], "matches creature; from the 1990s"),
    ],
)
def test_titles_people_and_descriptions(library, text, ids, why):
    picks = library.search(text)
    assert [pick.film.id for pick in picks][: len(ids)] == ids
    assert picks[0].why == why
    assert all(0 < pick.score < 1 for pick in picks)


def test_a_director_comes_before_lesser_namesakes_but_a_common_word_is_no_surname():
    films = [(f"Film {n}", "Aki Kurosawa", "", "A winter tale.", 100 * n) for n in range(1, 8)]
    films += [("Kurosawa", "Al Winter", "", "A portrait.", 5), ("Cameo", "Bo Lind", "Aki Kurosawa", "A hit.", 5000)]
    library = matinee.build(pd.DataFrame(films, columns=["title", "director", "cast", "overview", "votes"]))
    expected = ["Film 7", "Film 6", "Film 5", "Film 4", "Film 3", "Kurosawa", "Film 2", "Film 1", "Cameo"]
    assert [pick.film.title for pick in library.search("kurosawa")] == expected
    for text in ("kurosowa", "Kurosawa Aki"):
        assert [pick.film.title for pick in library.search(text, n=5)] == expected[:5]
    assert library.search("winter")[0].why == "matches winter"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("The Walrus Keeper", "No film called 'The Walrus Keeper' is in this library."),
        ("Harbour (2024)", "No film in this library has exactly the title"),
        ("Harbour", ""),
        ("cy holt", ""),
        ("a keeper of a lighthouse makes friends with a walrus", ""),
    ],
)
def test_an_absent_film_is_said_to_be_absent(library, text, note):
    notes = " ".join(library.search(text).notes)
    assert notes.startswith(note)
    assert bool(notes) == bool(note)


def test_filters_hold_even_for_an_exact_title(library):
    assert [pick.film.id for pick in library.search("harbour", genre="Comedy")] == [2]
    assert [pick.film.id for pick in library.search("creature", min_year=1990, exclude=[7])] == [5]
    assert not library.search("creature", among=[])


@pytest.mark.parametrize("text", ["xyzzy", "!!!", "of the", "\ud800", "id:99", "q" * 10**5], ids=range(6))
def test_what_matches_nothing_finds_nothing(library, text):
    assert not library.search(text)


def test_an_empty_text_is_refused(library):
    with pytest.raises(matinee.MatineeError, match="what to look for"):
        library.search("  ")


def test_word_forms_share_a_stem():
    for forms in ("rob robs robbed robbing", "spy spies", "jury juries", "love loves loved loving", "café cafe"):
        assert len(set(stems_of(forms.split()))) == 1, forms


def test_a_profile_reorders_but_does_not_replace_the_text(starter, starter_folder, capsys):
    for film in ("Toy Story", "Aladdin (1992)", "The Lion King (1994)", "Shrek", "Finding Nemo"):
        main(["rate", film, "5", "--profile", "kid", "--library", str(starter_folder)])
    main(["search", "friendship", "--profile", "kid", "--format", "json", "--library", str(starter_folder)])
    leaning = [starter.film(f"id:{pick['id']}") for pick in json.loads(capsys.readouterr().out)["picks"]]

    def cartoons(films):
        return sum(1 / place for place, film in enumerate(films, 1) if "Animation" in film.values("genres"))

    assert cartoons(leaning) > cartoons([pick.film for pick in starter.search("friendship")])
    assert set(leaning) <= {pick.film for pick in starter.search("friendship", n=200)}


def test_a_description_needs_only_numpy(library, folder):
    code = "import matinee, sys; matinee.open(sys.argv[1]).search('twelve jurors argue in a room'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True, check=True).stdout
    assert not {"scipy", "numba", "duckdb", "rapidfuzz", "onnxruntime", "torch"} & set(loaded.split())
