"""The films in a Plex or Jellyfin folder, by their names."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from matinee.data.entries import Entry
from matinee.sources.tables.files import VIDEOS

SHELVED_FILES = (*VIDEOS, ".iso", ".strm", ".m2ts", ".mts", ".vob", ".flv", ".divx")
DISC_FOLDERS = ("bdmv", "video_ts")
MAX_FOLDERS = 100_000
YEAR = r"(?P<year>(?:18|19|20)\d\d)"
# The first that fits counts. A bare year in front needs its dash, for the sake of "2001 A Space Odyssey".
DATED = [
    re.compile(rf"(?P<title>.+?) ?[(\[]{YEAR}[)\]].*"),
    re.compile(rf"[(\[]{YEAR}[)\]][-. _]*(?P<title>.+)"),
    re.compile(rf"(?P<title>.+)[-. _]{YEAR}(?:[. _].*)?"),
    re.compile(rf"{YEAR} ?[-–] (?P<title>.+)"),
]
TAGS = re.compile(r" ?(?:\{[^{}]*\}|\[\w+[-=]\w+\])")
SEASON = re.compile(r"^season ?\d|\bs\d\d?e\d", re.IGNORECASE)
# Names that say what a video is, and leave it to its folder to say of which film.
NAMELESS = re.compile(r"(movie|film|video|main|feature|title|cd|dis[ck]|dvd|part|vts|video_ts)[\W_t\d]*|0\d+", re.I)
EXTRAS = re.compile(
    r"(.*[-.])?(extras?|trailers?|samples?|featurettes?|interviews?|behind ?the ?scenes|deleted( scenes)?)", re.I
)


def shelf(root: Path) -> list[Entry]:
    """The films in folders such as `Heat (1995)` or files such as `Heat.1995.1080p.mkv`."""
    entries: list[Entry] = []
    for place, folders, files in islice(os.walk(root), MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "@")) and not EXTRAS.fullmatch(name))
        for entry in _films_in(Path(place), folders, files):
            entries.append(replace(entry, file=root.name, row=len(entries) + 1))
    return entries


def _films_in(folder: Path, folders: list[str], files: list[str]) -> Iterator[Entry]:
    """Of one folder. The inner folders that turn out to be films are taken out of `folders`."""
    for name in list(folders):
        if entry := _film_of_folder(folder / name):
            folders.remove(name)
            yield entry
    for stem in _videos(files):
        yield replace(shelved(stem), television=bool(SEASON.search(stem)))


def _videos(names: list[str]) -> list[str]:
    stems = (Path(name).stem for name in names if name.lower().endswith(SHELVED_FILES) and not name.startswith("."))
    return sorted(stem for stem in stems if not EXTRAS.fullmatch(stem))


def _film_of_folder(folder: Path) -> Entry | None:
    """The film that a folder is named after; None for a folder that merely holds films."""
    _, folders, files = next(os.walk(folder), ("", [], []))
    entry = shelved(folder.name)
    videos = _videos(files)
    if not any(dated.fullmatch(TAGS.sub("", folder.name)) for dated in DATED[:2]):
        has_disc = any(name.lower() in DISC_FOLDERS for name in folders)
        return entry if has_disc or (videos and all(map(NAMELESS.fullmatch, videos))) else None
    if any(map(SEASON.search, [*folders, *files])):
        return replace(entry, television=True)
    inner_years = {shelved(name).year for name in (*folders, *videos)} - {None}
    is_collection = any(abs(year - entry.year) > 1 for year in inner_years if year and entry.year)
    has_own_video = len(videos) == 1 and not folders  # "Blade Runner 2049.mkv" only seems to be of another year
    return None if is_collection and not (has_own_video and "(" not in videos[0]) else entry


def shelved(name: str) -> Entry:
    """The film that a file or folder is named after."""
    imdb = re.search(r"(?<![a-z])(tt\d{7,9})", name)
    tmdb = re.search(r"[\[{]tmdb(?:id)?[-=](\d+)", name)
    entry = Entry(TAGS.sub("", name), imdb=imdb[1] if imdb else "", tmdb=tmdb[1] if tmdb else "")
    for dated in DATED:
        if found := dated.fullmatch(entry.title):
            title = found["title"] if " " in found["title"] else re.sub("[._]", " ", found["title"])
            return replace(entry, title=title.strip(), year=int(found["year"]))
    return entry
