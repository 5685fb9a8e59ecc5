"""Profiles and their entries as rows of the database."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from matinee.data.entries import Entry
from matinee.data.errors import MatineeError
from matinee.data.typed import typed
from matinee.store.database import Row, Session, insert, storable
from matinee.store.folder import token

LONGEST_NAME = 64
FILM = ("title", "year", "original", "imdb", "tmdb", "id")  # the first fields of Entry, in its order
FIELDS = (*FILM, "kind", "stars", "liked", "time", "plays", "television", "typed", "rated")
FLAGS = ("liked", "television", "typed")  # stored as numbers
ENTRIES = f"SELECT {', '.join(FIELDS)}, origin FROM matinee_profile_entries WHERE profile = ? ORDER BY place"


@typed
def checked(name: str) -> str:
    """A profile's name as it is stored. Names are the same in any letter case."""
    name = unicodedata.normalize("NFC", name.strip().lower())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or "/" in name:
        raise MatineeError(f"A profile's name has 1 to {LONGEST_NAME} printable characters and no slash.")
    return name


def row_of(entry: Entry) -> Row:
    """The cells of `FIELDS`."""
    return tuple(_cell(getattr(entry, field)) for field in FIELDS)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    return int(value) if isinstance(value, bool) else value


def entry_of(row: Sequence[Any]) -> Entry:
    """From the cells of `FIELDS` and an origin."""
    cells = dict(zip((*FIELDS, "origin"), row, strict=True))
    for flag in FLAGS:
        cells[flag] = bool(cells[flag])
    return Entry(**cells)


def as_stored(entry: Entry, origin: str) -> Entry:
    """The entry as it would be read back."""
    return entry_of([*row_of(entry), origin])


def with_film(entry: Entry, film: Entry) -> Entry:
    """The entry's opinion, about another film."""
    return replace(entry, **{field: getattr(film, field) for field in FILM})


def insert_entries(session: Session, name: str, entries: Iterable[Entry]) -> None:
    last = session.run("SELECT max(place) FROM matinee_profile_entries WHERE profile = ?", name)[0][0] or 0
    columns = ("profile", "origin", "film", "place", *FIELDS)
    rows = [(name, e.origin, e.identity, place, *row_of(e)) for place, e in enumerate(entries, last + 1)]
    session.many(insert("matinee_profile_entries", columns), rows)


def delete_entries(session: Session, name: str, entries: Iterable[Entry]) -> None:
    statement = "DELETE FROM matinee_profile_entries WHERE profile = ? AND origin = ? AND kind = ? AND film = ?"
    session.many(statement, [(name, entry.origin, entry.kind, entry.identity) for entry in entries])


def delete_origin(session: Session, name: str, origin: str) -> None:
    session.run("DELETE FROM matinee_profile_entries WHERE profile = ? AND origin = ?", name, origin)


def start(session: Session, name: str) -> bool:
    """Make the profile unless it exists, and say whether it was made."""
    if session.run("SELECT 1 FROM matinee_profiles WHERE name = ?", name):
        return False
    session.run(insert("matinee_profiles", ("name", "revision")), name, token())
    return True


def touch(session: Session, name: str) -> None:
    """Tell every process that what it remembers of the profile is out of date."""
    session.run("UPDATE matinee_profiles SET revision = ? WHERE name = ?", token(), name)
    session.run("DELETE FROM matinee_tastes WHERE profile = ?", name)
