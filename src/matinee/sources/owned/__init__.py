"""The films that the user owns, as a folder or a media server describes them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from matinee.data import titles
from matinee.data.entries import Entry
from matinee.data.films import LISTS
from matinee.data.opinions import LOWEST_STARS
from matinee.sources.tables import cells

TOP_MARK = 10  # Kodi, Jellyfin and Plex all rate out of this
LAST_TIME = 2**32  # a library keeps times in four bytes


@dataclass(frozen=True)
class OwnedFilm:
    facts: Mapping[str, Any]  # cells of the catalogue; only those that are known
    key: str = ""  # what its server calls it
    link: str = ""  # its page there

    @classmethod
    def of(cls, written: Mapping[str, Any], key: str = "", link: str = "") -> Self:
        """From text, lists of names and numbers, under the catalogue's names for them."""
        facts = {field: _cell(field, value) for field, value in written.items() if value}
        title, year = titles.split_year(facts.get("title", ""))
        if year and year == (facts.get("year") or year):
            facts |= {"title": title, "year": year}
        return cls({field: cell for field, cell in facts.items() if cell}, key, link)

    @property
    def entry(self) -> Entry:
        """It names the film, and says nothing of it."""
        facts = self.facts
        ids = (facts.get("imdb", ""), facts.get("tmdb", ""))
        return Entry(facts.get("title", ""), facts.get("year"), facts.get("aka", ""), *ids)


def stars_of(mark: float | None) -> float | None:
    """A mark out of ten, where 0 is none."""
    return max(mark / 2, LOWEST_STARS) if mark and 0 < mark <= TOP_MARK else None


def seconds_of(moment: datetime | None) -> int:
    """Since 1970, in UTC unless it has a zone; 0 for unknown."""
    seconds = int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) if moment else 0
    return seconds if 0 < seconds < LAST_TIME else 0


def _cell(field: str, value: Any) -> Any:
    if field in LISTS and field != "languages":
        return _joined([value] if isinstance(value, str) else value, cells.BILLED if field == "cast" else None)
    if not isinstance(value, str):
        return value
    return cells.READERS.get(field, cells.text)(cells.one_line(value))


def _joined(names: Iterable[str | None], most: int | None) -> str:
    tidy = (cells.one_line((name or "").replace("|", " ")).strip(" ,") for name in names)
    return "|".join(list(dict.fromkeys(filter(None, tidy)))[:most])
