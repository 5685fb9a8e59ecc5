"""What TMDB's API knows of a film."""

import json
import os
import re
import ssl
import threading
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPSHandler, Request, build_opener

from matinee.data import titles
from matinee.data.errors import MatineeError
from matinee.data.films import Film
from matinee.sources.catalogues import joins
from matinee.sources.tables import cells, values

URL = "https://api.themoviedb.org/3"
KEYS = "https://www.themoviedb.org/settings/api"
NOTICE = (
    "This product uses TMDB and the TMDB APIs but is not endorsed, certified, or otherwise approved by TMDB. "
    "Your use of its data is subject to https://www.themoviedb.org/api-terms-of-use"
)
PACE = 1 / 30  # seconds between requests; TMDB allows about 40 a second
TIMEOUT = 10.0
PAUSES = (0.0, 1.0, 3.0, 10.0)  # before each try
LONGEST_WAIT = 120  # seconds of a Retry-After that are honoured
MAX_REPLY = 2**23
Facts = dict[str, Any]  # cells by field, as in `Films`; empty for a film that TMDB lacks


class UnansweredError(Exception):
    """Worth asking again another time. The message never holds the URL, as that may hold the key."""


class Tmdb:
    """Many threads may ask at once. They share one pace."""

    def __init__(self, key: str) -> None:
        self._key = key.strip().removeprefix("Bearer ")
        if not re.fullmatch(r"[\w.-]+", self._key, re.ASCII):
            raise MatineeError(f"That is not a TMDB key. Copy your API key or read access token from {KEYS}")
        self._url = (os.environ.get("MATINEE_TMDB_URL") or URL).rstrip("/")
        if not self._url.startswith(("https://", "http://")):
            raise MatineeError(f"MATINEE_TMDB_URL must be an address such as {URL}")
        self._opener = build_opener(HTTPSHandler(context=ssl.create_default_context()))
        self._lock, self._next = threading.Lock(), 0.0
        self.stopped = threading.Event()

    def facts(self, film: Film) -> Facts:
        """By its TMDB id; else by its IMDb id; else, if it has neither, by its title and year."""
        tmdb, imdb = film.text("tmdb"), film.text("imdb")
        try:
            facts = self._details(tmdb) if tmdb else {}
            if facts and not is_of(facts, film):
                facts = {}
            if not facts and imdb:
                found = self._get(f"find/{imdb}", external_source="imdb_id").get("movie_results")
                return self._details(found[0]["id"]) if found else {}
            if not facts and not tmdb and film.year:
                id = best(self._get("search/movie", query=film.title, year=film.year).get("results", []), film)
                return self._details(id) if id else {}
        except (KeyError, TypeError, AttributeError, ValueError):
            raise UnansweredError("its reply made no sense") from None
        return facts

    def _details(self, id: int | str) -> Facts:
        reply = self._get(f"movie/{int(id)}", append_to_response="credits,keywords")
        return facts_of(reply) if reply else {}

    def _get(self, path: str, **query: Any) -> Any:
        """Empty if there is no such thing."""
        is_token = "." in self._key
        request = Request(f"{self._url}/{path}?{urlencode(query if is_token else query | {'api_key': self._key})}")
        if is_token:
            request.add_unredirected_header("Authorization", f"Bearer {self._key}")
        for pause in PAUSES:
            self._wait(pause)
            try:
                with self._opener.open(request, timeout=TIMEOUT) as reply:
                    return json.loads(reply.read(MAX_REPLY))
            except HTTPError as error:
                error.close()
                if error.code == 401:
                    raise MatineeError(f"TMDB refused the key. Check it at {KEYS}") from None
                if error.code == 404:
                    return {}
                if error.code == 429:
                    self._hold(error.headers.get("Retry-After", ""))
                cause = f"it answered with status {error.code}"
            except OSError as error:
                reason = getattr(error, "reason", error)
                cause = "it timed out" if isinstance(reason, TimeoutError) else f"no connection: {reason}"
            except (HTTPException, ValueError):
                cause = "its reply made no sense"
        raise UnansweredError(cause.replace(self._key, "..."))

    def _hold(self, retry_after: str) -> None:
        seconds = min(asked, LONGEST_WAIT) if (asked := values.number(retry_after)) >= 0 else PAUSES[-1]
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)

    def _wait(self, pause: float) -> None:
        while not self.stopped.wait(pause):
            with self._lock:
                if (pause := self._next - time.monotonic()) <= 0:
                    self._next = time.monotonic() + PACE
                    return
        raise UnansweredError("stopped")


def facts_of(reply: Any) -> Facts:
    def text(name: str, record: Any = reply) -> str:
        return cells.title(record.get(name) or "").strip()

    def names(records: Any) -> str:
        return "|".join(dict.fromkeys(name for each in records or () if (name := text("name", each).replace("|", " "))))

    credits = reply.get("credits") or {}
    spoken = [text("iso_639_1", language) for language in reply.get("spoken_languages") or ()]
    return {
        "tmdb": str(int(reply["id"])),
        "imdb": cells.imdb(text("imdb_id")),
        "title": text("title"),
        "aka": text("original_title").replace("|", " ") if text("original_title") != text("title") else "",
        "year": cells.year(text("release_date")),
        "runtime": cells.runtime(str(reply.get("runtime"))),
        "overview": cells.text(text("overview")),
        "tagline": text("tagline"),
        "series": text("name", reply.get("belongs_to_collection") or {}),
        "poster": cells.poster(text("poster_path")),
        "genres": names(reply.get("genres")),
        "keywords": names((reply.get("keywords") or {}).get("keywords")),
        "cast": names(credits.get("cast", [])[: cells.BILLED]),
        "director": names(each for each in credits.get("crew", []) if each.get("job") == "Director"),
        "languages": cells.languages("|".join([text("original_language"), *spoken])),
    }


def names_of(film: Film) -> list[str]:
    """None, where the id stands in for a title."""
    return [film.title, *film.values("aka")] if film.title != film.text("id") or film.year else []


def is_of(facts: Facts, film: Film) -> bool:
    """Catalogues hold some wrong ids, such as a series' number, which means another film here."""
    if facts["imdb"] and facts["imdb"] == film.text("imdb"):
        return True
    return joins.agree(names_of(film), [name for name in (facts["title"], facts["aka"]) if name])


def best(results: Any, film: Film) -> int | None:
    """The one result with the film's title and nearly its year. Nobody checks it, so a doubtful one is none."""
    keys = set(map(titles.key, names_of(film)))
    found = [
        (result.get("vote_count") or 0, gap, int(result["id"]))
        for result in results
        if not keys.isdisjoint(titles.key(result.get(name) or "") for name in ("title", "original_title"))
        if (gap := abs((cells.year(result.get("release_date") or "") or 0) - (film.year or 0))) <= 1
    ]
    found.sort(reverse=True)
    if len(found) < 2:
        return found[0][2] if found else None
    (votes, gap, id), rivals = found[0], found[1:]
    same_year = [rival_votes for rival_votes, rival_gap, _ in rivals if not rival_gap]
    if gap:
        return id if not same_year and votes > 10 * rivals[0][0] else None
    return id if not same_year or votes > 10 * same_year[0] else None
