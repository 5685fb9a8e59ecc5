"""What TMDB has answered, kept as it comes so that nothing is asked twice."""

import json
import sqlite3
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager

from matinee.data import titles
from matinee.data.errors import MatineeError
from matinee.data.films import Film
from matinee.data.home import home
from matinee.data.progress import report
from matinee.sources.services.http import RequestError
from matinee.sources.services.tmdb import Facts, Tmdb, names_of

LIFETIME = 180 * 86_400  # seconds; TMDB's terms allow six months
THREADS = 8
MAX_CONSECUTIVE_FAILURES = 8  # films in a row that go unanswered before TMDB is taken to be down


@contextmanager
def opened() -> Iterator[sqlite3.Connection]:
    path = home() / "tmdb.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db:
            with db:
                db.execute("CREATE TABLE IF NOT EXISTS replies (name TEXT PRIMARY KEY, time REAL, facts TEXT)")
                db.execute("DELETE FROM replies WHERE time < ?", [time.time() - LIFETIME])
            yield db
    except sqlite3.Error as error:
        raise MatineeError(f"Cannot use TMDB's saved replies: {error}. If it happens again, delete {path}") from error


def name_of(film: Film, facts: Facts | None = None) -> str:
    """All that an answer depends on, so that any library finds it. Empty if there is nothing to ask by.

    With `facts`, the name that the film will have once they have filled its gaps.
    """
    facts = facts or {}
    ids = [film.text(link) or facts.get(link, "") for link in ("tmdb", "imdb")]
    title = titles.key(film.title if names_of(film) else facts.get("title", ""))
    if any(ids):
        return " ".join([*ids, title])
    return f"{title} ({film.year})" if film.year else ""


def known(films: list[Film]) -> dict[int, Facts]:
    """By row, for the films that were asked about before."""
    with opened() as db:
        found = {
            film.row: db.execute("SELECT facts FROM replies WHERE name = ?", [name_of(film)]).fetchone()
            for film in films
        }
    return {row: json.loads(saved[0]) for row, saved in found.items() if saved}


def fetch(films: list[Film], tmdb: Tmdb) -> list[str]:
    """Ask about the films, in order, and save each answer. Gives the cause for each that went unanswered."""
    causes = []
    in_a_row = 0
    unsaved: list[tuple[Film, Facts]] = []  # "no such film" is not believed of a server that has answered nothing else
    with opened() as db, ThreadPoolExecutor(THREADS) as pool:
        try:
            asked = {pool.submit(tmdb.facts, film): film for film in films}
            for done, answer in enumerate(as_completed(asked), 1):
                try:
                    unsaved.append((asked.pop(answer), answer.result()))
                    in_a_row = 0
                except RequestError as error:
                    causes.append(str(error))
                    in_a_row += 1
                    if in_a_row == min(MAX_CONSECUTIVE_FAILURES, len(films)):
                        raise
                if unsaved and (len(unsaved) >= MAX_CONSECUTIVE_FAILURES or done == len(films)):
                    tmdb.check_address()
                while unsaved and tmdb.has_answered:
                    save(db, *unsaved.pop())
                report("Asking TMDB", done / len(films))
        except RequestError as error:
            raise MatineeError(
                f"TMDB is not answering ({error}). Its answers so far are saved: run this again to go on."
            ) from None
        finally:
            tmdb.stop()
            pool.shutdown(cancel_futures=True)
    return causes


def save(db: sqlite3.Connection, film: Film, facts: Facts) -> None:
    names = {name_of(film), name_of(film, facts)}
    with db:
        db.executemany("REPLACE INTO replies VALUES (?, ?, ?)", [(n, time.time(), json.dumps(facts)) for n in names])
