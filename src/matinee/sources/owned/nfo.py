"""One `.nfo` file, as Kodi, Jellyfin, Radarr and tinyMediaManager write them: XML, addresses, or both."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from matinee.data.entries import MAX_PLAYS, Entry
from matinee.data.opinions import truth
from matinee.sources.owned import TOP_MARK, OwnedFilm, seconds_of, stars_of
from matinee.sources.tables import cells
from matinee.sources.tables.files import File, encoding_of
from matinee.sources.tables.limits import MB

ROOT = re.compile(r"<(movie|tvshow|episodedetails|season|musicvideo|album|artist)[\s>/]", re.IGNORECASE)
END = re.compile(r"</movie\s*>", re.IGNORECASE)
BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
ADDRESSES = {
    "imdb": re.compile(r"imdb\.com/(?:\w\w/)?title/(tt\d{7,9})", re.IGNORECASE),
    "tmdb": re.compile(r"themoviedb\.org/movie/(\d+)", re.IGNORECASE),
}


@dataclass(frozen=True)
class Nfo:
    film: OwnedFilm = field(default_factory=lambda: OwnedFilm({}))
    opinion: Entry | None = None  # the owner's, if they played or rated it; it names no film
    is_other: bool = False  # it is of television or music
    is_broken: bool = False

    @property
    def is_of_a_film(self) -> bool:
        return bool(self.film.facts) or self.is_broken


def read_nfo(path: Path) -> Nfo:
    try:
        content = File(path.name, path).read(MB)
    except OSError:
        return Nfo(is_broken=True)
    return parse(content.decode(encoding_of(content) or "utf_8", errors="replace"))


def parse(text: str) -> Nfo:
    """Only the `movie` element is parsed, so a document's own entities are never declared, let alone expanded."""
    start = ROOT.search(text)
    if not start:
        return Nfo(OwnedFilm.of(_addressed(text)))
    if start[1].lower() != "movie":
        return Nfo(is_other=True)
    end = END.search(text, start.start())
    stop = end.end() if end else len(text)
    try:
        movie = fromstring(BARE_AMPERSAND.sub("&amp;", CONTROLS.sub(" ", text[start.start() : stop])))
    except ParseError:
        return Nfo(OwnedFilm.of(_addressed(text)), is_broken=True)
    for element in movie.iter():
        element.tag = element.tag.lower()
    facts = _facts(movie)
    facts |= {site: id for site, id in _addressed(text[stop:]).items() if not facts[site]}
    return Nfo(OwnedFilm.of(facts), _opinion(movie))


def _addressed(text: str) -> dict[str, Any]:
    return {site: found[1] for site, address in ADDRESSES.items() if (found := address.search(text))}


def _facts(movie: Element) -> dict[str, Any]:
    ids = {(each.get("type") or "").lower(): (each.text or "").strip() for each in movie.findall("uniqueid")}
    # A bare number under `id` may be any site's.
    imdb_ids = [*ids.values(), *_every(movie, "imdbid", "imdb_id", "id")]
    title = _first(movie, "title", "localtitle", "originaltitle")
    original = _first(movie, "originaltitle")
    return {
        "title": title,
        "aka": original if original != title else "",
        "year": next(filter(None, map(cells.year, _every(movie, "year", "premiered", "releasedate"))), None),
        "imdb": next((id for id in imdb_ids if id.startswith("tt")), ""),
        "tmdb": ids.get("tmdb") or ids.get("themoviedb") or _first(movie, "tmdbid"),
        "genres": _names(movie, "genre"),
        "director": _names(movie, "director"),
        "cast": _every(movie, "actor/name"),
        "keywords": _every(movie, "tag"),
        "overview": _first(movie, "plot", "outline"),
        "tagline": _first(movie, "tagline"),
        "series": _first(movie, "set/name", "set"),
        "certificate": _first(movie, "mpaa", "certification"),
        "runtime": _first(movie, "runtime"),
        "poster": _poster(movie),
        **_public_rating(movie),
    }


def _poster(movie: Element) -> str:
    """Only an address on the web: a file that came with a download may not point at the user's other files."""
    posters = (each for each in movie.findall("thumb") if each.get("aspect", "poster") == "poster")
    addresses = (cells.url((each.get("preview") or each.text or "").strip()) for each in posters)
    return re.sub("^http:", "https:", next(filter(None, addresses), ""))  # the page loads no other images


def _public_rating(movie: Element) -> dict[str, Any]:
    ratings = sorted(movie.findall("ratings/rating"), key=lambda each: each.get("default") != "true")
    if not ratings:
        return {"stars": stars_of(_number(_first(movie, "rating", "communityrating"))), "votes": _first(movie, "votes")}
    top = _number(ratings[0].get("max", "")) or TOP_MARK
    mark = _number(_first(ratings[0], "value")) * TOP_MARK / top
    return {"stars": stars_of(mark), "votes": _first(ratings[0], "votes")}


def _opinion(movie: Element) -> Entry | None:
    """`lastplayed` alone is no viewing: Kodi sets it for a film that was only begun."""
    plays = int(min(_number(_first(movie, "playcount")), MAX_PLAYS))
    stars = stars_of(_number(_first(movie, "userrating")))
    if not (plays or stars or truth(_first(movie, "watched"))):
        return None
    return Entry(stars=stars, plays=max(plays, 1), time=_seconds(_first(movie, "lastplayed")))


def _seconds(written: str) -> int:
    with suppress(ValueError, OverflowError):
        return seconds_of(datetime.fromisoformat(written))
    return 0


def _number(written: str) -> float:
    """0 for what is none."""
    return float(written.replace(",", ".")) if re.fullmatch(r"[0-9]+([.,][0-9]+)?", written) else 0


def _every(element: Element, *paths: str) -> list[str]:
    texts = ((each.text or "").strip() for path in paths for each in element.findall(path))
    return list(filter(None, texts))


def _first(element: Element, *paths: str) -> str:
    return next(iter(_every(element, *paths)), "")


def _names(movie: Element, tag: str) -> list[str]:
    """One to an element, or several in one as "Action / Drama"."""
    return [name for text in _every(movie, tag) for name in text.split(" / ")]
