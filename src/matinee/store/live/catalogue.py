"""Stored changes to films, laid over one catalogue."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import Any

import numpy as np

from matinee.data.arrays import Arrays, Texts, strip_prefix
from matinee.data.films import Film, Films
from matinee.data.names import Names
from matinee.store.changes import FilmChange
from matinee.store.live.references import Reference

DROPPED = "dropped"  # a library's record of the withdrawn films that it lacks


def dropped_of(arrays: Arrays) -> set[str]:
    dropped = strip_prefix(DROPPED, arrays)
    return set(Texts(**dropped)) if dropped else set()


class Overlay:
    """`dropped` are the keys of films that the build left out: a lookalike that remains is not to be taken for one."""

    def __init__(self, names: Names, changes: Sequence[FilmChange], dropped: Collection[str] = ()) -> None:
        self.names = names
        self.size = len(names.films)  # new films get the rows from here on
        self.rows: dict[str, int | None] = {}  # by reference
        self.changes: dict[int, FilmChange] = {}  # by row, the latest
        self.absent: dict[str, FilmChange] = {}  # by id
        self.corrected: set[int] = set()  # rows that were known by their id, though a title or year differs
        self._added: dict[str, int] = {}  # the rows of new films, by id
        self._facts: dict[int, dict[str, Any]] = {}  # by row, all that has changed
        for change in sorted(changes, key=lambda change: change.added):  # so that a new film keeps its row
            self._place(change, was_dropped=change.key in dropped)
        for change in changes:
            self._apply(change)
        withdrawn = sorted(row for row, facts in self._facts.items() if facts.get("withdrawn"))
        self.withdrawn = np.array(withdrawn, np.int32)

    def row(self, reference: str) -> int | None:
        if reference not in self.rows:
            self.rows[reference] = self._find([Reference.parse(reference)])
        return self.rows[reference]

    def edits(self) -> dict[int, dict[str, Any]]:
        """Every cell of each film that differs from the catalogue's, in the order of their rows."""
        edited = {}
        for row, facts in sorted(self._facts.items()):
            old = cells_of(self.names.films[row]) if row < self.size else {}
            changed = {name: cell for name, cell in facts.items() if name != "withdrawn"}
            new = {name: cell for name, cell in (old | changed).items() if cell}
            if new != old:
                edited[row] = new
        return edited

    def _place(self, change: FilmChange, was_dropped: bool) -> None:
        """Find the film's row, give it a new one, or note it as absent."""
        references = [Reference.parse(name) for name in reversed(change.names)]
        id = references[0].id
        # Sources that know nothing of a film that was added live may give its id to another.
        row = None if was_dropped else self._find(references, may_be_corrected=not change.added)
        stays_out = was_dropped and change.withdrawn
        if row is None and change.added and not stays_out and self.names.with_id("id", id) is None:
            row = self._added.setdefault(id, self.size + len(self._added))
        self.rows |= dict.fromkeys(change.names, row)
        if row is None:
            self.absent[id] = change

    def _apply(self, change: FilmChange) -> None:
        row = self.rows[change.key]
        if row is None:
            return
        self.changes[row] = change
        naming = Reference.parse(change.names[-1]).facts() if row >= self.size else {}
        self._facts[row] = naming | self._facts.get(row, {}) | change.facts

    def _find(self, references: list[Reference], may_be_corrected: bool = True) -> int | None:
        """By the surest way that finds any of a film's references."""
        ways = [Reference.by_id, Reference.by_facts]
        if may_be_corrected:
            ways.append(Reference.corrected)
        for way, reference in product(ways, references):
            row = way(reference, self.names)
            if row is not None:
                if way is Reference.corrected:
                    self.corrected.add(row)
                return row
        return None


def cells_of(film: Film) -> dict[str, Any]:
    texts = {name: text for name in film.films.texts if (text := film.text(name))}
    return texts | {name: number for name in film.films.numbers if (number := film.number(name))}


def films_of(edits: Collection[dict[str, Any]]) -> Films:
    return Films.of({name: [edit.get(name) for edit in edits] for name in sorted(set().union(*edits))})
