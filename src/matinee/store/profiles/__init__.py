"""Saved people: what they imported, what they did in Matinee, and their corrections of matches."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from matinee.data.entries import KINDS, Entry, FilmKey, Kind, taste
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import Film
from matinee.data.finder import Finder
from matinee.data.matching import Match, without_namesakes
from matinee.data.options import Filters
from matinee.data.ratings import Taste
from matinee.data.typed import typed
from matinee.store.database import Database, Row, Session, storable
from matinee.store.folder import token
from matinee.store.profiles import corrections, imports, layers, tables, tastes
from matinee.store.profiles.corrections import CORRECTIONS, NO_FILM, Corrections, MatchCache, spelling
from matinee.store.profiles.export import as_csv
from matinee.store.profiles.imports import IMPORTS, Import
from matinee.store.profiles.layers import OWN, FilmState, Stack
from matinee.store.profiles.tables import ENTRIES, checked

MARKS: dict[str, Kind] = {"seen": "watched", "watchlist": "watchlist", "not-interested": "not interested"}
IMPORT_ID_LENGTH = 8  # short enough to type
SUGGESTED_NAMES = 10
AGE_LIMIT = "age_limit"  # among the settings
INCOMING = "incoming"  # the origin of a service's new entries, while they are compared with its old ones
Query = Callable[..., list[Row]]  # runs a statement, on its own or within a transaction
Step = Callable[[Stack, Entry, int], Stack]  # from a film's stack, the film and the time, to its new stack


@dataclass(frozen=True)
class SavedFilm:
    entries: list[Entry]  # at most one of each kind
    row: int | None  # in the library, if it is there

    @property
    def state(self) -> FilmState:
        return FilmState.of(self.entries)

    @property
    def date(self) -> int:
        return max(entry.date for entry in self.entries)


class Profiles:
    """`finder` gives the library that tells which entries are one film. Without it, only their spelling does.

    A write makes the profile if need be. With `create=False` it raises `NotFoundError` instead.
    """

    def __init__(self, database: Database | None = None, finder: Callable[[], Finder] | None = None) -> None:
        self.database = database or Database()
        self._finder = finder
        self._cache: MatchCache | None = None

    # Whole profiles

    def names(self) -> list[str]:
        return sorted(name for (name,) in self.database.read("SELECT name FROM matinee_profiles"))

    def revision(self, name: str) -> str | None:
        """Changes whenever the profile's meaning may have; None if there is no such profile."""
        rows = self.database.read("SELECT revision FROM matinee_profiles WHERE name = ?", checked(name))
        return str(rows[0][0]) if rows else None

    def create(self, name: str) -> bool:
        """Start an empty profile. False if the name is taken."""
        name = checked(name)
        with self.database.write() as session:
            return tables.start(session, name)

    def delete(self, name: str) -> None:
        with self._writing(name, create=False) as session:
            for table in ("matinee_profile_entries", "matinee_imports", "matinee_uploads", "matinee_tastes"):
                session.run(f"DELETE FROM {table} WHERE profile = ?", checked(name))
            session.run("DELETE FROM matinee_profiles WHERE name = ?", checked(name))

    def settings(self, name: str) -> dict[str, Any]:
        return self._settings(self.database.read, name)

    def configure(self, name: str, settings: Mapping[str, Any], *, create: bool = True) -> None:
        """Change the given settings, whose values are any JSON. None removes one."""
        with self._writing(name, create) as session:
            changed = self._settings(session.run, name) | dict(settings)
            kept = {setting: value for setting, value in changed.items() if value is not None}
            session.run("UPDATE matinee_profiles SET settings = ? WHERE name = ?", json.dumps(kept), checked(name))
            tables.touch(session, checked(name))

    def age_limit(self, name: str) -> int | None:
        age: int | None = self.settings(name).get(AGE_LIMIT)
        return age

    @typed
    def limit_age(self, name: str, age: int | None, *, create: bool = True) -> None:
        """Keep every list for this profile, alone or in a group, to films known to suit the age. None lifts it."""
        checked_age = Filters(age_limit=age).age_limit
        self.configure(name, {AGE_LIMIT: None if checked_age is None else int(checked_age)}, create=create)

    # Reading

    def films(self, name: str, finder: Finder | None = None) -> list[SavedFilm]:
        """Each film of the profile once, oldest first."""
        self._require(self.database.read, name)
        films = []
        for film, stack in self._stacks(self.database.read, name, finder=finder).items():
            if entries := layers.visible(stack):
                films.append(SavedFilm(entries, None if isinstance(film, str) else film))
        return sorted(films, key=lambda film: film.date)

    def matched(self, name: str, finder: Finder | None = None) -> tuple[list[Entry], list[int | None]]:
        """One entry for each film and kind, oldest first, and the row of each in the library."""
        pairs = [(entry, film.row) for film in self.films(name, finder) for entry in film.entries]
        pairs.sort(key=lambda pair: pair[0].date)
        return [entry for entry, _ in pairs], [row for _, row in pairs]

    def taste(self, name: str, finder: Finder, edition: str = "") -> Taste:
        """What the profile says of a library's films. With the library's `edition`, slow matching is done only once."""
        revision = self.revision(name)
        found = tastes.kept(self.database, name, edition) if edition else None
        if found is None:
            cache = self._cache_for(finder)
            earlier_misses = cache.misses
            saved, rows = self.matched(name, finder)
            found = without_namesakes(taste(name, saved, rows), saved, self.judge(saved, finder))
            if edition and cache.misses - earlier_misses >= tastes.WORTH_KEEPING:
                tastes.keep(self.database, found, revision, edition)
        return replace(found, age_limit=self.age_limit(name))

    def entries(self, name: str) -> list[Entry]:
        return self.matched(name)[0]

    def state(self, name: str, film: Film | Entry) -> FilmState:
        self._require(self.database.read, name)
        return layers.state_of(self._stack(self.database.read, name, _named(film)))

    def export(self, name: str) -> str:
        """CSV that `read_history` reads back, with the corrections applied."""
        self._require(self.database.read, name)
        known = Corrections(self.database.read(CORRECTIONS))
        stacks = self._stacks(self.database.read, name).values()
        entries = []
        for stack in chain.from_iterable(map(layers.told_apart, stacks)):
            for entry in layers.visible(stack):
                right = known.of(entry)
                entries.append(tables.with_film(entry, right) if right and right != NO_FILM else entry)
        return as_csv(sorted(entries, key=lambda entry: entry.date))

    # A person's own steps

    @typed
    def rate(self, name: str, film: Film | Entry, stars: float, *, create: bool = True) -> None:
        _check_stars(stars)
        self._take(name, film, lambda stack, entry, now: layers.rated(stack, entry, float(stars), now), create)

    @typed
    def mark(self, name: str, film: Film | Entry, kind: Kind, *, create: bool = True) -> None:
        """As watched (any stars stay), on the watchlist, or not interested."""
        if kind not in KINDS:
            raise MatineeError(f"A film can be marked as {' or '.join(KINDS)}, not {kind!r}.")

        def marked(stack: Stack, entry: Entry, now: int) -> Stack:
            return layers.noted(stack, replace(entry, kind=kind, time=now))

        self._take(name, film, marked, create)

    @typed
    def clear_stars(self, name: str, film: Film | Entry) -> int:
        """Take away a film's stars and its like, and leave it seen. Gives 1 if it had either."""

        def cleared(stack: Stack, entry: Entry, now: int) -> Stack:
            state = replace(layers.state_of(stack), rating=None, rated=0, liked=False)
            return layers.restored(stack, entry, state, now)

        return self._take(name, film, cleared, create=False)

    @typed
    def remove(self, name: str, film: Film | Entry, kind: Kind | None = None) -> int:
        """Forget a film, or one kind of entry about it, through later imports too. Gives 1 if it was there."""
        kinds = [kind] if kind else KINDS
        return self._take(name, film, lambda stack, entry, now: layers.removed(stack, entry, kinds, now), create=False)

    @typed
    def restore(self, name: str, film: Film | Entry, state: FilmState, *, create: bool = True) -> int:
        """Put a film in exactly this state, such as one that `state` gave before a step. Gives 1 if it was not."""
        if state.rating is not None:
            _check_stars(state.rating)
        if not state.seen and (state.rating is not None or state.liked):
            raise MatineeError("A film with stars or a like has been seen.")
        return self._take(name, film, lambda stack, entry, now: layers.restored(stack, entry, state, now), create)

    @typed
    def remove_outside(self, name: str, title: str) -> int:
        """Forget the films of this title that the library lacks, and give how many. The year may be left out."""
        lacking = [film.entries[0] for film in self.films(name) if film.row is None]
        meant = [entry for entry in lacking if spelling(title) in (spelling(str(entry)), spelling(entry.title))]
        return sum(self.remove(name, entry) for entry in meant)

    # Imports

    @typed
    def add(self, name: str, entries: Iterable[Entry]) -> int:
        """Import entries, and give how many films were new or changed."""
        return self.import_entries(name, entries).changed

    @typed
    def import_entries(
        self,
        name: str,
        entries: Iterable[Entry],
        source: str = "",
        *,
        corrected: Mapping[str, Entry] | None = None,
        create: bool = True,
    ) -> Import:
        """Import entries. Later ratings stay, and so does what the person removed.

        `corrected` gives spellings their films, as `correct` does, in the same transaction.
        """
        record = Import(token()[:IMPORT_ID_LENGTH], storable(source), int(time.time()))
        layer = imports.layer_of(entries, record.origin)
        self._stacks(self.database.read, name, layer)  # the slow matching, before other writers have to wait
        with self._writing(name, create) as session:
            for written, film in (corrected or {}).items():
                corrections.remember(session, written, film)
            films = self._stacks(session.run, name, layer)
            record = imports.counted(record, films)
            held = {entry for stack in films.values() for entry in stack if entry.origin != record.origin}
            if not record.changed and held.issuperset(layer):
                return replace(record, id="")
            tables.insert_entries(session, checked(name), layer)
            imports.insert_record(session, checked(name), record)
            tables.touch(session, checked(name))
        return record

    def imports(self, name: str) -> list[Import]:
        """Those that can be undone, oldest first."""
        self._require(self.database.read, name)
        return [Import(*row) for row in self.database.read(IMPORTS, checked(name))]

    @typed
    def undo_import(self, name: str, id: str | None = None) -> Import:
        """Take back an import, by default the latest. Other imports and the person's own steps stay."""
        with self._writing(name, create=False) as session:
            records = [Import(*row) for row in session.run(IMPORTS, checked(name))]
            meant = [record for record in records if id in (None, record.id)]
            if not meant:
                which = "to undo" if id is None else repr(id)
                raise NotFoundError(f"Profile {name} has no import {which}.", [record.id for record in records])
            record = meant[-1]
            effect = imports.counted(Import(record.id, record.source, record.time), self._stacks(session.run, name))
            tables.delete_origin(session, checked(name), record.origin)
            session.run("DELETE FROM matinee_imports WHERE profile = ? AND id = ?", checked(name), record.id)
            tables.touch(session, checked(name))
        return effect

    @typed
    def sync(
        self,
        name: str,
        service: str,
        entries: Iterable[Entry],
        *,
        about: Iterable[Entry] | None = None,
        create: bool = True,
    ) -> int:
        """Replace all that a service said before with what it says now, and give how many films differ.

        If it now knows only the films of `about`, what it said of others stays: a deleted film has still been seen.
        """
        origin = storable(f"service:{service}")
        if about is not None:
            entries = [*self._forgotten(name, origin, about), *entries]
        incoming = imports.layer_of(entries, INCOMING)
        self._stacks(self.database.read, name, incoming)
        with self._writing(name, create) as session:
            films = self._stacks(session.run, name, incoming).values()
            changed = 0
            for stack in films:
                before = [entry for entry in stack if entry.origin != INCOMING]
                after = [entry for entry in stack if entry.origin != origin]
                changed += imports.differs(before, after)
            earlier = {entry for stack in films for entry in stack if entry.origin == origin}
            if earlier != set(incoming):
                tables.delete_origin(session, checked(name), origin)
                tables.insert_entries(session, checked(name), [replace(entry, origin=origin) for entry in incoming])
                tables.touch(session, checked(name))
        return changed

    def _forgotten(self, name: str, origin: str, about: Iterable[Entry]) -> list[Entry]:
        """The origin's entries of other films than these, which are told by their `id` or their spelling."""
        known = {naming for film in about for naming in (film.id, film.identity) if naming}
        stored = map(tables.entry_of, self.database.read(ENTRIES, checked(name)))
        return [entry for entry in stored if entry.origin == origin and known.isdisjoint((entry.id, entry.identity))]

    # Corrections

    def match(self, entries: Sequence[Entry], finder: Finder) -> list[int | None]:
        """`Finder.match`, after the remembered corrections."""
        return self._match(self.database.read, entries, finder)

    def judge(self, entries: Sequence[Entry], finder: Finder) -> list[Match]:
        """`Finder.judge`, after the remembered corrections."""
        return self._judge(self.database.read, entries, finder)

    @typed
    def correct(self, written: str, film: Film | None) -> None:
        """From now on, in every history, take rows that read "Title (1995)" for this film, or for none."""
        corrections.check_spelling(written)  # so that a refusal makes no database
        with self.database.write() as session:
            corrections.remember(session, written, NO_FILM if film is None else Entry.of(film))

    @typed
    def uncorrect(self, written: str) -> None:
        with self.database.write() as session:
            corrections.forget(session, written)

    def corrections(self) -> dict[str, Entry | None]:
        known = Corrections(self.database.read(CORRECTIONS)).written
        return {written: None if known[written] == NO_FILM else known[written] for written in sorted(known)}

    # What the above share

    def _take(self, name: str, film: Film | Entry, step: Step, create: bool) -> int:
        """Take one step with one film, in one transaction. Gives 1 if the film's state changed."""
        entry = _named(film)
        self._stack(self.database.read, name, entry)  # the slow matching, before other writers have to wait
        with self._writing(name, create) as session:
            before = self._stack(session.run, name, entry)
            after = step(before, entry, int(time.time()))
            tables.delete_entries(session, checked(name), [each for each in before if not layers.is_imported(each)])
            tables.insert_entries(session, checked(name), [each for each in after if not layers.is_imported(each)])
            tables.touch(session, checked(name))
        return int(layers.state_of(before) != layers.state_of(after))

    @contextmanager
    def _writing(self, name: str, create: bool) -> Iterator[Session]:
        if create:
            checked(name)
        else:
            self._require(self.database.read, name)  # so that a refusal makes no database either
        with self.database.write() as session:
            if create:
                tables.start(session, checked(name))
            else:
                self._require(session.run, name)  # it may have been deleted just now
            yield session

    def _settings(self, query: Query, name: str) -> dict[str, Any]:
        self._require(query, name)
        rows = query("SELECT settings FROM matinee_profiles WHERE name = ?", checked(name))
        return dict(json.loads(rows[0][0])) if rows else {}

    def _require(self, query: Query, name: str) -> None:
        if query("SELECT 1 FROM matinee_profiles WHERE name = ?", checked(name)):
            return
        names = sorted(each for (each,) in query("SELECT name FROM matinee_profiles"))
        message = f"There is no profile called {name!r}. Start one with `matinee rate` or `matinee import`."
        raise NotFoundError(message, names[:SUGGESTED_NAMES])

    def _stacks(
        self, query: Query, name: str, extra: Sequence[Entry] = (), finder: Finder | None = None
    ) -> dict[FilmKey, Stack]:
        """The profile's stored entries and some more, by film."""
        entries = [*map(tables.entry_of, query(ENTRIES, checked(name))), *extra]
        if finder is None and self._finder is not None:
            finder = self._finder()
        rows = [None] * len(entries) if finder is None else self._match(query, entries, finder)
        return layers.stacks(entries, rows)

    def _stack(self, query: Query, name: str, film: Entry) -> Stack:
        """What is stored about one film, under any spelling."""
        stacks = self._stacks(query, name, [film]).values()
        return next(stack[:-1] for stack in stacks if stack[-1] is film)

    def _match(self, query: Query, entries: Sequence[Entry], finder: Finder) -> list[int | None]:
        return [match.row for match in self._judge(query, entries, finder)]

    def _judge(self, query: Query, entries: Sequence[Entry], finder: Finder) -> list[Match]:
        known = Corrections(query(CORRECTIONS))
        return self._cache_for(finder).judge([known.of(entry) or entry for entry in entries])

    def _cache_for(self, finder: Finder) -> MatchCache:
        cache = self._cache
        if cache is None or cache.finder is not finder:
            cache = self._cache = MatchCache(finder)
        return cache


def _named(film: Film | Entry) -> Entry:
    """An entry of the person's own that names the film, and says nothing of it yet."""
    if isinstance(film, Film):
        return tables.as_stored(Entry.of(film), OWN)
    return tables.as_stored(tables.with_film(Entry(television=film.television, typed=film.typed), film), OWN)


def _check_stars(stars: float) -> None:
    if isinstance(stars, bool) or not 0.5 <= stars <= 5:
        raise MatineeError(f"A rating is from 0.5 to 5 stars, not {stars:g}.")
