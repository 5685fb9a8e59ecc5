"""The films in a Plex or Jellyfin folder, by their names."""

import os
import re
from dataclasses import replace
from pathlib import Path

from matinee.data.entries import Entry
from matinee.sources.tables.files import VIDEOS

SHELVED_FILES = (*VIDEOS, ".iso", ".strm")
SHELVED = re.compile(r"(.+?) ?\(((?:18|19|20)\d\d)\).*|(.+)[-. _]((?:19|20)\d\d)(?:[. _].*)?")
SEASON = re.compile(r"^season ?\d|\bs\d\d?e\d", re.IGNORECASE)
MAX_FOLDERS = 100_000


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
