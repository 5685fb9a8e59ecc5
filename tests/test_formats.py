"""Libraries of each format, which every later Matinee must open. Run this file to make the current format's.

Those of format 1 were made by version 0.2.0, from `planted`: with rankers, with a cold-start ranker and ten unrated
films, with meaning vectors, and on Spark with a sample of 200 of 500 people.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import planted
import pytest
from planted import world

import matinee
from matinee import MatineeError, building
from matinee.cli import main
from matinee.data.arrays import strip_prefix
from matinee.models import registry
from matinee.models.encoders import pretrained
from matinee.pipeline.rank import WHOLE, Rankers
from matinee.store import arrays as files
from matinee.store.formats import FORMAT

FIXTURES = Path(__file__).parent / "fixtures"
# Films, people and ratings.
SIZES = {
    "1": (80, 120, 1800),
    "1-cold-start": (160, 300, 4226),
    "1-meaning": (80, 40, 600),
    "1-spark": (160, 500, 7031),
    "2": (80, 120, 1800),
}


def unpacked(name, place):
    shutil.unpack_archive(FIXTURES / f"library-{name}.zip", place)
    return place / "library"


def stored(folder):
    return files.read(next(path for path in folder.glob("*.arrays") if path.name.count(".") == 1))


def worlds(picks):
    return {world(pick.film.id) for pick in picks}


@pytest.fixture
def fits(monkeypatch):
    """Grows by one each time that a library is derived from its data."""
    calls, derive = [], building.derive
    monkeypatch.setattr(building, "derive", lambda data: calls.append(1) or derive(data))
    return calls


def test_every_format_has_a_fixture():
    assert set(map(str, range(1, FORMAT + 1))) <= SIZES.keys()


@pytest.mark.parametrize("name", SIZES)
def test_it_keeps_its_data_and_answers_sensibly(name, tmp_path, fits, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)  # with no extras
    folder = unpacked(name, tmp_path)
    then, library = stored(folder), matinee.open(folder)
    assert tuple(library.info()[count] for count in ("films", "people", "ratings")) == SIZES[name]
    for part in ("films", "ratings"):
        np.testing.assert_equal(strip_prefix(part, library.arrays), strip_prefix(part, then))
    person = library.fitted.ratings.people[0]
    assert worlds(library.similar(2, n=5)) == worlds(library.similar(2, n=5, method="tfidf")) == {2}
    assert worlds(library.recommend(like=[3, 7], n=5)) == {3}
    assert worlds(library.recommend(user=person, n=5)) == {world(person)}
    assert worlds(library.recommend(user=person, n=3, recent=True)) == {world(person)}
    assert worlds(library.search("starship laser", n=5)) == {1}
    matinee.open(folder)
    assert len(fits) <= 1


def test_meaning_vectors_survive_an_upgrade_and_a_refit_without_their_model(tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    folder = unpacked("1-meaning", tmp_path)
    vectors, library = stored(folder)["encoders.meaning.vectors"].copy(), matinee.open(folder)
    by_id = dict(zip(library.films.text("id"), vectors, strict=True))
    library.withdraw(1)
    for each in (library, matinee.build(folder, refit=True)):
        np.testing.assert_equal(each.arrays["encoded.meaning.vectors"], [by_id[id] for id in each.films.text("id")])
        assert worlds(each.similar(2, method="meaning", n=5)) == {2}


@pytest.mark.slow
def test_unrated_films_are_still_picked(tmp_path):
    library = matinee.open(unpacked("1-cold-start", tmp_path))
    assert worlds(library.recommend(user=1, among=range(151, 161), n=2)) == {1}


def test_a_spark_library_keeps_everyones_statistics_and_rankers(tmp_path, monkeypatch):
    folder = unpacked("1-spark", tmp_path)
    then = stored(folder)
    copy = matinee.build(folder, library=tmp_path / "copy").folder.path
    monkeypatch.setattr(registry, "PIPELINE_VERSION", -1)  # and through the next change of model too
    for library in map(matinee.open, (folder, copy)):
        assert "200 of its 500 people" in library.sampled
        np.testing.assert_equal(library.arrays["popularity.watched"], then["popularity.watched"])
        np.testing.assert_equal(library.arrays["ease.weights"], then["links.ease.strengths"])
        assert WHOLE in Rankers(library.fitted, WHOLE)
    with pytest.raises(MatineeError, match="only 200 of its people"):
        matinee.build(folder, refit=True)


@pytest.mark.slow
def test_processes_that_open_it_together_fit_it_once(tmp_path):
    script = """
import sys, matinee
from matinee import building
derive = building.derive
building.derive = lambda data: print("fit") or derive(data)
print(matinee.open(sys.argv[1]).recommend(user=3).rows.tolist())
"""
    words = [sys.executable, "-c", script, unpacked("1", tmp_path)]
    running = [subprocess.Popen(words, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    lines = [line for process in running for line in process.communicate()[0].splitlines()]
    assert len(lines) == 4
    assert lines.count("fit") == 1
    assert len(set(lines)) == 2


@pytest.mark.parametrize("home_too", [False, True])
@pytest.mark.slow
def test_a_folder_that_cannot_be_written_still_answers(tmp_path, monkeypatch, fits, home_too):
    folder, write = unpacked("1", tmp_path), files.write

    def refusing(path, arrays):
        if home_too or path.parent == folder:
            raise OSError(30, "Read-only file system")
        write(path, arrays)

    monkeypatch.setattr(files, "write", refusing)
    for _ in range(2):
        assert worlds(matinee.open(folder).similar(2, n=5)) == {2}
    assert len(fits) == 1 + home_too


def test_live_changes_survive_an_upgrade_and_a_refit_learns_them(tmp_path, monkeypatch):
    library = matinee.build(planted.films(), planted.ratings(), library=tmp_path / "library")
    library.add_films([{"id": 101, "title": "Far Colony", "genres": ["Sci-Fi"]}])
    library.add_ratings([{"user": "ada", "film": 101, "rating": 5}])
    library.withdraw(5)
    library.erase(1)
    monkeypatch.setattr(registry, "PIPELINE_VERSION", -1)
    for refits in range(3):
        library = matinee.open(tmp_path / "library")
        assert library.user("ada").films.tolist() == [library.film("Far Colony").row]
        assert 5 not in [pick.film.id for pick in library.similar(1, n=100)]
        assert library.arrays["popularity.watched"][library.film(101).row] == min(refits, 1)
        with pytest.raises(matinee.NotFoundError):
            library.user(1)
        assert main(["build", str(tmp_path / "library"), "--refit"]) == 0


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        matinee.build(planted.films(), planted.ratings(120), library=Path(folder, "library"))
        shutil.make_archive(FIXTURES / f"library-{FORMAT}", "zip", folder)
