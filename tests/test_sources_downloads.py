import gzip
import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from matinee import building
from matinee.data.errors import MatineeError
from matinee.data.progress import listener
from matinee.sources.catalogue import read
from matinee.sources.services import downloads


@pytest.fixture
def site(tmp_path, monkeypatch):
    (folder := tmp_path / "site").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("GROUPLENS", "IMDB"):
            monkeypatch.setattr(downloads, name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield folder
        server.shutdown()


def publish(site, name, files):
    with zipfile.ZipFile(path := site / f"{name}.zip", "w") as archive:
        for member, text in files.items():
            archive.writestr(f"{name}/{member}", text)
    (site / f"{name}.zip.md5").write_text(f"MD5 ({name}.zip) = {hashlib.md5(path.read_bytes()).hexdigest()}\n")
    return path


def test_a_named_set_is_fetched_once_and_gains_the_guides_facts(site):
    movies = "movieId,title,genres\n6,Heat (1995),Crime\n900,Avengers: Infinity War - Part II (2019),Action\n"
    path = publish(site, "ml-latest", {"movies.csv": movies, "ratings.csv": "userId,movieId,rating\n1,6,4\n"})
    steps = []
    token = listener.set(lambda label, share: steps.append((label, share)))
    films = building.read(["ml-latest"]).films
    listener.reset(token)
    assert ("Downloading ml-latest.zip", 1) in steps
    assert (films[0].text("director"), films[0].text("genres")) == ("Michael Mann", "Crime")
    assert (films[1].id, films[1].title, films[1].number("model_written")) == (900, "Avengers: Endgame", 1)
    path.unlink()
    assert building.read(["ml-latest"]).films.text("id") == films.text("id")


def test_facts_reach_ml_100k_by_title(site):
    flags = "|0" * 19
    publish(site, "ml-100k", {"u.item": f"6|Elsewhere (1995)|||{flags}\n273|Heat (1995)|||{flags}\n"})
    films = building.read(["ml-100k"]).films
    assert [(films[row].id, films[row].text("director")) for row in (0, 1)] == [(6, ""), (273, "Michael Mann")]


def test_imdb_comes_as_several_files(site, home):
    for name in downloads.IMDB_FILES:
        (site / f"{name}.tsv.gz").write_bytes(gzip.compress(name.encode()))
    assert len(list(downloads.fetch("imdb").glob("*.tsv.gz"))) == 5


@pytest.mark.parametrize(("name", "cause"), [("ml-32m", "checksum is wrong"), ("ml-1m", "any other way")])
def test_a_failed_download_leaves_nothing(site, home, name, cause):
    publish(site, "ml-32m", {"movies.csv": "movieId,title\n1,Heat\n"})
    with pytest.raises(MatineeError, match=cause):
        read([name])
    assert not list((home / "downloads").iterdir())


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(MatineeError, match="ml-latest-small"):
        read(["ml-33m"])
