"""The guide: a model-written reference of films, in the text files of `films/`. docs/guide.md gives the format."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
SOURCE = "guide"  # its name among a build's sources


class Entry(NamedTuple):
    """One line, as written. Lists are joined by ";"."""

    title: str
    year: str
    aka: str
    genres: str
    director: str
    cast: str
    countries: str
    languages: str
    runtime: str
    series: str
    suits: str
    reach: str
    liking: str
    keywords: str
    overview: str
    kindred: str

    @property
    def name(self) -> str:
        """What other entries call it."""
        return f"{self.title} {self.year}"


@cache
def entries() -> list[Entry]:
    """Every entry, the most widely seen first."""
    lines = (line for file in sorted(FOLDER.glob("films/*.txt")) for line in file.read_text("utf-8").splitlines())
    found = (Entry._make(line.split("|")) for line in lines)
    return sorted(found, key=lambda entry: -float(entry.reach))
