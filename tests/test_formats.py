"""A library of each format version, which every later Matinee must open. Run this file to make the current one."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import planted
import pytest

import matinee
from matinee.store.folder import FORMAT

FIXTURES = Path(__file__).parent / "fixtures"


def answers(library):
    lists = {
        "similar": library.similar(2),
        "tfidf": library.similar(2, method="tfidf"),
        "user": library.recommend(user=3, n=5),
        "recent": library.recommend(user=3, n=5, recent=True),
        "search": library.search("starship laser", n=5),
    }
    return {name: {str(pick.film): pick.score for pick in picks} for name, picks in lists.items()}


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_library_of_each_format_answers_as_it_did(version, tmp_path):
    shutil.unpack_archive(FIXTURES / f"library-{version}.zip", tmp_path)
    library, then = matinee.open(tmp_path / "library"), json.loads((tmp_path / "answers.json").read_text())
    assert (library.info()["films"], library.info()["ratings"]) == (80, 1800)
    for name, now in answers(library).items():
        assert now == pytest.approx(then[name], rel=1e-3), name


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        built = matinee.build(planted.films(), planted.ratings(120), library=Path(folder, "library"))
        Path(folder, "answers.json").write_text(json.dumps(answers(built)))
        shutil.make_archive(FIXTURES / f"library-{FORMAT}", "zip", folder)
