"""The films in a Plex or Jellyfin folder, by their names and their `.nfo` files."""

import os
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from matinee.data.entries import Entry
from matinee.sources.owned.nfo import Nfo, read_nfo
from matinee.sources.tables.files import VIDEOS
from matinee.sources.tables.table import located

SHELVED_FILES = (*VIDEOS, ".iso", ".strm", ".m2ts", ".mts", ".vob", ".flv", ".divx")
DISC_FOLDERS = ("bdmv", "video_ts")
DISC_NUMBER = re.compile(r"[-. _]*(cd|dvd|part|pt|dis[ck])[-. _]?\d$", re.IGNORECASE)
FOLDER_NFO = "movie"  # the stem of the one that speaks for a whole folder
SERIES_NFO = "tvshow.nfo"
NAMING = ("title", "year", "original", "imdb", "tmdb")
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


@dataclass(frozen=True)
class Shelved:
    entry: Entry  # it names the film, and says nothing of it
    folder: Path
    stem: str  # of its video, unless the folder is its own
    files: Sequence[str]  # those in the folder that are about it
    nfo: Nfo | None = None

    @property
    def viewing(self) -> Entry | None:
        """What its `.nfo` file says that the owner did."""
        said = self.nfo.opinion if self.nfo else None
        return replace(self.entry, stars=said.stars, plays=said.plays, time=said.time) if said else None


def shelf(root: Path) -> list[Shelved]:
    """The films in folders such as `Heat (1995)` or files such as `Heat.1995.1080p.mkv`."""
    films: list[Shelved] = []
    for place, folders, files in islice(os.walk(root), MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "@")) and not EXTRAS.fullmatch(name))
        for film in _films_in(Path(place), folders, sorted(files)):
            films.append(replace(film, entry=replace(film.entry, file=root.name, row=len(films) + 1)))
    return films


def broken_notes(films: Sequence[Shelved]) -> list[str]:
    broken = [film.stem or film.folder.name for film in films if film.nfo and film.nfo.is_broken]
    if not broken:
        return []
    return [f"{len(broken):,} .nfo files cannot be read, so their films go by name ({located(broken, 'film')})."]


def _films_in(folder: Path, folders: list[str], files: list[str]) -> Iterator[Shelved]:
    """Of one folder. The inner folders that turn out to be films are taken out of `folders`."""
    for name in list(folders):
        if film := _shelved_folder(folder / name):
            folders.remove(name)
            yield film
    nfos = _nfos(folder, files)
    stems = _videos(files)
    if len(stems) == 1 and FOLDER_NFO in nfos:
        nfos.setdefault(stems[0], nfos.pop(FOLDER_NFO))
    described = {stem for stem, nfo in nfos.items() if nfo.is_of_a_film}
    undescribed = {stem for stem in stems if DISC_NUMBER.sub("", stem) not in described}
    for stem in sorted(described | undescribed):
        entry = replace(shelved(stem), television=bool(SEASON.search(stem)))
        yield _described(Shelved(entry, folder, stem, _named_after(stem, files)), nfos.get(stem))


def _shelved_folder(folder: Path) -> Shelved | None:
    """None for a folder that merely holds films."""
    _, folders, files = next(os.walk(folder), ("", [], []))
    if any(name.lower() == SERIES_NFO for name in files):
        return Shelved(replace(shelved(folder.name), television=True), folder, "", ())
    nfos = {stem: nfo for stem, nfo in _nfos(folder, files).items() if nfo.is_of_a_film}
    for disc in (folder / name for name in folders if name.lower() in DISC_FOLDERS):
        nfos = nfos or _nfos(disc, [path.name for path in disc.glob("*")])
    if len({nfo.film.facts["title"] for nfo in nfos.values() if "title" in nfo.film.facts}) > 1:
        return None
    entry = _film_of_folder(folder, folders, files)
    is_alone = len({DISC_NUMBER.sub("", stem) for stem in _videos(files)}) <= 1
    if not entry and (FOLDER_NFO in nfos or folder.name in nfos) and is_alone:
        entry = shelved(folder.name)
    if not entry:
        return None
    fullest = max(nfos.values(), key=lambda nfo: (nfo.opinion is not None, len(nfo.film.facts)), default=None)
    return _described(Shelved(entry, folder, "", sorted(files)), fullest)


def _nfos(folder: Path, files: list[str]) -> dict[str, Nfo]:
    """By stem."""
    paths = (folder / name for name in sorted(files) if name.lower().endswith(".nfo") and not name.startswith("."))
    wanted = (path for path in paths if path.is_file() and not EXTRAS.fullmatch(path.stem))
    return {FOLDER_NFO if path.stem.lower() == FOLDER_NFO else path.stem: read_nfo(path) for path in wanted}


def _named_after(stem: str, files: list[str]) -> list[str]:
    """As "Heat.en.srt" and "Heat-poster.jpg" are, and "Heat 2.jpg" is not. The files are in order."""
    return [name for mark in "-." for name in files[bisect(files, stem + mark) : bisect(files, f"{stem}{mark}\uffff")]]


def _described(film: Shelved, nfo: Nfo | None) -> Shelved:
    """What its `.nfo` file calls it outweighs its name on disk."""
    if nfo and nfo.is_other:
        return replace(film, entry=replace(film.entry, television=True))
    if not nfo or not (nfo.is_of_a_film or nfo.opinion):
        return film
    named = {field: value for field in NAMING if (value := getattr(nfo.film.entry, field))}
    return replace(film, entry=replace(film.entry, television=False, **named), nfo=nfo)


def _videos(names: list[str]) -> list[str]:
    stems = (Path(name).stem for name in names if name.lower().endswith(SHELVED_FILES) and not name.startswith("."))
    return sorted(stem for stem in stems if not EXTRAS.fullmatch(stem))


def _film_of_folder(folder: Path, folders: list[str], files: list[str]) -> Entry | None:
    """The film that a folder is named after; None for a folder that merely holds films."""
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
