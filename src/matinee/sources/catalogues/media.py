"""Subtitles, posters and trailers, in files that are named by film."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from matinee.data import titles
from matinee.data.films import Films
from matinee.data.finder import Finder
from matinee.data.languages import language_code
from matinee.data.names import fit
from matinee.data.progress import track
from matinee.sources.catalogues.reviews import opening, prose
from matinee.sources.histories.shelf import shelved
from matinee.sources.tables.files import DAMAGED, MEDIA, File, encoding_of
from matinee.sources.tables.limits import MB
from matinee.sources.tables.table import located

LONGEST = 20_000  # characters of a film's dialogue that are kept
MAX_SUBTITLES = 2**22  # characters read of one file; a long film's take a twentieth of that
NOUNS = {"dialogue": "subtitles", "poster": "posters", "trailer": "trailers"}
IMAGE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP", re.DOTALL)
# What media players add to a film's name, or use in place of it inside the film's folder.
ROLES = r"poster|cover|folder|movie|default|trailer|teaser|forced|sdh|cc|subs?|subtitles?"
NOT_POSTERS = re.compile(r"(^|[-._])(fanart|backdrop|background|banner|(clear)?(logo|art)|landscape|thumb|disc)\d*$")
SUFFIX = re.compile(r"(.*?)(?:^|\s*[-._]\s*)([a-z]+)(?:(?-i:[-_][A-Z]{2}))?[-_]?\d?", re.IGNORECASE)
TIMING = re.compile(r"^(?:[ \t]*\d+[ \t]*\n)?.*-->.*$|\{[^{}\n]*\}", re.MULTILINE)


def attached(films: Films, files: Sequence[File], report: list[str]) -> Films:
    """With the columns `dialogue`, `poster` and `trailer`. A local poster replaces a URL."""
    if not files:
        return films
    namer = Namer(films, files)
    for field, noun in NOUNS.items():
        ours = [file for file in files if MEDIA[file.suffix] == field]
        ours = [file for file in ours if not NOT_POSTERS.search(PurePosixPath(file.name).stem.lower())]
        by_film = defaultdict(list)
        strays = []
        unreadable = []
        found = {}
        for file in sorted(ours, key=rank):
            if (row := namer.film(file)) is None:
                strays.append(file.name)
            else:
                by_film[row].append(file)
        for row, options in track(f"Reading {noun}", by_film.items()):
            if cell := next(filter(None, map(cell_of, options)), ""):
                found[row] = cell
            else:
                unreadable.append(options[0].name)
        if ours:
            report.append(f"Found {noun} for {len(found):,} films.")
        for names, why in ((strays, "name no one film"), (unreadable, "cannot be read")):
            if names:
                report.append(f"Skipped {len(names):,} {noun} that {why} ({located(names, 'file')}).")
        films = films.having(field, found)
    return films


def cell_of(file: File) -> str:
    """Empty if the file is not what its name says. The server sends posters, so each must be an image."""
    try:
        if MEDIA[file.suffix] == "dialogue":
            encoding = encoding_of(file.read(MB))
            if not encoding:
                return ""
            with file.open_text(encoding) as stream:
                return dialogue(stream.read(MAX_SUBTITLES))
        head = file.read(16)
    except DAMAGED:
        return ""
    is_genuine = IMAGE.match(head) if MEDIA[file.suffix] == "poster" else head
    return str(file.path.absolute()) if is_genuine else ""


def dialogue(subtitles: str) -> str:
    """What is said. Of a long film, lines from all through it."""
    if "-->" not in subtitles:
        return ""
    lines = [line for cue in TIMING.split(subtitles) if (line := prose(cue))]
    share = min(1, LONGEST / (len(" ".join(lines)) or 1))
    return opening(" ".join(line for at, line in enumerate(lines) if at * share % 1 < share), LONGEST)


def readings(stem: str) -> Iterator[tuple[str, str]]:
    """A name, then the same without each of its suffixes such as `.en` or `-poster`, and that suffix."""
    yield stem, ""
    while (found := SUFFIX.fullmatch(stem)) and (re.fullmatch(ROLES, found[2].lower()) or language_code(found[2])):
        stem = found[1]
        yield stem, found[2].lower()


def rank(file: File) -> tuple[bool, bool]:
    """Of one film's files: English and whole subtitles first, and a poster or trailer that says it is one."""
    suffixes = {suffix for _, suffix in readings(PurePosixPath(file.name).stem)}
    foreign = bool({language_code(suffix) for suffix in suffixes if not re.fullmatch(ROLES, suffix)} - {None, "en"})
    return foreign or "forced" in suffixes, not re.search("poster|trailer", file.name.lower())


class Namer:
    """Which film a file's name means. A doubtful name means none."""

    def __init__(self, films: Films, files: Sequence[File]) -> None:
        self.finder = Finder(films, fit(films))
        numbered = defaultdict[tuple[str, str], list[bool]](list)
        for file in files:
            name = list(readings(PurePosixPath(file.name).stem))[-1][0] or file.path.parent.name
            numbered[self.kin(file)].append(name.isdecimal())
        self.numbered = {kin for kin, marks in numbered.items() if 2 * sum(marks) >= len(marks)}

    @staticmethod
    def kin(file: File) -> tuple[str, str]:
        return MEDIA[file.suffix], file.name.partition("/")[0] if "/" in file.name else ""

    def film(self, file: File) -> int | None:
        path = PurePosixPath(file.name)
        names = [name for name, _ in readings(path.stem)]
        folders = [*path.parent.parts[::-1], file.path.absolute().parents[len(path.parts) - 1].name][:2]
        dated = [folder for folder in folders if re.search(r"\(\d{4}\)|tt\d{7}", folder)]
        if dated:  # in a film's own folder, `poster.jpg` and `1.jpg` are that film's
            names = dated[:1]
        elif not names[-1]:  # the name is nothing but suffixes
            names = folders[:1] + [name for name in names if not re.fullmatch(ROLES, name)]
        rows = (self.called(name, self.kin(file) in self.numbered) for name in names if name)
        return next((row for row in rows if row is not None), None)

    def called(self, name: str, numbered: bool) -> int | None:
        """Among files named by id, 300.jpg is film 300. Among files named by title, it is the film called 300."""
        by_id = self.finder.by_id(name)
        if name.isdecimal() and numbered:
            return by_id
        namesakes = self.finder.names.titled(titles.key(name))
        if by_id is not None and not (name.isdecimal() and namesakes):
            return by_id
        if len(namesakes) == 1:
            return namesakes.pop()
        entry = shelved(name)
        if not (entry.year or entry.imdb or entry.tmdb):
            return None
        [match] = self.finder.judge([entry])
        return None if match.others else match.row
