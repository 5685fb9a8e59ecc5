"""Data sets that can be asked for by name. Each is fetched once."""

import hashlib
import re
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from matinee.data.errors import MatineeError
from matinee.data.home import home
from matinee.data.progress import report

GROUPLENS = "https://files.grouplens.org/datasets/movielens"
IMDB = "https://datasets.imdbws.com"
# A set's MD5. Where it is empty, the one published beside the file is used.
MOVIELENS = dict.fromkeys(("ml-20m", "ml-10m", "ml-1m", "ml-100k", "ml-latest", "ml-latest-small"), "") | {
    "ml-32m": "d472be332d4daa821edc399621853b57",
    "ml-25m": "6b51fb2759a8657d3bfcbfc42b592ada",
}
IMDB_FILES = ("title.basics", "title.ratings", "title.crew", "title.principals", "name.basics")
NAMES = (*MOVIELENS, "imdb")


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
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if md5 == "":
            with urlopen(f"{url}.md5", timeout=30) as reply:
                published = re.search(rb"\b[0-9a-f]{32}\b", reply.read(1000).lower())
            if not published:
                raise ValueError("its checksum is missing")
            md5 = published[0].decode()
        with TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
            digest = save(url, partial := Path(scratch, "download"))
            if md5 and md5 != digest:
                raise ValueError("its checksum is wrong")
            partial.replace(path)
    except (OSError, HTTPException, ValueError) as error:
        raise MatineeError(
            f"Cannot download {url}: {getattr(error, 'reason', error)}. "
            "Try again later, or get the file any other way and give its path as the source."
        ) from error
    return path


def save(url: str, path: Path) -> str:
    digest = hashlib.md5(usedforsecurity=False)
    with urlopen(url, timeout=30) as reply, path.open("wb") as out:
        size = int(reply.headers.get("Content-Length", 0))
        while chunk := reply.read(2**18):
            out.write(chunk)
            digest.update(chunk)
            report(f"Downloading {url.rpartition('/')[2]}", out.tell() / size if size else None)
        if out.tell() < size:
            raise ValueError("it was cut short")
    return digest.hexdigest()
