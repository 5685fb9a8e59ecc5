import gzip
import hashlib
import random
import shutil
import ssl
import subprocess
import threading
import zipfile
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler

import pytest
from conftest import lacking

from matinee import building
from matinee.data.errors import MatineeError
from matinee.data.progress import listener
from matinee.sources.catalogue import read
from matinee.sources.services import downloads, http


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


class Flaky(BaseHTTPRequestHandler):
    """Takes each reply's fate from `server.plan`: a status, or "cut" after a tenth of the file."""

    def do_GET(self):
        server = self.server
        fate = server.plan.pop(0) if server.plan else 200
        is_rest = self.headers["If-Range"] == server.tag
        start = int(self.headers["Range"][6:-1]) if is_rest else 0
        server.starts.append(start)
        if fate not in (200, "cut"):
            return self.send_error(fate)
        self.send_response(206 if is_rest else 200)
        self.send_header("ETag", server.tag)
        self.send_header("Content-Length", str(len(server.content) - start))
        if is_rest:
            self.send_header("Content-Range", f"bytes {start}-{len(server.content) - 1}/{len(server.content)}")
        self.end_headers()
        return self.wfile.write(server.content[start : start + 100 if fate == "cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def flaky(monkeypatch):
    monkeypatch.setattr(http, "PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Flaky) as server:
        vars(server).update(plan=[], starts=[], tag='"1"', content=random.Random(0).randbytes(1000))
        server.url = f"http://127.0.0.1:{server.server_port}/file"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_retries_and_resumes(flaky, tmp_path):
    flaky.plan = [503, *["cut"] * 5]
    path = downloads.download(flaky.url, tmp_path / "file", hashlib.md5(flaky.content).hexdigest())
    assert path.read_bytes() == flaky.content
    assert flaky.starts == [0, 0, 100, 200, 300, 400, 500]


@pytest.mark.parametrize(("tag", "start"), [('"1"', 100), ('"2"', 0)])
def test_the_next_run_goes_on_only_with_the_same_version(flaky, tmp_path, tag, start):
    flaky.plan = ["cut", 403]
    with pytest.raises(MatineeError, match="403"):
        downloads.download(flaky.url, tmp_path / "file", None)
    flaky.tag = tag
    assert downloads.download(flaky.url, tmp_path / "file", None).read_bytes() == flaky.content
    assert flaky.starts == [0, 100, start]


def test_a_certificate_failure_names_its_cures(tmp_path, monkeypatch):
    if not shutil.which("openssl"):
        lacking("needs openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Flaky) as server:
        vars(server).update(plan=[], starts=[], tag='"1"', content=b"whole")
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/file"
        with pytest.raises(MatineeError, match="SSL_CERT_FILE"):
            downloads.download(url, tmp_path / "file", None)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert downloads.download(url, tmp_path / "file", None).read_bytes() == b"whole"
        server.shutdown()
