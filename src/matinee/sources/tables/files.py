"""The files that a path holds, whether it is one file, a folder or an archive, and their text."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import IO, Any

from matinee.data.errors import MatineeError
from matinee.data.progress import report

MAX_BYTES = 16 * 2**30  # of a file, or of all that an archive unpacks to
MAX_WHOLE = 2**29  # of text that is held in memory
MAX_ROW = 2**21  # bytes in a row, and so in a cell
MAX_FILES = 500  # tables in a folder or archive
MAX_RATIO = 200  # tables pack to about a fifth of their size; a bomb to a thousandth
EXPECTED = "Expected a table: CSV, TSV, Excel, JSON, JSON Lines or Parquet, or a folder or zip of them."

SHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".item", ".json", ".jsonl", ".ndjson", ".parquet", *SHEETS)
IMAGES = (".jpg", ".jpeg", ".png", ".webp", ".gif")
VIDEOS = (".mp4", ".m4v", ".mkv", ".mov", ".avi", ".webm", ".mpg", ".mpeg", ".ogv", ".wmv", ".ts")
# Other files that say something of a film, and the field that each fills.
MEDIA = {".srt": "dialogue"} | dict.fromkeys(IMAGES, "poster") | dict.fromkeys(VIDEOS, "trailer")
ZIP = b"PK\3\4"  # how one begins
FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # around a table that was copied from a chat or a README
PACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGED = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class File:
    name: str  # the path inside its folder or archive, with "/"
    path: Path
    chosen: bool = True  # named by the user, not merely found

    @property
    def packing(self) -> str:
        suffix = PurePosixPath(self.name).suffix.lower()
        return suffix if suffix in PACKERS else ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(self.packing)).suffix

    def read(self, size: int, unpacked: bool = True) -> bytes:
        opener: Callable[..., IO[bytes]] = PACKERS[self.packing] if self.packing and unpacked else open
        with opener(self.path, "rb") as stream:
            return stream.read(size)

    def checked_size(self) -> int:
        if (size := self.path.stat().st_size) > MAX_BYTES:
            raise too_big(self.name, MAX_BYTES)
        if self.packing == ".gz":  # it does not say what it unpacks to, so try its beginning
            start = self.read(2**19, unpacked=False)
            check_ratio(self.name, len(zlib.decompressobj(31).decompress(start, 2**27)), len(start))
        return size

    def whole(self, unpacked: bool = True) -> bytes:
        if self.path.stat().st_size > MAX_WHOLE or len(raw := self.read(MAX_WHOLE + 1, unpacked)) > MAX_WHOLE:
            raise too_big(self.name, MAX_WHOLE)
        return raw

    def text(self, encoding: str | None = None) -> str:
        text = decoded(self.whole(), encoding)
        return FENCE.sub("", text) if "```" in text else text


def too_big(name: str, limit: int) -> MatineeError:
    return MatineeError(f"{name} holds more than the limit of {limit // 2**20:,} MB. Split it, or keep fewer columns.")


def unreadable(name: str, error: BaseException) -> MatineeError:
    cause = str(error).partition("\n")[0][:200]
    return MatineeError(f"Cannot read {name}: {cause.rstrip('.')}. {EXPECTED}")


def decoded(raw: bytes, encoding: str | None = None) -> str:
    """Text with plain line ends; empty if the bytes are not text."""
    from charset_normalizer import from_bytes

    encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    fits = from_bytes(raw, cp_isolation=encodings, threshold=10, preemptive_behaviour=False)
    text = str(min(fits, key=lambda fit: encodings.index(fit.encoding)) if fits and raw else "")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text.replace("\0", ""), final=True)


def wanted(names: Iterable[str], suffixes: Collection[str], path: Path) -> list[str]:
    """Which of the files that were merely found in a folder or archive are worth opening."""
    hidden = re.compile(r"(^|/)(\.[^/]|~\$|__macosx|readme)", re.IGNORECASE)
    names = sorted(name for name in names if File(name, path).suffix in suffixes and not hidden.search(name))
    if sum(File(name, path).suffix in TABLES for name in names) > MAX_FILES:
        raise MatineeError(f"{path.name} holds more than the limit of {MAX_FILES} tables. Name the files you mean.")
    return names


def check_archive(archive: zipfile.ZipFile, name: str, packed: int) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > MAX_BYTES:
        raise too_big(name, MAX_BYTES)
    check_ratio(name, size, packed)


def check_ratio(name: str, size: int, packed: int) -> None:
    if size > max(2**26, MAX_RATIO * packed):
        raise MatineeError(f"{name} unpacks to over {MAX_RATIO} times its size. If you trust it, unpack it yourself.")


def is_pointer(path: Path) -> bool:
    """Of a library that was built among its sources. It would read as a table of one film."""
    return path.name == "library.json" and any(path.parent.glob("*.arrays"))


def files_in(path: Path, scratch: Path, media: bool) -> Iterator[File]:
    """Tables, and media if asked for. Images and video must stay where they are, so an archive gives none."""
    if not path.exists():
        raise MatineeError(f"There is no file or folder {os.fspath(path)!r}.")
    if path.is_dir():
        inside = (found for found in path.rglob("*") if found.is_file() and not is_pointer(found))
        names = (found.relative_to(path).as_posix() for found in inside)
        for name in wanted(names, (*TABLES, *MEDIA) if media else TABLES, path):
            yield File(name, path / name, chosen=False)
    elif not path.is_file():  # a pipe can be read only once
        copy = Path(mkdtemp(dir=scratch), path.name)
        copy.write_bytes(File(path.name, path).whole(unpacked=False))
        yield from files_in(copy, scratch, media=False)
    elif path.suffix.lower() in SHEETS or File(path.name, path).read(len(ZIP), unpacked=False) != ZIP:
        yield File(path.name, path)
    else:
        yield from unzipped(path, scratch, (*TABLES, ".srt") if media else TABLES)


def unzipped(path: Path, scratch: Path, suffixes: Collection[str]) -> Iterator[File]:
    with zipfile.ZipFile(path) as archive:
        check_archive(archive, path.name, path.stat().st_size)
        for name in wanted(archive.namelist(), suffixes, path):
            report(f"Unpacking {name}")
            copy = Path(mkdtemp(dir=scratch), "member")  # never the archive's own name, which may lead anywhere
            with archive.open(name) as member, copy.open("wb") as out:
                shutil.copyfileobj(member, out, 2**20)
            yield File(name.replace("\\", "/"), copy, chosen=False)
