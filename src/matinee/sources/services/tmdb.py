"""What TMDB's API knows of a film."""

import json
import os
import re
import threading
import time
from http import HTTPStatus
from typing import Any, NamedTuple

from matinee.data import sameness
from matinee.data.errors import MatineeError
from matinee.data.films import Film
from matinee.sources.services import http
from matinee.sources.tables import cells, values

URL = "https://api.themoviedb.org/3"
KEYS = "https://www.themoviedb.org/settings/api"
NOTICE = (
    "This product uses TMDB and the TMDB APIs but is not endorsed, certified, or otherwise approved by TMDB. "
    "Your use of its data is subject to https://www.themoviedb.org/api-terms-of-use"
)
PACE = 1 / 30  # seconds between requests; TMDB allows about 40 a second
TIMEOUT = 10.0
LONGEST_WAIT = 120  # seconds of a Retry-After that are honoured
MAX_REPLY = 2**23  # bytes, unpacked
CLEAR_LEAD = 10  # times the votes of a namesake
ANY_IMDB_ID = "tt0000001"
SENSELESS = "its reply made no sense"
Facts = dict[str, Any]  # cells by field, as in `Films`; empty for a film that TMDB lacks


class Tmdb:
    """Many threads may ask at once. They share one pace."""

    def __init__(self, key: str) -> None:
        self._key = key.strip().removeprefix("Bearer ")
        if not re.fullmatch(r"[\w.-]+", self._key, re.ASCII):
            raise MatineeError(f"That is not a TMDB key. Copy your API key or read access token from {KEYS}")
        self._url = (os.environ.get("MATINEE_TMDB_URL") or URL).rstrip("/")
        if not self._url.startswith(("https://", "http://")):
            raise MatineeError(f"MATINEE_TMDB_URL must be an address such as {URL}")
        self._client = http.session()
        if "." in self._key:  # a read access token
            self._client.headers["Authorization"] = f"Bearer {self._key}"
        else:
            self._client.params = {"api_key": self._key}
        self._lock = threading.Lock()
        self._next_turn = 0.0
        self._stopped = threading.Event()
        self.has_answered = False  # as only TMDB would. Until then, a 404 may come from a wrong address

    def stop(self) -> None:
        self._stopped.set()
        self._client.close()

    def facts(self, film: Film) -> Facts:
        """By its TMDB id; else by its IMDb id; else, if it has neither, by its title and year."""
        try:
            return self._facts(film)
        except (KeyError, TypeError, AttributeError, ValueError):
            raise http.RequestError(SENSELESS) from None

    def check_address(self) -> None:
        """Ask what TMDB always has an answer to."""
        if not self.has_answered:
            self._get(f"find/{ANY_IMDB_ID}", external_source="imdb_id")
        if not self.has_answered:
            raise MatineeError(f"TMDB's API is not at {self._url}. Unset MATINEE_TMDB_URL, or write it like {URL}")

    def _facts(self, film: Film) -> Facts:
        tmdb = film.text("tmdb")
        imdb = film.text("imdb")
        facts = self._details(tmdb) if tmdb else {}
        if facts and is_of(facts, film):
            return facts
        if imdb:
            found = self._get(f"find/{imdb}", external_source="imdb_id").get("movie_results")
            return self._details(found[0]["id"]) if found else {}
        if not tmdb and film.year:
            id = best(self._get("search/movie", query=film.title, year=film.year).get("results", []), film)
            return self._details(id) if id else {}
        return {}

    def _details(self, id: int | str) -> Facts:
        reply = self._get(f"movie/{int(id)}", append_to_response="credits,keywords")
        return facts_of(reply) if reply else {}

    def _get(self, path: str, **query: Any) -> Any:
        """Empty if there is no such thing."""
        try:
            return http.retrying(sleep=self._stopped.wait)(self._get_once, path, query)
        except http.CertificateError as error:
            raise MatineeError(f"Cannot reach TMDB: {error}.") from None

    def _get_once(self, path: str, query: dict[str, Any]) -> Any:
        self._wait_for_turn()
        with http.get(self._client, f"{self._url}/{path}", TIMEOUT, params=query) as reply:
            if reply.status_code == HTTPStatus.UNAUTHORIZED:
                raise MatineeError(f"TMDB refused the key. Check it at {KEYS}")
            if reply.status_code == HTTPStatus.NOT_FOUND:
                return {}
            if reply.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                self._hold(reply.headers.get("Retry-After", ""))
            http.check_status(reply)
            body = reply.raw.read(MAX_REPLY, decode_content=True)
        try:
            answer = json.loads(body)
        except ValueError:
            raise http.PassingError(SENSELESS) from None
        if not isinstance(answer, dict) or answer.keys().isdisjoint(("id", "results", "movie_results")):
            raise http.RequestError(SENSELESS)
        self.has_answered = True
        return answer

    def _hold(self, retry_after: str) -> None:
        asked = values.number(retry_after)
        seconds = min(asked, LONGEST_WAIT) if asked >= 0 else http.PAUSES[-1]
        with self._lock:
            self._next_turn = max(self._next_turn, time.monotonic() + seconds)

    def _wait_for_turn(self) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            with self._lock:
                pause = self._next_turn - time.monotonic()
                if pause <= 0:
                    self._next_turn = time.monotonic() + PACE
                    return
        raise http.RequestError("stopped")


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
    return sameness.titles_agree(names_of(film), [name for name in (facts["title"], facts["aka"]) if name])


class Result(NamedTuple):
    votes: int
    is_same_year: bool
    id: int


def best(results: Any, film: Film) -> int | None:
    """The one result with the film's title and nearly its year. Nobody checks it, so a doubtful one is none."""
    found = []
    for result in results:
        names = [result.get(name) or "" for name in ("title", "original_title")]
        year = cells.year(result.get("release_date") or "")
        if sameness.same_title(names_of(film), names) and sameness.years_agree(year, film.year):
            found.append(Result(result.get("vote_count") or 0, year == film.year, int(result["id"])))
    if not found:
        return None
    first, *rivals = sorted(found, reverse=True)
    if first.is_same_year:
        rivals = [rival for rival in rivals if rival.is_same_year]
    elif any(rival.is_same_year for rival in rivals):
        return None
    return first.id if not rivals or first.votes > CLEAR_LEAD * rivals[0].votes else None
