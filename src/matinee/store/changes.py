"""What a library has been told since its sources were written: ratings, changes to films, and erasures."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matinee.data.errors import MatineeError
from matinee.store.database import Database, Session, insert
from matinee.store.profiles import storable

REVISION = "SELECT max(revision) FROM matinee_films WHERE lineage = ?"
FILMS = "SELECT names, facts, added, revision FROM matinee_films WHERE lineage = ? ORDER BY revision"
RATINGS = "SELECT person, film, stars, time FROM matinee_ratings WHERE lineage = ?"
RATE = f"""{insert("matinee_ratings", ("lineage", "person", "film", "stars", "time"))}
    ON CONFLICT (lineage, person, film) DO UPDATE
    SET stars = coalesce(excluded.stars, matinee_ratings.stars), time = excluded.time"""
# So that a repeat changes nothing: a dated rating must be no older than the stored one, an undated one must differ.
IF_LATER = " WHERE excluded.time >= matinee_ratings.time"
IF_DIFFERENT = " WHERE excluded.stars <> coalesce(matinee_ratings.stars, 0)"


class Rated(NamedTuple):
    person: str
    film: str  # a reference, as `live.references` makes them
    stars: float | None
    time: int | None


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
        tables = "matinee_films", "matinee_ratings", "matinee_erased"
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
        only, values = ("", []) if person is None else (" AND person = ?", [storable(person)])
        rows = sorted(self.database.read(RATINGS + only, self.lineage, *values), key=lambda row: (row[3], row[1]))
        return list(map(Rated._make, rows))

    def rate(self, batch: Sequence[Rated], key: str | None = None, content: str = "") -> bool:
        """Store all of a batch or none. False if its key was used before, for the same `content`."""
        dated = sorted((each for each in batch if each.time), key=lambda each: each.time or 0)
        watched = [each for each in batch if not each.time and not each.stars]
        latest = {(each.person, each.film): each for each in batch if not each.time and each.stars}
        with self.database.write() as session:
            if key is not None and not self._claim(session, key, content):
                return False
            now = int(time.time())
            for rule, ratings in (IF_LATER, dated), (IF_DIFFERENT, [*watched, *latest.values()]):
                session.many(RATE + rule, [(self.lineage, r.person, r.film, r.stars, r.time or now) for r in ratings])
        return True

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
            session.run("DELETE FROM matinee_ratings WHERE lineage = ? AND person = ?", self.lineage, storable(person))
            erased = insert("matinee_erased", ("lineage", "person"))
            session.run(f"{erased} ON CONFLICT DO NOTHING", self.lineage, digest(person))

    def erased(self, person: str | None = None) -> set[str]:
        """The digests of everyone erased, or of this person if they are."""
        only, values = ("", []) if person is None else (" AND person = ?", [digest(person)])
        rows = self.database.read(f"SELECT person FROM matinee_erased WHERE lineage = ?{only}", self.lineage, *values)
        return {hidden for (hidden,) in rows}
