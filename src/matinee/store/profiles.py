"""Saved people, and their corrections of matches."""

import csv
import io
import time
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, get_args

from matinee.data.entries import Entry, Kind, merged
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import Film
from matinee.data.finder import Finder
from matinee.data.titles import key, split_year, spreadsheet_safe
from matinee.data.typed import typed
from matinee.store.database import Database, Row, Session, insert
from matinee.store.folder import token

FILM = ("title", "year", "original", "imdb", "tmdb", "id")  # the first fields of Entry, in its order
FIELDS = (*FILM, "kind", "stars", "liked", "time", "plays", "television", "typed")
ENTRIES = f"SELECT {', '.join(FIELDS)} FROM matinee_entries WHERE profile = ?"
DELETE = "DELETE FROM matinee_entries WHERE profile = ? AND kind = ? AND film = ?"
MARKS: dict[str, Kind] = {"seen": "watched", "watchlist": "watchlist", "not-interested": "not interested"}
LONGEST_NAME = 64
LONGEST_TEXT = 300  # of a title; PostgreSQL cannot index much more


class Profiles:
    def __init__(self, database: Database | None = None) -> None:
        self.database = database or Database()

    def names(self) -> list[str]:
        return sorted(name for (name,) in self.database.read("SELECT name FROM matinee_profiles"))

    def revision(self, name: str) -> str | None:
        """Changes whenever the profile's meaning may have; None if there is no such profile."""
        rows = self.database.read("SELECT revision FROM matinee_profiles WHERE name = ?", checked(name))
        return str(rows[0][0]) if rows else None

    def entries(self, name: str) -> list[Entry]:
        """Oldest first."""
        rows = self.database.read(f"{ENTRIES} ORDER BY time, place", checked(name))
        if not rows:
            self._require(name)
        return [entry_of(row) for row in rows]

    def matched(self, name: str, finder: Finder) -> tuple[list[Entry], list[int | None]]:
        """The entries, and the film of each in one library."""
        entries = self.entries(name)
        return entries, self.match(entries, finder)

    @typed
    def add(self, name: str, entries: Iterable[Entry]) -> int:
        """Import entries, creating the profile if need be, and give how many were new or changed.

        Of two ratings of a film the more recent stays, so an old export never undoes a correction.
        """
        name, fresh = checked(name), [entry_of(row_of(entry)) for entry in entries]
        with self.database.write() as session:
            return save(session, name, fresh, session.run(ENTRIES, name))

    @typed
    def rate(self, name: str, film: Film, stars: float) -> None:
        if isinstance(stars, bool) or not 0.5 <= stars <= 5:
            raise MatineeError(f"A rating is from 0.5 to 5 stars, not {stars:g}.")
        self._note(name, Entry.of(film, stars=float(stars)))

    @typed
    def mark(self, name: str, film: Film, kind: Kind) -> None:
        """As watched (any stars stay), on the watchlist, or not interested."""
        if kind not in get_args(Kind):
            raise MatineeError(f"A film can be marked as {' or '.join(get_args(Kind))}, not {kind!r}.")
        self._note(name, Entry.of(film, kind=kind))

    @typed
    def remove(self, name: str, film: Film | str, finder: Finder, kind: Kind | None = None) -> int:
        """Forget a film under every spelling, or an unmatched entry by its title, and give how many entries went."""

        def is_meant(entry: Entry, row: int | None) -> bool:
            if isinstance(film, Film):
                return row == film.row
            spellings = spelling(entry.title, entry.year), spelling(entry.title, None)
            return row is None and spelling(*split_year(film)) in spellings

        held = zip(*self.matched(name, finder), strict=True)
        gone = [entry for entry, row in held if kind in (None, entry.kind) and is_meant(entry, row)]
        if gone:
            with self.database.write() as session:
                session.many(DELETE, [(checked(name), entry.kind, entry.identity) for entry in gone])
                session.run("UPDATE matinee_profiles SET revision = ? WHERE name = ?", token(), checked(name))
        return len(gone)

    def delete(self, name: str) -> None:
        self._require(name)
        with self.database.write() as session:
            session.run("DELETE FROM matinee_entries WHERE profile = ?", checked(name))
            session.run("DELETE FROM matinee_profiles WHERE name = ?", checked(name))

    def export(self, name: str) -> str:
        """CSV that `read_history` reads back."""
        out, corrections = io.StringIO(), self._corrections()
        writer = csv.writer(out)
        writer.writerow([*FILM, "kind", "stars", "liked", "date", "plays", "television", "typed"])
        for entry in self.entries(name):
            if (right := correction(entry, corrections)) and right.title:
                entry = replace(entry, **{field: getattr(right, field) for field in FILM})
            cells = dict(zip(FIELDS, row_of(entry), strict=True))
            cells["time"] = datetime.fromtimestamp(entry.time, UTC).isoformat() if entry.time else ""
            writer.writerow([spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells.values()])
        return out.getvalue()

    def match(self, entries: Sequence[Entry], finder: Finder) -> list[int | None]:
        """`Finder.match`, after the remembered corrections."""
        corrections = self._corrections()
        return finder.match(correction(entry, corrections) or entry for entry in entries)

    @typed
    def correct(self, written: str, film: Film | None) -> None:
        """From now on, in every history, take rows that read "Title (1995)" for this film, or for none."""
        if not written.strip():  # it would stand for every row that has only an id
            raise MatineeError("Give the title as the row spells it.")
        right = row_of(Entry() if film is None else Entry.of(film))[: len(FILM)]
        with self.database.write() as session:
            wrong = forget(session, written)
            session.run(insert("matinee_corrections", ("spelling", "written", *FILM)), wrong, storable(written), *right)

    @typed
    def uncorrect(self, written: str) -> None:
        with self.database.write() as session:
            forget(session, written)

    def corrections(self) -> dict[str, Entry | None]:
        rows = self.database.read(f"SELECT written, {', '.join(FILM)} FROM matinee_corrections")
        return {written: Entry(*film) if any(film) else None for written, *film in sorted(rows, key=lambda r: r[0])}

    def _corrections(self) -> dict[str, Entry]:
        return {spelling(*split_year(written)): film or Entry() for written, film in self.corrections().items()}

    def _note(self, name: str, entry: Entry) -> None:
        name, entry = checked(name), entry_of(row_of(entry))
        with self.database.write() as session:
            # It must outrank imported rows, whose dates may be ahead of our clock.
            latest = session.run("SELECT max(time) FROM matinee_entries WHERE profile = ?", name)[0][0] or 0
            stored = session.run(f"{ENTRIES} AND kind = ? AND film = ?", name, entry.kind, entry.identity)
            save(session, name, [replace(entry, time=max(int(time.time()), latest))], stored, always=True)

    def _require(self, name: str) -> None:
        if self.revision(name) is None:
            message = f"There is no profile called {name!r}. Start one with `matinee rate` or `matinee import`."
            raise NotFoundError(message, self.names()[:10])


def save(session: Session, name: str, entries: list[Entry], stored: list[Row], always: bool = False) -> int:
    before = {(entry.kind, entry.identity): entry for entry in map(entry_of, stored)}
    after = dict(before)
    for entry in entries:
        old = after.get(slot := (entry.kind, entry.identity), entry)
        after[slot] = merged(old, entry) if entry.time >= old.time else merged(entry, old)
    changed = {slot: entry for slot, entry in after.items() if always or entry != before.get(slot)}
    last = session.run("SELECT max(place) FROM matinee_entries WHERE profile = ?", name)[0][0] or 0
    session.many(DELETE, [(name, *slot) for slot in changed if slot in before])
    rows = [(name, entry.identity, place, *row_of(entry)) for place, entry in enumerate(changed.values(), last + 1)]
    session.many(insert("matinee_entries", ("profile", "film", "place", *FIELDS)), rows)
    then = "UPDATE SET revision = excluded.revision" if changed else "NOTHING"
    session.run(
        f"INSERT INTO matinee_profiles (name, revision) VALUES (?, ?) ON CONFLICT (name) DO {then}", name, token()
    )
    return len(changed)


def forget(session: Session, written: str) -> str:
    wrong = spelling(*split_year(storable(written)))
    session.run("DELETE FROM matinee_corrections WHERE spelling = ?", wrong)
    session.run("UPDATE matinee_profiles SET revision = ?", token())
    return wrong


def correction(entry: Entry, corrections: dict[str, Entry]) -> Entry | None:
    """A film that was chosen from a library needs none."""
    if not corrections or (entry.id and not entry.typed):
        return None
    return corrections.get(spelling(entry.title, entry.year))


def spelling(title: str, year: int | None) -> str:
    return f"{key(title)}|{year or ''}"


@typed
def checked(name: str) -> str:
    """Names are the same in any letter case."""
    name = unicodedata.normalize("NFC", name.strip().lower())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or "/" in name:
        raise MatineeError(f"A profile's name has 1 to {LONGEST_NAME} printable characters and no slash.")
    return name


def storable(text: str) -> str:
    return text[:LONGEST_TEXT].replace("\0", "").encode(errors="replace").decode()


def row_of(entry: Entry) -> Row:
    cells = (getattr(entry, field) for field in FIELDS)
    return tuple(storable(c) if isinstance(c, str) else int(c) if isinstance(c, bool) else c for c in cells)


def entry_of(row: Sequence[Any]) -> Entry:
    title, year, original, imdb, tmdb, id, kind, stars, liked, when, plays, television, typed = row
    return Entry(title, year, original, imdb, tmdb, id, kind, stars, liked > 0, when, plays, television > 0, typed > 0)
