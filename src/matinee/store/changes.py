"""What a library has been told since its sources were written: ratings, changes to films, and erasures."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matinee.data.entries import latest_rating
from matinee.data.errors import MatineeError
from matinee.store.database import Database, Session, insert, storable

REVISION = "SELECT max(revision) FROM matinee_films WHERE lineage = ?"
FILMS = "SELECT names, facts, added, revision FROM matinee_films WHERE lineage = ? ORDER BY revision"
RATINGS = "SELECT person, film, stars, time, rated FROM matinee_ratings WHERE lineage = ?"
ERASED = "SELECT person FROM matinee_erased WHERE lineage = ?"
UNWANTED = "SELECT person, film FROM matinee_unwanted WHERE lineage = ?"
# By the hour, so that a busy service's are few enough to read for each answer.
VIEWINGS = """SELECT film, max(time), count(*) FROM matinee_ratings
    WHERE lineage = ? AND time > ? AND time <= ? AND (stars IS NULL OR stars > 0 OR time > rated)
    GROUP BY film, time / 3600 ORDER BY 2, 1"""
TURN_DOWN = f"{insert('matinee_unwanted', ('lineage', 'person', 'film'))} ON CONFLICT DO NOTHING"
RATE = f"""{insert("matinee_ratings", ("lineage", "person", "film", "stars", "time", "rated"))}
    ON CONFLICT (lineage, person, film) DO UPDATE
    SET stars = excluded.stars, time = excluded.time, rated = excluded.rated"""
REMOVED = 0.0  # in place of stars: the person took back their rating and their viewings until then
PEOPLE_A_QUERY = 500  # well within either engine's limit on a statement's values


class Event(NamedTuple):
    """A rating or a watch, as it was sent."""

    person: str
    film: str  # a reference, as `live.references` makes them
    stars: float | None
    time: int | None


class Rated(NamedTuple):
    """What a person's events about one film add up to."""

    person: str
    film: str
    stars: float | None = None
    time: int = 0  # of the latest event
    rated: int = 0  # of the stars

    def after(self, event: Event, now: int) -> "Rated":
        """With one more event. An undated one counts only if it says something new, so that a retry is harmless."""
        is_removed = self.stars == REMOVED and self.time == self.rated
        if event.time is None and self.time and not is_removed and event.stars in (None, self.stars):
            return self
        earliest = self.time + 1 if is_removed else self.time
        when = event.time or max(now, earliest)
        stars, rated = latest_rating([(self.stars, self.rated), (event.stars, when)])
        return self._replace(stars=stars, time=max(self.time, when), rated=rated)


@dataclass(frozen=True)
class FilmChange:
    names: list[str]  # every reference that the film has gone by
    facts: dict[str, Any] = field(default_factory=dict)  # cells of the catalogue, and "withdrawn"
    added: int = 0  # for a film that no source had, the revision at which it came
    revision: int = 0

    @property
    def key(self) -> str:
        return self.names[0]

    @property
    def withdrawn(self) -> bool:
        return bool(self.facts.get("withdrawn"))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True)
class Changes:
    database: Database
    lineage: str

    def revision(self) -> int:
        """Rises with each change to a film."""
        rows = self.database.read(REVISION, self.lineage, quick=True)
        return int(rows[0][0] or 0) if rows else 0

    def exist(self) -> bool:
        tables = "matinee_films", "matinee_ratings", "matinee_erased", "matinee_unwanted"
        return any(self.database.read(f"SELECT 1 FROM {t} WHERE lineage = ? LIMIT 1", self.lineage) for t in tables)

    def films(self, session: Session | None = None) -> list[FilmChange]:
        """The latest last."""
        rows = (session.run if session else self.database.read)(FILMS, self.lineage)
        return [FilmChange(json.loads(names), json.loads(facts), *rest) for names, facts, *rest in rows]

    def save_films(self, session: Session, changes: Iterable[FilmChange]) -> None:
        rows = [(self.lineage, c.key, json.dumps(c.names), json.dumps(c.facts), c.added, c.revision) for c in changes]
        session.many("DELETE FROM matinee_films WHERE lineage = ? AND film = ?", [row[:2] for row in rows])
        session.many(insert("matinee_films", ("lineage", "film", "names", "facts", "added", "revision")), rows)

    def ratings(self, person: str | None = None) -> list[Rated]:
        """One person's or everyone's, oldest first."""
        if person is None:
            rows = self.database.read(RATINGS, self.lineage)
        else:
            rows = self.database.read(f"{RATINGS} AND person = ?", self.lineage, storable(person))
        return sorted(map(Rated._make, rows), key=lambda rating: (rating.time, rating.film))

    def viewings(self, after: int, until: int) -> list[tuple[str, int, int]]:
        """A film, a time and how many people watched it about then; oldest first."""
        return [(film, when, count) for film, when, count in self.database.read(VIEWINGS, self.lineage, after, until)]

    def unwanted(self, person: str | None = None) -> list[tuple[str, str]]:
        """Each person and film that they turned down, of one person or of everyone."""
        if person is None:
            rows = self.database.read(UNWANTED, self.lineage)
        else:
            rows = self.database.read(f"{UNWANTED} AND person = ?", self.lineage, storable(person))
        return [(who, film) for who, film in rows]

    def allow(self, person: str, film: str) -> None:
        """Take back that the person turned the film down."""
        with self.database.write() as session:
            statement = "DELETE FROM matinee_unwanted WHERE lineage = ? AND person = ? AND film = ?"
            session.run(statement, self.lineage, storable(person), film)

    def rate(
        self, batch: Sequence[Event], key: str | None = None, content: str = "", unwanted: Sequence[Event] = ()
    ) -> bool:
        """Store all of a batch or none. False if its key was used before, for the same `content`."""
        dated = [event for event in batch if event.time]
        watches = [event for event in batch if not event.time and not event.stars]
        # Of undated ratings of one film only the last is applied, or a retry would replay the changes of mind.
        last = {(event.person, event.film): event for event in batch if not event.time and event.stars}
        with self.database.write() as session:
            if key is not None and not self._claim(session, key, content):
                return False
            before = self._stored(session, sorted({event.person for event in batch}))
            after = dict(before)
            now = int(time.time())
            for event in [*dated, *watches, *last.values()]:
                pair = event.person, event.film
                after[pair] = after.get(pair, Rated(*pair)).after(event, now)
            session.many(RATE, [(self.lineage, *rated) for pair, rated in after.items() if rated != before.get(pair)])
            session.many(TURN_DOWN, [(self.lineage, event.person, event.film) for event in unwanted])
        return True

    def _stored(self, session: Session, people: list[str]) -> dict[tuple[str, str], Rated]:
        stored = {}
        for start in range(0, len(people), PEOPLE_A_QUERY):
            some = people[start : start + PEOPLE_A_QUERY]
            for row in session.run(f"{RATINGS} AND person IN ({', '.join('?' * len(some))})", self.lineage, *some):
                stored[row[0], row[1]] = Rated(*row)
        return stored

    def _claim(self, session: Session, key: str, content: str) -> bool:
        sent = self.lineage, digest(key)
        earlier = session.run("SELECT content FROM matinee_batches WHERE lineage = ? AND name = ?", *sent)
        if not earlier:
            session.run(insert("matinee_batches", ("lineage", "name", "content")), *sent, digest(content))
        elif earlier[0][0] != digest(content):
            raise MatineeError("That key was used for other ratings. Give each batch a key of its own.")
        return not earlier

    def erase(self, person: str) -> None:
        """Only a digest of the id stays, to know the person again in source files."""
        with self.database.write() as session:
            for table in ("matinee_ratings", "matinee_unwanted"):
                session.run(f"DELETE FROM {table} WHERE lineage = ? AND person = ?", self.lineage, storable(person))
            erased = insert("matinee_erased", ("lineage", "person"))
            session.run(f"{erased} ON CONFLICT DO NOTHING", self.lineage, digest(person))

    def erased(self, person: str | None = None) -> set[str]:
        """The digests of everyone erased, or of this person if they are."""
        if person is None:
            rows = self.database.read(ERASED, self.lineage)
        else:
            rows = self.database.read(f"{ERASED} AND person = ?", self.lineage, digest(person))
        return {hidden for (hidden,) in rows}
