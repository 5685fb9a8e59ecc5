"""A stored change names its film by more than an id, since the next build's sources may number films otherwise."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from matinee.data import sameness
from matinee.data.films import Film
from matinee.data.names import Names
from matinee.data.titles import key
from matinee.store.database import LONGEST_TEXT


class Reference(NamedTuple):
    id: str
    title: str
    year: int | None
    imdb: str
    tmdb: str
    alone: bool  # no other film of the library could be taken for it, so it can be known under another id

    @classmethod
    def of(cls, facts: Mapping[str, Any], names: Names) -> Self:
        reference = cls(
            id=facts["id"],
            title=facts.get("title", "")[:LONGEST_TEXT],
            year=int(facts["year"]) if facts.get("year") else None,
            imdb=facts.get("imdb") or "",
            tmdb=facts.get("tmdb") or "",
            alone=False,
        )
        itself = names.with_id("id", reference.id)
        return reference._replace(alone=reference._lookalikes(names) <= {itself})

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*json.loads(text))

    def __str__(self) -> str:
        return json.dumps(self, ensure_ascii=False, separators=(",", ":"))

    def facts(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if name != "alone"}

    def by_id(self, names: Names) -> int | None:
        """The film with this id, if its other facts agree."""
        row = names.with_id("id", self.id)
        if row is None:
            return None
        film = names.films[row]
        linked = self._linked(film)
        if linked is not None:
            return row if linked else None
        if self.title == self.id:  # of a library without titles, nothing else is known
            return row
        years_clash = sameness.years_agree(self.year, film.year) is False
        return row if self._has_title(film, names) and not years_clash else None

    def by_facts(self, names: Names) -> int | None:
        """The one film that it can be, under any id."""
        rows = self._lookalikes(names) if self.alone else set()
        return rows.pop() if len(rows) == 1 else None

    def corrected(self, names: Names) -> int | None:
        """The film with this id, where one of its title, year and public id has been corrected and the rest stand."""
        row = names.with_id("id", self.id)
        if row is None or self._lookalikes(names):  # what it was called is still here, so the id has changed hands
            return None
        film = names.films[row]
        differences = [
            not self._has_title(film, names),
            bool(self.year and film.year and self.year != film.year),
            self._linked(film) is False,
        ]
        return row if sum(differences) <= 1 else None

    def _has_title(self, film: Film, names: Names) -> bool:
        return film.title[:LONGEST_TEXT] == self.title or film.row in self._titled(names)

    def _lookalikes(self, names: Names) -> set[int]:
        linked = {names.with_id("imdb", self.imdb), names.with_id("tmdb", self.tmdb)}
        dated = {row for row in self._titled(names) if names.films[row].year == self.year}
        return {row for row in linked | dated if row is not None and self._linked(names.films[row]) is not False}

    def _titled(self, names: Names) -> list[int]:
        return names.titled(key(self.title))

    def _linked(self, film: Film) -> bool | None:
        """Whether a public id agrees, where both have one."""
        return sameness.links_agree([(self.imdb, film.text("imdb")), (self.tmdb, film.text("tmdb"))])
