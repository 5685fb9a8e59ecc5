"""Lists of films that have no header: lines of text, and the names in a Plex or Jellyfin folder."""

import csv
import os
import re
from dataclasses import replace
from pathlib import Path

from matinee.data.entries import Entry
from matinee.sources.files import VIDEOS

BULLET = re.compile(r"^(?:[-*•](?: \[[ xX]\])?|\d{1,4}[.)])\s+")
DETAILS = {
    "year": re.compile(r"(?:18|19|20)\d\d"),
    "watched": re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}.*"),
    "rating": re.compile(r"(?:\d\d?|100)(?:[.,]\d+)? ?(?:/ ?\d+|%|stars?)?|[★*½]+☆*"),
}
STARRED = re.compile(r"(.+?)\s+(?:[-–:] )?(\d\d?(?:[.,]\d)?/(?:5|10)|★+½?☆*)")
SHELVED_FILES = (*VIDEOS, ".iso", ".strm")
SHELVED = re.compile(r"(.+?) ?\(((?:18|19|20)\d\d)\).*|(.+)[-. _]((?:19|20)\d\d)(?:[. _].*)?")
SEASON = re.compile(r"^season ?\d|\bs\d\d?e\d", re.IGNORECASE)
MAX_FOLDERS = 100_000


def cells_of(line: str) -> dict[str, str]:
    """A title, then in any order a year, a rating and a date. Other commas belong to the title."""
    line = BULLET.sub("", line.strip())
    separator = next((mark for mark in "\t;|" if mark in line), ",")
    cells = next(csv.reader([line], delimiter=separator)) if line.count('"') > 1 else line.split(separator)
    found = {}
    while len(cells) > 1:
        cell = cells[-1].strip()
        field = next((field for field, shape in DETAILS.items() if shape.fullmatch(cell)), None)
        if cell and (field is None or field in found):
            break
        found[field or ""] = cells.pop().strip()
    title = separator.join(cells).strip()
    if starred := STARRED.fullmatch(title):
        title, found["rating"] = starred.groups()
    return found | {"title": title}


def are_titles(lines: list[str]) -> bool:
    """Not so for prose, or for rows of cells that could not be understood."""
    cells = sum(bool(re.search(r",[^\s\d]|\D,\d|[\t;|]", line)) for line in lines)
    prose = sum(len(line.split()) > 12 or "-->" in line for line in lines)
    return 2 * cells < len(lines) and prose <= max(1, len(lines) // 5)


def shelf(root: Path) -> list[Entry]:
    """The films in folders such as `Heat (1995)` or files such as `Heat.1995.1080p.mkv`."""
    entries: list[Entry] = []
    for visited, (folder, folders, files) in enumerate(os.walk(root)):
        if visited > MAX_FOLDERS:
            break
        folders[:] = sorted(name for name in folders if not name.startswith((".", "@")))
        films = [name for name in folders if (found := SHELVED.fullmatch(name)) and found[1]]
        folders[:] = sorted(set(folders).difference(films))
        videos = [name for name in sorted(files) if name.lower().endswith(SHELVED_FILES) and not name.startswith(".")]
        for name in films + videos:
            path = Path(folder, name)
            within = [inner.name for inner in path.glob("*")] if name in films else [name]
            entry, television = shelved(name if name in films else path.stem), any(map(SEASON.search, within))
            entries.append(replace(entry, television=television, file=root.name, row=len(entries) + 1))
    return entries


def shelved(name: str) -> Entry:
    """The film that a file or folder is named after."""
    imdb, tmdb = re.search(r"(?<![a-z])(tt\d{7,9})", name), re.search(r"[\[{]tmdb(?:id)?[-=](\d+)", name)
    title, year = re.sub(r" ?(?:\{[^{}]*\}|\[\w+[-=]\w+\])", "", name), None
    if found := SHELVED.fullmatch(title):
        title, year = found[1] or re.sub("[._]", " ", found[3]), int(found[2] or found[4])
    return Entry(title, year, imdb=imdb[1] if imdb else "", tmdb=tmdb[1] if tmdb else "")
