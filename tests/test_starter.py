import pytest

from matinee.building import read
from matinee.data.arrays import from_json
from matinee.models import registry
from matinee.opening import STARTER_RANKERS
from matinee.sources.catalogue import STARTER
from matinee.store import arrays


@pytest.fixture(scope="module")
def starter():
    return read(["starter"])


def test_it_is_small_and_carries_its_notice():
    assert sum(path.stat().st_size for path in STARTER.rglob("*") if path.is_file()) < 2_000_000
    notice = (STARTER / "NOTICE.md").read_text(encoding="utf-8")
    assert "GroupLens" in notice


def test_it_holds_movielens_and_newer_films(starter):
    films = starter.films
    assert (len(starter.ratings), len(starter.ratings.films)) == (671, 99_997)
    assert len(set(films.text("id"))) == len(films)
    assert not any(film.title == film.text("id") or not film.year for film in map(films.__getitem__, range(len(films))))
    parasite = films[films.texts["id"].find("parasite-2019")]
    assert parasite.values("languages")[0] == "ko" and parasite.values("genres")
    assert films[films.texts["id"].find("50")].title == "The Usual Suspects"


def test_its_rankers_were_trained_for_todays_models():
    stored = arrays.read(STARTER_RANKERS)
    assert from_json(stored["pretrained.signature"]) == registry.signature(), "run scripts/train_starter.py"
