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
from matinee.sources.tables.limits import MAX_TABLES, MB, Budget, LimitError, too_many

EXPECTED = "Expected a table: CSV, TSV, Excel, JSON, JSON Lines or Parquet, or a folder or zip of them."
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the strictest first: nearly any bytes are Windows-1252

SHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".item", ".json", ".jsonl", ".ndjson", ".parquet", *SHEETS)
IMAGES = (".jpg", ".jpeg", ".png", ".webp", ".gif")
VIDEOS = (".mp4", ".m4v", ".mkv", ".mov", ".avi", ".webm", ".mpg", ".mpeg", ".ogv", ".wmv", ".ts")
# Other files that say something of a film, and the field that each fills.
MEDIA = {".srt": "dialogue"} | dict.fromkeys(IMAGES, "poster") | dict.fromkeys(VIDEOS, "trailer")
ZIP = b"PK\3\4"  # how one begins
PACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGED = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
HIDDEN = re.compile(r"(^|/)(\.[^/]|~\$|__macosx|readme)", re.IGNORECASE)
QUOTED_PATH = re.compile(r"""(['"])(?:[A-Za-z]:)?[/\\].*\1""")
HIGH_BYTES = bytes(range(0x80, 0x100))
Select = Callable[[list[str]], list[str]]  # of the names in a folder or archive, those worth opening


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

    def open(self) -> IO[bytes]:
        """Its bytes, unpacked."""
        stream: IO[bytes] = PACKERS.get(self.packing, open)(self.path, "rb")
        return stream

    def open_text(self, encoding: str) -> IO[str]:
        """Its text, with plain line ends."""
        return io.TextIOWrapper(self.open(), "utf_8_sig" if encoding == "utf_8" else encoding, errors="replace")

    def read(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def survey(self, budget: Budget) -> tuple[int, bytes]:
        """Its unpacked size, which is charged to the budget, and its first block that is not all ASCII.

        Only unpacking a file tells how large it is. Nothing is kept, so a bomb costs neither memory nor disk.
        """
        size = 0
        telling = b""
        with self.open() as stream:
            while (self.packing or not telling) and (block := stream.read(MB)):
                size += len(block)
                if self.packing:
                    budget.spend(len(block))
                if not telling and not block.isascii():
                    telling = block
        return size if self.packing else self.path.stat().st_size, telling


def encoding_of(block: bytes) -> str | None:
    """The encoding of a text that holds this block; None if it is no text."""
    from charset_normalizer import from_bytes

    if len(block) == MB:  # it may end in the middle of a character
        block = block[: len(block.rstrip(HIGH_BYTES)) // 2 * 2].rstrip(HIGH_BYTES)
    fits = from_bytes(block, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    return min((fit.encoding for fit in fits), key=ENCODINGS.index, default=None)


def unreadable(name: str, error: BaseException | str) -> MatineeError:
    """The cause is shown without its path, which may be that of a server's temporary folder."""
    cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    cause = QUOTED_PATH.sub(lambda _: repr(name), cause)[:200].rstrip(".")
    return MatineeError(f"Cannot read {name}: {cause}. {EXPECTED}")


def files_in(path: Path, scratch: Path, budget: Budget, media: bool, select: Select) -> Iterator[File]:
    """Tables, and media if asked for. Images and video must stay where they are, so an archive gives none."""
    if not path.exists():
        raise MatineeError(f"There is no file or folder {os.fspath(path)!r}.")
    if path.is_dir():
        yield from _in_folder(path, budget, (*TABLES, *MEDIA) if media else TABLES, select)
        return
    if not path.is_file():
        path = _saved_pipe(path, scratch, budget)
    budget.packed = path.stat().st_size
    if path.suffix.lower() not in SHEETS and File("", path).read(len(ZIP)) == ZIP:
        yield from _unzipped(path, scratch, budget, (*TABLES, ".srt") if media else TABLES, select)
    else:
        budget.spend(budget.packed)
        yield File(path.name, path)


def _in_folder(path: Path, budget: Budget, suffixes: Collection[str], select: Select) -> list[File]:
    inside = (found for found in path.rglob("*") if found.is_file() and not _is_pointer(found))
    names = _wanted((found.relative_to(path).as_posix() for found in inside), suffixes, select, path)
    files = [File(name, path / name, chosen=False) for name in names]
    budget.packed = sum(file.path.stat().st_size for file in files if file.suffix in TABLES)
    budget.spend(budget.packed)
    return files


def _is_pointer(path: Path) -> bool:
    """Whether it belongs to a library that was built among its sources. It would read as a table of one film."""
    return path.name == "library.json" and any(path.parent.glob("*.arrays"))


def _saved_pipe(pipe: Path, scratch: Path, budget: Budget) -> Path:
    """A pipe can be read only once."""
    copy = Path(mkdtemp(dir=scratch), pipe.name)
    copied = Budget(budget.name, budget.limit, packed=budget.limit)
    with pipe.open("rb") as stream, copy.open("wb") as out:
        while block := stream.read(MB):
            copied.spend(out.write(block))
    return copy


def _wanted(names: Iterable[str], suffixes: Collection[str], select: Select, path: Path) -> list[str]:
    """Which of the files that were merely found in a folder or archive are worth opening."""
    names = select(sorted({name for name in names if File(name, path).suffix in suffixes and not HIDDEN.search(name)}))
    if sum(File(name, path).suffix in TABLES for name in names) > MAX_TABLES:
        raise too_many(path.name, MAX_TABLES, "tables")
    return names


def _unzipped(path: Path, scratch: Path, budget: Budget, suffixes: Collection[str], select: Select) -> Iterator[File]:
    with zipfile.ZipFile(path) as archive:
        members = [archive.getinfo(name) for name in _wanted(archive.namelist(), suffixes, select, path)]
        # Python holds these two methods to a member's declared size. With others it unpacks first, and checks after.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise LimitError(f"{path.name} is not packed as an ordinary zip is. Unpack it, and name its folder.")
        budget.spend(sum(member.file_size for member in members))
        for member in members:
            report(f"Unpacking {member.filename}")
            copy = Path(mkdtemp(dir=scratch), "member")  # never the archive's own name, which may lead anywhere
            with archive.open(member) as stream, copy.open("wb") as out:
                shutil.copyfileobj(stream, out, MB)
            yield File(member.filename.replace("\\", "/"), copy, chosen=False)
