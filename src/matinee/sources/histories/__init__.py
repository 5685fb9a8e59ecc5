"""Exports and lists of films, as entries."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from matinee.data.entries import Entry, Kind
from matinee.data.errors import MatineeError
from matinee.data.home import Place
from matinee.data.reading import ReadOptions, ambiguous
from matinee.sources.histories.records import Record, records_of
from matinee.sources.histories.services import EXPECTED, NETFLIX, PLAIN, SERVICES
from matinee.sources.histories.shelf import shelf
from matinee.sources.tables.reader import opened


@dataclass(frozen=True)
class History:
    service: str  # for a plain list or a folder of films, its own name
    entries: list[Entry]  # one for each row; rows about one film agree on its stars, time and plays
    notes: list[str]  # what could not be read, and where


def read_history(path: Place, reading: ReadOptions | None = None, bare_ids: bool = False) -> History:
    """A file, folder or zip. With `bare_ids`, a list of nothing but numbers holds ids, not titles such as 1917."""
    path = Path(path).expanduser()
    if path.is_dir() and (shelved := shelf(path)):
        return History(path.absolute().name, shelved, [])
    notes: list[str] = []
    with opened([path], notes) as tables:
        written = {service: [t for t in tables if service.wrote(set(t.columns))] for service in SERVICES}
        service = next((service for service in SERVICES if written[service]), PLAIN)
        own = written[service] or tables
        reading = reading or ReadOptions()
        if service.name == "Letterboxd" and len(own) == 1 and own[0].columns[-1] == "letterboxduri":
            if reading.kind:
                service = replace(service, role=lambda table, alone: reading.kind)  # type: ignore[arg-type,return-value]
            elif not any(word in own[0].path.lower() for word in ("watched", "watchlist", "films")):
                choices = {"watched": "Films I have seen", "watchlist": "Films I want to see"}
                raise ambiguous(f"Does {own[0].path} list films that you have seen, or want to see?", "kind", choices)
        records = [
            record
            for table in own
            if (role := service.role(table, len(own) == 1))
            for record in records_of(table, service, role, notes, bare_ids)
        ]
    if not records:
        raise MatineeError(" ".join([f"There are no films in {path.name}.", *notes[:1], EXPECTED]))
    entries = agreed(records)
    name = path.absolute().name if service is PLAIN else service.name
    return History(name, with_episodes(entries) if service is NETFLIX else entries, notes)


def read_list(
    path: Place, prefer: Kind | None = None, notes: list[str] | None = None, reading: ReadOptions | None = None
) -> list[Entry]:
    """The films that a file names; only those of the preferred kind, if it has any. Problems are added to `notes`."""
    history = read_history(path, reading, bare_ids=True)
    if notes is not None:
        notes += history.notes
    return [entry for entry in history.entries if entry.kind == prefer] or history.entries


def agreed(records: list[Record]) -> list[Entry]:
    """An entry for each record, with what all the records of its film settle on."""
    films = defaultdict(list)
    for record in records:
        films[record.entry.kind, record.entry.identity].append(record)
    opinions = {film: settled(group) for film, group in films.items()}
    return [replace(entry, **opinions[entry.kind, entry.identity]) for entry, _, _ in records]


def settled(records: list[Record]) -> dict[str, Any]:
    """The current rating outranks one in a diary, and the day of watching outranks the day of entry."""
    records = sorted(records, key=lambda each: (not (each.logged or each.viewed), each.viewed or each.entry.time))
    entries = [record.entry for record in records]
    logged = [record.entry.time for record in records if record.logged]
    viewed = max(record.viewed for record in records) or max(logged, default=0)
    return {
        "stars": next((entry.stars for entry in reversed(entries) if entry.stars is not None), None),
        "time": viewed or min((entry.time for entry in entries if entry.time), default=0),
        "plays": max(len(logged), *(entry.plays for entry in entries)),
        "liked": any(entry.liked for entry in entries),
    }


def with_episodes(entries: list[Entry]) -> list[Entry]:
    """Netflix marks no episode as one: it has two colons, or shares what stands before its one colon with another."""
    shows = Counter(title.partition(":")[0] for title in {entry.title for entry in entries} if ":" in title)

    def is_episode(title: str) -> bool:
        show, colon, rest = title.partition(":")
        return bool(colon) and (":" in rest or shows[show] > 1)

    return [replace(entry, television=is_episode(entry.title)) for entry in entries]
