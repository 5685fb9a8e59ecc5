"""Data sets that can be asked for by name. Each is fetched once, and a broken download goes on where it stopped."""

import hashlib
import re
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests
from filelock import FileLock

from matinee.data.errors import MatineeError
from matinee.data.home import home
from matinee.data.progress import report
from matinee.sources.services import http

GROUPLENS = "https://files.grouplens.org/datasets/movielens"
IMDB = "https://datasets.imdbws.com"
# A set's MD5. Where it is empty, the one published beside the file is used.
MOVIELENS = dict.fromkeys(("ml-20m", "ml-10m", "ml-1m", "ml-100k", "ml-latest", "ml-latest-small"), "") | {
    "ml-32m": "d472be332d4daa821edc399621853b57",
    "ml-25m": "6b51fb2759a8657d3bfcbfc42b592ada",
}
IMDB_FILES = ("title.basics", "title.ratings", "title.crew", "title.principals", "name.basics")
NAMES = (*MOVIELENS, "imdb")
TIMEOUT_S = 30
CHUNK_BYTES = 2**16
CHECKSUM_FILE_BYTES = 1000


def fetch(name: str) -> Path:
    folder = home() / "downloads"
    if name == "imdb":
        for file in IMDB_FILES:  # these change daily, and have no published checksum
            download(f"{IMDB}/{file}.tsv.gz", folder / name / f"{file}.tsv.gz", None)
        return folder / name
    return download(f"{GROUPLENS}/{name}.zip", folder / f"{name}.zip", MOVIELENS[name])


def download(url: str, path: Path, md5: str | None) -> Path:
    """The file gets its name only when it is whole."""
    if path.exists():
        return path
    partial = home() / "partial-downloads" / path.name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{partial}.lock"), http.session() as client:
            if not path.exists():  # another process may have fetched it meanwhile
                Download(client, url, partial).finish(md5, path)
    except (OSError, http.RequestError) as error:
        raise MatineeError(
            f"Cannot download {url}: {error}. Run this again to go on from where it stopped, "
            "or get the file any other way and give its path as the source."
        ) from error
    return path


@dataclass
class Download:
    client: requests.Session
    url: str
    partial: Path

    @property
    def version_file(self) -> Path:
        """It holds the server's ETag or date for the bytes so far. The rest is taken only from the same version."""
        return self.partial.with_name(f"{self.partial.name}.version")

    @property
    def size(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def finish(self, md5: str | None, path: Path) -> None:
        if md5 == "":
            md5 = http.retrying()(self._published_md5)
        self._fetch_all()
        if md5 and md5 != self._md5():
            self._discard()
            raise http.RequestError("its checksum is wrong")
        self.partial.replace(path)
        self._discard()

    def _fetch_all(self) -> None:
        """A bad line is borne for as long as each round of tries gets further than any before."""
        furthest = self.size
        while True:
            try:
                return http.retrying()(self._fetch_rest)
            except http.PassingError:
                if self.size <= furthest:
                    raise
                furthest = self.size

    def _fetch_rest(self) -> None:
        headers = {"Accept-Encoding": "identity"}
        if self.size and self.version_file.exists():
            headers |= {"Range": f"bytes={self.size}-", "If-Range": self.version_file.read_text()}
        with http.get(self.client, self.url, TIMEOUT_S, headers=headers) as reply:
            is_rest = reply.status_code == HTTPStatus.PARTIAL_CONTENT
            fits_on = reply.headers.get("Content-Range", "").startswith(f"bytes {self.size}-")
            if reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE or (is_rest and not fits_on):
                self._discard()
                raise http.PassingError("it would not go on from where it stopped")
            http.check_status(reply)
            if not is_rest:
                self._discard()
                self._remember_version(reply)
            self._append(reply)

    def _remember_version(self, reply: requests.Response) -> None:
        tag = reply.headers.get("ETag", "")
        is_strong = tag.startswith('"')  # If-Range takes no weak tag
        if version := tag if is_strong else reply.headers.get("Last-Modified"):
            self.version_file.write_text(version)

    def _append(self, reply: requests.Response) -> None:
        total = self.size + (reply.raw.length_remaining or 0)
        label = f"Downloading {self.partial.name}"
        # A server may call a .gz file "encoded", but it is the file itself that is wanted.
        is_encoded = self.partial.suffix != ".gz"
        with self.partial.open("ab") as out:
            while chunk := reply.raw.read1(CHUNK_BYTES, decode_content=is_encoded):
                out.write(chunk)
                report(label, out.tell() / total if out.tell() <= total else None)

    def _published_md5(self) -> str:
        with http.get(self.client, f"{self.url}.md5", TIMEOUT_S) as reply:
            http.check_status(reply)
            published = reply.raw.read(CHECKSUM_FILE_BYTES, decode_content=True)
        found = re.search(r"\b[0-9a-f]{32}\b", published.decode("ascii", "replace").lower())
        if not found:
            raise http.RequestError("its checksum is missing")
        return found[0]

    def _md5(self) -> str:
        with self.partial.open("rb") as file:
            return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()

    def _discard(self) -> None:
        self.version_file.unlink(missing_ok=True)
        self.partial.unlink(missing_ok=True)
