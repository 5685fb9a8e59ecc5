"""Live changes: what a library is told between builds. They are kept in the database, and laid over what was built.

The other modules here are imported only once there is a database, so that a plain answer pays nothing for them.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from time import monotonic, time
from typing import TYPE_CHECKING, Any

import numpy as np

from matinee.data.arrays import Array, strip_prefix
from matinee.data.errors import MatineeError, NotFoundError, UnavailableError
from matinee.data.finder import Finder
from matinee.data.ratings import DAY, Ratings, Taste, Viewings
from matinee.models.fitted import Fitted
from matinee.store.location import location

if TYPE_CHECKING:
    from matinee.store.changes import Changes, FilmChange
    from matinee.store.database import Database
    from matinee.store.live.catalogue import Overlay
    from matinee.store.profiles import Profiles

MATCHING_VERSION = 1  # raise it when files are read or matched otherwise, so that kept matches are passed over
CACHED_TASTES = 2048  # profiles kept in memory
SLOW_FAILURE_S = 0.5  # a failure to reach the database that takes longer is not worth repeating for every answer
RETRY_AFTER_S = 3.0  # until it is then tried again


@dataclass(frozen=True, eq=False)
class View:
    """A library as of one revision of its films."""

    fitted: Fitted
    finder: Finder
    built: Finder
    changes: Sequence["FilmChange"] = ()
    edits: dict[int, dict[str, Any]] = field(default_factory=dict)
    edition: str = ""  # equal in any process where names mean the same rows; empty for a library in memory
    trouble: str = ""  # why the database could not be asked for later changes

    @property
    def revision(self) -> int:
        return self.changes[-1].revision if self.changes else 0

    @property
    def sampled(self) -> str:
        """A sentence that says so, if Spark built the library and left it only some people's ratings."""
        if "spark.sources" not in self.fitted.arrays:
            return ""
        held = len(self.fitted.ratings)
        people = int(self.fitted.arrays["popularity.people"])
        return f"This library was built on Spark, and keeps the ratings of only {held:,} of its {people:,} people."

    def require_database(self) -> None:
        """Fail at once, rather than wait for it again."""
        if self.trouble:
            raise UnavailableError(self.trouble)

    @cached_property
    def overlay(self) -> "Overlay":
        from matinee.store.live.catalogue import Overlay, dropped_of

        return Overlay(self.built.names, self.changes, dropped_of(self.fitted.arrays))


class Live:
    """Safe to share between threads. A library that is only in memory has no `lineage`, and takes no changes."""

    def __init__(self, fitted: Fitted, lineage: str | None = None, generation: str = "") -> None:
        fitted = replace(fitted, live_viewings=self._viewings)
        finder = Finder(fitted.films, strip_prefix("finder", fitted.arrays))
        self.lineage = lineage
        self.built = View(fitted, finder, finder, edition=generation and f"{generation} {MATCHING_VERSION}")
        self._view = self.built
        self._lock = threading.Lock()
        self._retry_at = 0.0  # when the database is next worth asking
        self._trouble = ""
        self._taste = lru_cache(CACHED_TASTES)(self._read_taste)

    @cached_property
    def database(self) -> "Database":
        from matinee.store.database import Database

        return Database()

    @cached_property
    def profiles(self) -> "Profiles":
        from matinee.store.profiles import Profiles

        return Profiles(self.database, lambda: self._view.finder)

    @cached_property
    def changes(self) -> "Changes":
        from matinee.store.changes import Changes

        if self.lineage is None:
            raise MatineeError('Only a saved library takes changes. Build it with library="FOLDER".')
        return Changes(self.database, self.lineage)

    @property
    def may_have_changes(self) -> bool:
        return self.lineage is not None and (not isinstance(self._location, Path) or self._location.exists())

    @cached_property
    def _location(self) -> str | Path:
        return location()

    def latest(self) -> View:
        """While the database is away, the last view that it gave."""
        start = monotonic()
        if start < self._retry_at:
            return replace(self._view, trouble=self._trouble)
        if self._retry_at:  # after a slow failure, one caller tries for all
            self._retry_at = start + RETRY_AFTER_S
        try:
            view = self.refresh()
        except UnavailableError as error:
            self._trouble = str(error)
            was_slow = monotonic() - start > SLOW_FAILURE_S
            self._retry_at = monotonic() + RETRY_AFTER_S if was_slow else 0.0
            return replace(self._view, trouble=self._trouble)
        self._retry_at = 0.0
        return view

    def refresh(self) -> View:
        if self.may_have_changes and self.changes.revision() > self._view.revision:
            return self.apply(self.changes.films())
        return self._view

    def apply(self, changes: Sequence["FilmChange"]) -> View:
        """Move on to the view with these changes, unless another thread has come first."""
        with self._lock:
            last = self._view
            view = replace(last, changes=changes)
            if view.revision <= last.revision:
                return last
            fitted = last.fitted
            finder = last.finder
            edition = last.edition
            edits = view.overlay.edits()
            if edits != last.edits:
                fitted = self._edited(edits)
                finder = Finder(fitted.films, strip_prefix("finder", fitted.arrays))
                edition = f"{self.built.edition} {view.revision}"
                self._taste.cache_clear()
            fitted = replace(fitted, withdrawn=view.overlay.withdrawn)
            self._view = View(fitted, finder, last.built, changes, edits, edition)
            return self._view

    def _edited(self, edits: dict[int, dict[str, Any]]) -> Fitted:
        from matinee.models.live_films import extended
        from matinee.store.live.catalogue import films_of

        if not edits:
            return self.built.fitted
        return extended(self.built.fitted, films_of(edits.values()), np.array(list(edits)))

    def taste(self, profile: str, view: View) -> Taste:
        view.require_database()
        return self._taste(profile, self.profiles.revision(profile), view.finder, view.edition)

    def _read_taste(self, profile: str, revision: str | None, finder: Finder, edition: str) -> Taste:
        """`revision` is here to be part of the cache's key."""
        return self.profiles.taste(profile, finder, edition)

    def user(self, id: str, view: View) -> Taste:
        taste = self._user(id, view)
        if taste is None:
            raise NotFoundError(f"Nobody in this library's ratings has the id {id!r}.")
        return taste

    def knows(self, id: str, view: View) -> bool:
        return self._user(id, view) is not None

    def _user(self, id: str, view: View) -> Taste | None:
        view.require_database()
        row = view.fitted.ratings.people.find(id)
        taste = None if row is None else view.fitted.ratings[row]
        if not self.may_have_changes:
            return taste
        from matinee.store.live.people import with_ratings

        if taste is not None and self.changes.erased(id):
            taste = None
        ratings = self.changes.ratings(id)
        unwanted = self.unwanted(view, id)
        if not ratings and not unwanted:
            return taste
        taste = with_ratings(taste or Taste.of(id, []), ratings, view.overlay)
        return replace(taste, unwanted=np.setdiff1d(unwanted[id], taste.films)) if unwanted else taste

    def unwanted(self, view: View, person: str | None = None) -> dict[str, Array]:
        """The films that people have turned down, for one of them or for all."""
        rows: dict[str, list[int]] = {}
        for who, film in self.changes.unwanted(person) if self.may_have_changes else ():
            if (row := view.overlay.row(film)) is not None:
                rows.setdefault(person or who, []).append(row)
        return {who: np.array(own, np.int32) for who, own in rows.items()}

    def _viewings(self, after: int) -> Viewings:
        if not self.may_have_changes:
            return Viewings.of()
        overlay = self._view.overlay
        viewings = self.changes.viewings(after, int(time()) + DAY)  # a sender's clock may be ahead, but not by more
        placed = [(overlay.row(film), when, count) for film, when, count in viewings]
        return Viewings.of([(row, when, count) for row, when, count in placed if row is not None])

    def everyone(self, view: View) -> Ratings:
        if not self.may_have_changes:
            return view.fitted.ratings
        from matinee.store.live.people import everyone

        return everyone(view.fitted.ratings, self.changes.ratings(), self.changes.erased(), view.overlay)
