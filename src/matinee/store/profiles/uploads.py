"""Exports that have been read, and wait in the database to be checked and saved. Any worker can then answer for one."""

import json
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace

from matinee.data.entries import Entry
from matinee.data.errors import NotFoundError
from matinee.data.films import Film
from matinee.store.database import Session, insert
from matinee.store.folder import token
from matinee.store.profiles import Profiles, corrections
from matinee.store.profiles.imports import Import
from matinee.store.profiles.tables import checked

LIFETIME_S = 6 * 3600  # long enough to check a big export with breaks
MAX_WAITING = 50  # beyond this many, the oldest go
MAX_WAITING_SIZE = 200 * 10**6  # characters in all, likewise
GONE = "That upload has been discarded or has expired. Send the file again."


@dataclass(frozen=True)
class Upload:
    id: str
    filename: str
    service: str
    entries: list[Entry]
    notes: list[str]
    choices: dict[int, Entry] = field(default_factory=dict)  # by the number of a film: what the person says it is

    def films(self) -> dict[int, list[int]]:
        """The places in `entries` of each film's rows, by the film's number from 1.

        Rows are grouped by spelling and not by match, so that a wrong match cannot hide behind a right one.
        """
        places = defaultdict(list)
        for place, entry in enumerate(self.entries):
            places[entry.identity].append(place)
        return dict(enumerate(places.values(), 1))


class Uploads:
    def __init__(self, profiles: Profiles) -> None:
        self.profiles = profiles
        self.database = profiles.database

    def hold(self, filename: str, service: str, entries: list[Entry], notes: list[str]) -> Upload:
        upload = Upload(token(), filename, service, entries, notes)
        history = json.dumps([filename, service, list(map(asdict, entries)), notes])
        with self.database.write() as session:
            _sweep(session)
            statement = insert("matinee_uploads", ("id", "time", "profile", "history", "choices"))
            session.run(statement, upload.id, int(time.time()), "", history, "{}")
        return upload

    def get(self, id: str) -> Upload:
        statement = "SELECT history, choices FROM matinee_uploads WHERE id = ? AND time > ?"
        rows = self.database.read(statement, id, int(time.time()) - LIFETIME_S) if id.isalnum() else []
        if not rows:
            raise NotFoundError(GONE)
        filename, service, entries, notes = json.loads(rows[0][0])
        choices = {int(number): Entry(**film) for number, film in json.loads(rows[0][1]).items()}
        return Upload(id, filename, service, [Entry(**entry) for entry in entries], notes, choices)

    def choose(self, id: str, number: int, film: Film | None) -> Upload:
        """Say which film one of an upload's is, or that it is none of the library's. Nothing counts until saving."""
        return self._set_choice(id, number, corrections.NO_FILM if film is None else Entry.of(film))

    def unchoose(self, id: str, number: int) -> Upload:
        return self._set_choice(id, number, None)

    def save(self, id: str, name: str, create: bool = True) -> Import:
        """Import an upload, and remember its choices as corrections. It stays, so that saving again is harmless."""
        upload = self.get(id)
        films = upload.films()
        entries = list(upload.entries)
        corrected = {}
        for number, film in upload.choices.items():
            for place in films[number]:
                if corrections.is_chosen(entries[place]):  # its id would outrank the correction
                    entries[place] = replace(entries[place], id="")
                corrected[str(entries[place])] = film
        record = self.profiles.import_entries(name, entries, upload.filename, corrected=corrected, create=create)
        with self.database.write() as session:  # so that deleting the profile takes the upload too
            session.run("UPDATE matinee_uploads SET profile = ? WHERE id = ?", checked(name), id)
        return record

    def discard(self, id: str) -> None:
        self.get(id)
        with self.database.write() as session:
            session.run("DELETE FROM matinee_uploads WHERE id = ?", id)
            _sweep(session)

    def _set_choice(self, id: str, number: int, film: Entry | None) -> Upload:
        if number not in self.get(id).films():
            raise NotFoundError(f"That upload has no film number {number}.")
        with self.database.write() as session:
            for (stored,) in session.run("SELECT choices FROM matinee_uploads WHERE id = ?", id):
                choices = json.loads(stored)
                choices.pop(str(number), None)
                if film is not None:
                    choices[str(number)] = asdict(film)
                session.run("UPDATE matinee_uploads SET choices = ? WHERE id = ?", json.dumps(choices), id)
        return self.get(id)


def _sweep(session: Session) -> None:
    """Forget the uploads that have expired, and the oldest of those beyond the limits."""
    session.run("DELETE FROM matinee_uploads WHERE time <= ?", int(time.time()) - LIFETIME_S)
    newest_first = session.run("SELECT id, length(history) FROM matinee_uploads ORDER BY time DESC")
    size = 0
    for count, (id, length) in enumerate(newest_first, 1):
        size += length
        if count > MAX_WAITING or size > MAX_WAITING_SIZE:
            session.run("DELETE FROM matinee_uploads WHERE id = ?", id)
