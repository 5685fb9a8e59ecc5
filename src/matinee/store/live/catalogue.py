"""Stored changes to films, laid over one catalogue."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from matinee.data.films import LISTS, NUMBERS, TEXTS, Film, Films
from matinee.data.names import Names
from matinee.store.changes import FilmChange
from matinee.store.live.references import Reference


class Overlay:
    """`dropped` are the keys of films that the build left out: a lookalike that remains is not to be taken for one."""

    def __init__(self, names: Names, changes: Sequence[FilmChange], dropped: Collection[str] = ()) -> None:
        self.names, self.size = names, len(names.films)
        self.rows: dict[str, int | None] = {}  # by reference
        self.changes: dict[int, FilmChange] = {}  # by row, the latest
        self.absent: dict[str, FilmChange] = {}  # by id
        self._added: dict[str, int] = {}  # the rows of new films, by id
        self._facts: dict[int, dict[str, Any]] = {}  # by row, all that has changed
        for change in sorted(changes, key=lambda change: change.added):  # so that a new film keeps its row
            self._place(change, was_dropped=change.key in dropped)
        for change in changes:
            if (row := self.rows[change.key]) is not None:
                self.changes[row] = change
                first = Reference.parse(change.names[-1]).facts() if row >= self.size else {}
                self._facts[row] = first | self._facts.get(row, {}) | change.facts
        self.withdrawn = np.array(sorted(row for row, f in self._facts.items() if f.get("withdrawn")), np.int32)

    def _place(self, change: FilmChange, was_dropped: bool) -> None:
        """Find the film's row, give it a new one, or note it as absent."""
        references = [Reference.parse(name) for name in reversed(change.names)]
        id = references[0].id
        row = None if was_dropped else self._find(references)
        stays_out = was_dropped and change.withdrawn
        if row is None and change.added and not stays_out and self.names.with_id("id", id) is None:
            row = self._added.setdefault(id, self.size + len(self._added))
        self.rows |= dict.fromkeys(change.names, row)
        if row is None:
            self.absent[id] = change

    def row(self, reference: str) -> int | None:
        if reference not in self.rows:
            self.rows[reference] = self._find([Reference.parse(reference)])
        return self.rows[reference]

    def edits(self) -> dict[int, dict[str, Any]]:
        """Every cell of each film that differs from the catalogue's, in the order of their rows."""
        edited = {}
        for row, facts in sorted(self._facts.items()):
            old = cells_of(self.names.films[row]) if row < self.size else {}
            new = old | {name: cell for name, cell in facts.items() if name in (*TEXTS, *LISTS, *NUMBERS)}
            if (new := {name: cell for name, cell in new.items() if cell}) != old:
                edited[row] = new
        return edited

    def _find(self, references: list[Reference]) -> int | None:
        found = (look(each, self.names) for look in (Reference.by_id, Reference.by_facts) for each in references)
        return next((row for row in found if row is not None), None)


def cells_of(film: Film) -> dict[str, Any]:
    texts = {name: text for name in film.films.texts if (text := film.text(name))}
    return texts | {name: number for name in film.films.numbers if (number := film.number(name))}


def films_of(edits: Collection[dict[str, Any]]) -> Films:
    return Films.of({name: [edit.get(name) for edit in edits] for name in sorted(set().union(*edits))})
