"""The public face: a library of films, and the questions it answers."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar, cast

import numpy as np

from matinee.data import entries
from matinee.data.arrays import Array, Arrays, under
from matinee.data.entries import Entry, Kind
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import Film, Films
from matinee.data.options import READ_BY, ListOptions, RecommendOptions, SearchOptions, SimilarOptions
from matinee.data.picks import Pick, Picks
from matinee.data.ratings import Ratings, Taste
from matinee.live import Live
from matinee.ranking import lists, methods
from matinee.ranking.filters import Selection, Sieve
from matinee.ranking.likeness import Likeness
from matinee.ranking.reasons import listed
from matinee.signals.model import Model
from matinee.store.folder import Folder, Manifest

if TYPE_CHECKING:
    from matinee.evaluation import Report
    from matinee.store.profiles import Profiles

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Any])
FilmName = Film | Pick | str | int  # a title, "Title (1995)", "id:6" or "tt0113277"; a number is an id
Place = str | os.PathLike[str]
WATCHED: Kind = "watched"
Some: TypeAlias = T | Iterable[T] | None
STALE = "The database cannot be reached, so the latest changes to films may be missing."


@dataclass(frozen=True)
class Comparison:
    film: Film
    other: Film
    score: float
    why: str
    parts: dict[str, float]  # for the default method: how alike they are in each respect, from 0 to 1
    notes: list[str]


@dataclass(frozen=True)
class Matches:
    rows: list[tuple[Entry, Film | None]]
    notes: list[str]


def each(some: Any) -> list[Any]:
    """One thing may stand for a list of one."""
    return [] if some is None else list(some) if isinstance(some, Iterable) and not isinstance(some, str) else [some]


def up_to_date(method: Method) -> Method:
    """The method runs on the library as it is when called."""
    return cast(Method, wraps(method)(lambda self, *args, **options: method(self.now(), *args, **options)))


class Library:
    def __init__(
        self, manifest: Manifest, arrays: Arrays, folder: Folder | None = None, report: Sequence[str] = ()
    ) -> None:
        self.manifest, self.folder = manifest, folder
        self.report = list(report)  # what the build read, merged and skipped
        model = Model(Films.load(under("films", arrays)), Ratings.load(under("ratings", arrays)), arrays)
        if folder:
            model = replace(model, kept=partial(folder.kept, manifest))
        self.live, self._fixed = Live(model, manifest.lineage if folder else None), False
        self._catch_up()

    def _catch_up(self) -> None:
        self.view = view = self.live.latest()
        self.model, self.finder, self.films, self.arrays = view.model, view.finder, view.model.films, view.model.arrays

    def now(self) -> Self:
        """The library with every live change so far and no later one, so that an answer has one state of it."""
        if self._fixed:
            return self
        fixed = copy(self)
        fixed._catch_up()
        vars(self).update(vars(fixed))
        fixed._fixed = True
        return fixed

    @classmethod
    def load(cls, folder: Folder) -> Self:
        return cls(*folder.load(), folder)

    @property
    def is_starter(self) -> bool:
        return self.manifest.sources == ["starter"]

    @property
    def sampled(self) -> str:
        """A sentence that says so, if Spark built the library and left it only some people's ratings."""
        if "spark.sources" not in self.arrays:
            return ""
        held, people = len(self.model.ratings), int(self.arrays["popularity.people"])
        return f"This library was built on Spark, and keeps the ratings of only {held:,} of its {people:,} people."

    @property
    def profiles(self) -> "Profiles":
        return self.live.profiles

    @up_to_date
    def film(self, name: FilmName, notes: list[str] | None = None) -> Film:
        """The film that a name means. If it might have meant another, a line is added to `notes`."""
        name = name.film if isinstance(name, Pick) else name
        if isinstance(name, Film):
            if name.films is self.films:
                return name
            row = self.finder.match([Entry.of(name)])[0]  # it is of another library, or of an earlier state of this
            return self.film(str(name)) if row is None else self.films[row]
        found = self.finder.find(name)
        film = self.films[found.row]
        if notes is not None and (found.others or not found.exact):
            others = listed([str(self.films[row]) for row in found.others[:4]])
            notes.append(f"Took {name!r} for {film}." + f" There is also {others}." * bool(others))
        return film

    @up_to_date
    def similar(self, film: FilmName, **options: Any) -> Picks:
        """Films like this one. The options are those of `SimilarOptions`."""
        asked, notes = SimilarOptions(**options), list[str]()
        picks = lists.similar(self.model, self.film(film, notes).row, asked, self.select(asked, notes))
        picks.notes += notes
        return picks

    @up_to_date
    def similar_to_all(self, notes: list[str] | None = None, **options: Any) -> Iterator[Picks]:
        """A list for every film."""
        asked = SimilarOptions(**options)
        return lists.similar_to_all(self.model, asked, self.select(asked, [] if notes is None else notes))

    @up_to_date
    def recommend(
        self,
        *,
        like: Some[FilmName] = None,
        dislike: Some[FilmName] = None,
        history: Some[Place] = None,
        profile: Some[str] = None,
        user: Some[str | int] = None,
        taste: Some[Taste] = None,
        watchlist: bool | Place = False,
        **options: Any,
    ) -> Picks:
        """One list for a person or, given several, a group. The options are those of `RecommendOptions`.

        Likes and dislikes are added to everyone. `watchlist` ranks the people's own watchlists, or a file.
        """
        asked, notes = RecommendOptions(**options), list[str]()
        group = [self._history(path, notes) for path in each(history)]
        group += [self.taste(name) for name in each(profile)] + [self.user(id) for id in each(user)] + each(taste)
        liked, disliked = ([self.film(name, notes).row for name in each(names)] for names in (like, dislike))
        if both := set(liked) & set(disliked):
            raise MatineeError(f"{self.films[min(both)]} is both liked and disliked. Leave out one of the two.")
        if opinions := dict.fromkeys(liked, 5) | dict.fromkeys(disliked, 0):
            group = [taste.having(opinions) for taste in group or [Taste.of("you", [])]]
        group = _told_apart(group or [self._me()])
        wanted = None
        if watchlist:
            own = np.concatenate([taste.watchlist for taste in group])
            wanted = own if watchlist is True else self._rows(watchlist, notes, "watchlist")
            if not len(wanted):
                raise MatineeError("There is no watchlist here, or none of its films is in this library.")
        picks = lists.recommend(self.model, group, asked, self.select(asked, notes, wanted))
        picks.notes += notes + [
            f"Nothing is known of what {t.name} has watched, so these are popular films." for t in group if not len(t)
        ]
        return picks

    @up_to_date
    def recommend_to_all(self, notes: list[str] | None = None, **options: Any) -> Iterator[Picks]:
        """A list for every person in the library's ratings."""
        asked = RecommendOptions(**options)
        if self.sampled:
            raise MatineeError(f"{self.sampled} For everyone's lists, add --engine spark --output DIR.")
        if not len(people := self.live.everyone(self.view)):
            raise MatineeError("This library has no ratings, and so no people.")
        return lists.recommend_to_all(self.model, people, asked, self.select(asked, [] if notes is None else notes))

    @up_to_date
    def recommend_on_spark(self, output: Place, *sources: Any, master: str | None = None, **options: Any) -> list[str]:
        """Write a list for every person as Parquet, and give notes. `sources` stand in for those of a Spark build."""
        from matinee import spark

        asked, notes = RecommendOptions(**options), list[str]()
        selection = self.select(asked, notes)
        with spark.session(master, sources) as session:
            from matinee.spark.scoring import write_lists

            return notes + write_lists(session, self.live, self.view, sources, asked, selection, output)

    @up_to_date
    def search(self, text: str, *, profile: str | None = None, **options: Any) -> Picks:
        """Films by title, person or description, leaning towards a profile's taste if one is named."""
        from matinee.ranking.search import search

        asked, notes = SearchOptions(**options), list[str]()
        picks = search(
            self.model, self.finder, text, asked, self.select(asked, notes), self.taste(profile) if profile else None
        )
        picks.notes += notes
        return picks

    @up_to_date
    def evaluate(self, **options: Any) -> "Report":
        """Compare methods on this library's own ratings. The options are those of `evaluation.evaluate`."""
        from matinee.evaluation import evaluate

        report = evaluate(self.model, **options)
        if self.sampled:
            report.notes.append(f"{self.sampled} Every method was fitted and tested on those alone.")
        return report

    @up_to_date
    def compare(self, film: FilmName, other: FilmName, **options: Any) -> Comparison:
        """How alike two films are, and in what."""
        asked = SimilarOptions(**options)
        method, notes = methods.for_films(self.model, asked), self._caveats(asked)
        pair = self.film(film, notes), self.film(other, notes)
        first, second = (np.array([each.row]) for each in pair)
        parts = method.respects(first, second) if isinstance(method, Likeness) else {}
        score = float(f"{method.between(first, second).item():.6g}")
        return Comparison(*pair, score, method.explain(pair[0].row, second)[0], parts, notes)

    @up_to_date
    def match(self, path: Place) -> Matches:
        """Which film each row of a history or list is taken to be."""
        from matinee.sources.histories import read_history

        history = read_history(path)
        rows = self.profiles.match(history.entries, self.finder)
        films = [None if row is None else self.films[row] for row in rows]
        notes = history.notes + entries.summary(history.service, history.entries, rows)
        return Matches(list(zip(history.entries, films, strict=True)), notes)

    @up_to_date
    def taste(self, profile: str) -> Taste:
        return self.live.taste(profile, self.view)

    @up_to_date
    def user(self, id: str | int) -> Taste:
        id = str(id).strip()
        if self.sampled and self.model.ratings.people.find(id) is None:  # live ratings may be only part of a history
            raise NotFoundError(f"{self.sampled} {id!r} is not one of them. Give their films with --history FILE.")
        return self.live.user(id, self.view)

    def add_ratings(self, ratings: Iterable[Any], key: str | None = None) -> int:
        """Store a batch of {"user", "film", "rating", "time"}, and give its size: 0 if its `key` came before."""
        from matinee.live.writing import add_ratings

        return add_ratings(self.live, ratings, key)

    def add_films(self, films: Iterable[Any]) -> int:
        """Add films, or change the given fields of those whose "id" is known, and give how many differ now."""
        from matinee.live.writing import add_films

        changed = add_films(self.live, films)
        self.now()
        return changed

    def withdraw(self, id: str | int) -> int:
        """Keep the film with this id out of every list, and out of later builds."""
        return self.add_films([{"id": id, "withdrawn": True}])

    def erase(self, user: str | int) -> None:
        """Forget a person's ratings, and leave those in the source files out of later builds."""
        self.live.changes.erase(str(user).strip())

    @up_to_date
    def info(self) -> dict[str, Any]:
        from matinee.ranking.summary import summary

        place = {"folder": str(self.folder.path) if self.folder else None}
        return place | {"sources": self.manifest.sources, "built": self.manifest.built} | summary(self.model)

    def select(self, options: ListOptions, notes: list[str], within: Array | None = None) -> Selection:
        among, exclude = (
            None if films is None else self._rows(films, notes, prefer)
            for films, prefer in ((options.among, None), (options.exclude, WATCHED))
        )
        notes += [STALE] * bool(self.view.trouble) + self._caveats(options)
        if within is not None:
            among = within if among is None else np.intersect1d(among, within)
        return self.model.part(Sieve).select(options, among, exclude)

    def _caveats(self, options: ListOptions) -> list[str]:
        notes = [
            f"--{name.replace('_', '-')} has no effect here: it is for --method {' or '.join(readers.split())}."
            for name, readers in READ_BY.items()
            if options.method not in readers.split() and getattr(options, name, None) not in (None, (), False, "cosine")
        ]
        if self.sampled and options.method != "hybrid":
            notes.append(f"{self.sampled} Where {options.method} reads ratings, it has only theirs.")
        return notes

    def _rows(self, films: Place | Iterable[Any], notes: list[str], prefer: Kind | None = None) -> Array:
        """The films of a file or folder, or of a list of films or ids."""
        if isinstance(films, str | os.PathLike):
            from matinee.sources.histories import read_list

            rows = self.profiles.match(read_list(films, prefer, notes), self.finder)
        else:
            rows = [self.film(f).row if isinstance(f, Film | Pick) else self.finder.by_id(f) for f in each(films)]
        if missing := rows.count(None):
            notes.append(f"This library lacks {missing:,} of the {len(rows):,} listed films.")
        return np.array([row for row in rows if row is not None], np.intp)

    def _history(self, path: Place, notes: list[str]) -> Taste:
        matches = self.match(path)
        name = Path(path).absolute().stem
        taste = entries.taste(
            name, [entry for entry, _ in matches.rows], [film.row if film else None for _, film in matches.rows]
        )
        if all(entry.kind == "watchlist" for entry, _ in matches.rows):
            raise MatineeError(f"{path} is a watchlist, not a history. Rank it for someone with --watchlist FILE.")
        if not len(taste):
            raise MatineeError(" ".join([f"No watched film of {path} is in this library.", *matches.notes]))
        notes += matches.notes
        return taste

    def _me(self) -> Taste:
        if self.profiles.revision("me") is None:
            raise MatineeError(
                "Say who the films are for, with --like FILM, --history FILE, --profile NAME or --user ID."
            )
        return self.taste("me")

    def __repr__(self) -> str:
        return f"<Library of {len(self.films):,} films from {listed(self.manifest.sources)}>"


def _told_apart(group: list[Taste]) -> list[Taste]:
    names = [taste.name for taste in group]
    return [replace(t, name=f"{t.name} {at}") if names.count(t.name) > 1 else t for at, t in enumerate(group, 1)]
