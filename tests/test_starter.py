import csv

import numpy as np
import pytest

from matinee.data.titles import words
from matinee.sources.catalogue import STARTER, read


@pytest.fixture(scope="module")
def starter():
    return read(["starter"])


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_it_is_small_and_carries_its_notice():
    assert sum(path.stat().st_size for path in STARTER.rglob("*") if path.is_file()) < 2_000_000
    notice = (STARTER / "NOTICE.md").read_text(encoding="utf-8")
    assert "GroupLens" in notice and "model-written" in notice


def test_it_holds_movielens_and_newer_films(starter):
    films = starter.films
    assert (len(starter.ratings), len(starter.ratings.films)) == (671, 99_997)
    assert len(set(films.text("id"))) == len(films)
    assert not any(film.title == film.text("id") or not film.year for film in map(films.__getitem__, range(len(films))))
    parasite = films[films.texts["id"].find("parasite-2019")]
    assert parasite.values("languages")[0] == "ko" and parasite.values("genres")
    assert films[films.texts["id"].find("50")].title == "The Usual Suspects"


def test_every_fact_lands_on_its_own_film_and_is_marked(starter):
    facts = [row for path in (STARTER / "facts").glob("*.csv") for row in rows(path)]
    marked = starter.films.number("model_written") == 1
    assert marked.sum() == len(facts) >= 1200
    assert np.array_equal(marked, starter.films.texts["overview"].filled())
    for row in facts:
        if row.get("movieId"):
            assert starter.films[starter.films.texts["id"].find(row["movieId"])].text("overview") == row["overview"]


def test_directors_agree_with_public_data(starter, shared):
    public = {row["movieId"]: row["director"] for row in rows(shared / "catalogues/ml-latest-small-details.csv")}

    def people(names):
        return {"".join(sorted("".join(words(name)))) for name in names.split("|")}  # family names may come first

    pairs = zip(starter.films.text("id"), starter.films.text("director"), strict=True)
    agreed = [bool(people(ours) & people(public[id])) for id, ours in pairs if ours and public.get(id)]
    assert len(agreed) > 700
    assert np.mean(agreed) >= 0.99
