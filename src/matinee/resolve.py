"""From what a user names (titles, files, profiles, ids) to the rows and tastes that ranking works on."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from matinee.data import entries
from matinee.data.arrays import Array
from matinee.data.entries import Entry, Kind
from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import Film
from matinee.data.finder import Finder
from matinee.data.home import Place
from matinee.data.matching import without_namesakes
from matinee.data.options import READ_BY, Filters, ListOptions
from matinee.data.picks import Pick, Picks
from matinee.data.ratings import Ratings, Taste
from matinee.data.reading import ReadOptions
from matinee.data.reasons import listed
from matinee.data.selection import Selection
from matinee.data.typed import Some, each, require
from matinee.models.fitted import Fitted
from matinee.pipeline.filters import ItemFilter, today
from matinee.store.live import Live, View

if TYPE_CHECKING:
    from matinee.sources.histories import History

FilmName = str | int | Film | Pick  # a title, "Title (1995)", "id:6" or "tt0113277"; a number is an id
DOUBTS_NAMED = 3
STALE = "The database cannot be reached, so the latest changes to films may be missing."


@dataclass(frozen=True)
class Doubt:
    """Why a row may mean another film than the one it was given."""

    reason: str  # a sentence in plain words
    others: list[Film]  # what else it may mean, the likeliest first


@dataclass(frozen=True)
class Matches:
    rows: list[tuple[Entry, Film | None]]
    notes: list[str]
    doubts: dict[int, Doubt] = field(default_factory=dict)  # by place in `rows`

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry, _ in self.rows]

    def table(self) -> list[dict[str, Any]]:
        """Each row's number, title and year, and the id that it was given or why it has none."""
        return [
            {"row": number, "title": entry.title, "year": entry.year, "id": film.id if film else None}
            | {"status": entries.status(entry, film.row if film else None)}
            for number, (entry, film) in enumerate(self.rows, 1)
        ]


class Site:
    """Filters that hold for every question. Their files are read once, and matched again when the library changes."""

    def __init__(self, filters: Filters) -> None:
        self.notes: list[str] = []
        among = _listed("among", filters.among, self.notes)
        exclude = _listed("exclude", filters.exclude, self.notes, prefer="watched")
        self._options = replace(ListOptions(**vars(filters)), among=among, exclude=exclude)
        self.selection = lru_cache(1)(self._select)

    def _select(self, live: Live, fitted: Fitted, finder: Finder, day: date) -> Selection:
        """`day` is here to be part of the cache's key, as a condition may say "today"."""
        question = Question(live, View(fitted, finder, finder))
        selection = question.select(self._options)
        return Selection(selection.allowed, notes=[*self.notes, *question.notes])


@dataclass
class Question:
    """Asked of one state of a library. What is worth telling the user gathers in `notes`."""

    live: Live
    view: View
    notes: list[str] = field(default_factory=list)
    site: Site | None = None

    @property
    def fitted(self) -> Fitted:
        return self.view.fitted

    def noted(self, picks: Picks) -> Picks:
        picks.notes += self.notes
        return picks

    def film(self, name: FilmName) -> Film:
        films = self.fitted.films
        finder = self.view.finder
        name = name.film if isinstance(name, Pick) else name
        if isinstance(name, Film):
            if name.films is films:
                return name
            row = finder.match([Entry.of(name)])[0]  # it is of another library, or of an earlier state of this
            return films[finder.find(str(name)).row if row is None else row]
        found = finder.find(name)
        if found.others or not found.exact:
            note = f"Took {name!r} for {films[found.row]}."
            others = [str(films[row]) for row in found.others[:4]]
            self.notes.append(f"{note} There is also {listed(others)}." if others else note)
        return films[found.row]

    def match(self, path: Place, reading: ReadOptions | None = None) -> Matches:
        from matinee.sources.histories import read_history

        return self.matches(read_history(path, reading))

    def matches(self, history: "History") -> Matches:
        films = self.fitted.films
        judged = self.live.profiles.judge(history.entries, self.view.finder)
        rows = [match.row for match in judged]
        pairs = [(entry, None if row is None else films[row]) for entry, row in zip(history.entries, rows, strict=True)]
        doubts = {
            place: Doubt(match.doubt, [films[row] for row in match.others])
            for place, match in enumerate(judged)
            if match.doubt
        }
        notes = [*history.notes, *_doubt_notes(pairs, doubts), *entries.summary(history.service, history.entries, rows)]
        return Matches(pairs, notes, doubts)

    def histories(self, paths: Sequence[Place], reading: ReadOptions | None = None) -> list[Taste]:
        """A person for each history. A watchlist is that of the one history from its service."""
        if not paths:
            return []
        from matinee.sources.histories import read_history

        files = [(path, read_history(path, reading, "history")) for path in paths]
        people = [(path, [history]) for path, history in files if not history.is_watchlist]
        for path, watchlist in (file for file in files if file[1].is_watchlist):
            owners = [own for _, own in people if own[0].service == watchlist.service or len(people) == 1]
            if len(owners) != 1:
                raise MatineeError(f"{path} is a watchlist, not a history. Rank it for someone with --watchlist FILE.")
            owners[0].append(watchlist)
        return [self._taste(path, own) for path, own in people]

    def _taste(self, path: Place, histories: Sequence["History"]) -> Taste:
        every = [entry for history in histories for entry in history.entries]
        notes = [note for history in histories for note in self.matches(history).notes]
        judged = self.live.profiles.judge(every, self.view.finder)
        taste = entries.taste(Path(path).absolute().stem, every, [match.row for match in judged])
        if not len(taste):
            raise MatineeError(" ".join([f"No watched film of {path} is in this library.", *notes]))
        self.notes += notes
        return without_namesakes(taste, every, judged)

    def profile(self, name: str) -> Taste:
        return self.live.taste(name, self.view)

    def user(self, id: object) -> Taste:
        id = str(id).strip()
        sampled = self.view.sampled
        if sampled and self.fitted.ratings.people.find(id) is None:  # live ratings may be only part of a history
            raise NotFoundError(f"{sampled} {id!r} is not one of them. Give their films with --history FILE.")
        return self.live.user(id, self.view)

    def person(self, options: ListOptions, profile: str | None, user: object, taste: Taste | None) -> Taste | None:
        """Whom a list about a film or a text is for, if anyone."""
        people = [*map(self.profile, each(profile or None)), *each(taste)]
        if user is not None:
            people.append(self.user(user))
        if not people and options.seen == "only":
            raise MatineeError("For only the films that were seen, say by whom: give a profile or a user.")
        return only_one(people)

    def everyone(self) -> Ratings:
        if self.view.sampled:
            raise MatineeError(f"{self.view.sampled} For everyone's lists, add --engine spark --output DIR.")
        if not len(people := self.live.everyone(self.view)):
            raise MatineeError("This library has no ratings, and so no people.")
        return people

    def group(
        self, people: list[Taste], like: Some[FilmName], dislike: Some[FilmName], is_personal: bool = True
    ) -> list[Taste]:
        """Everyone gets the likes and dislikes, and a name of their own. With nobody named, it is the profile "me".

        A method that is not personal needs nobody.
        """
        liked = [self.film(name).row for name in each(like)]
        disliked = [self.film(name).row for name in each(dislike)]
        if both := set(liked) & set(disliked):
            film = self.fitted.films[min(both)]
            raise MatineeError(f"{film} is both liked and disliked. Leave out one of the two.")
        if opinions := dict.fromkeys(liked, 5) | dict.fromkeys(disliked, 0):
            people = [taste.having(opinions) for taste in people or [Taste.of("you", [])]]
        if not people and self.live.profiles.revision("me") is None:
            if not is_personal:
                return [Taste.of("everyone", [])]
            raise MatineeError(
                "Say who the films are for, with --like FILM, --history FILE, --profile NAME or --user ID."
            )
        people = _told_apart(people or [self.profile("me")])
        effect = "these are popular films" if len(people) == 1 else "that guest counts as anyone"
        for stranger in (taste for taste in people if is_personal and not len(taste)):
            who = "you have" if stranger.name == "me" else f"{stranger.name} has"
            self.notes.append(f"Nothing is known of what {who} watched, so {effect}.")
        return people

    def watchlist(self, group: list[Taste], which: bool | Place) -> Array:
        """The films of a file, or else of the people's own watchlists."""
        if isinstance(which, str | os.PathLike):
            wanted = self._rows("watchlist", which, prefer="watchlist")
        else:
            wanted = np.concatenate([taste.watchlist for taste in group])
        if not len(wanted):
            raise MatineeError("There is no watchlist here, or none of its films is in this library.")
        return wanted

    def select(self, options: ListOptions, within: Array | None = None, people: Sequence[Taste] = ()) -> Selection:
        """The films that the filters let through, and the strictest age limit of the people whom the list is for."""
        options = self._within_limits(options, people)
        among = None if options.among is None else self._among(options.among)
        exclude = None if options.exclude is None else self._rows("exclude", options.exclude, prefer="watched")
        if within is not None:
            among = within if among is None else np.intersect1d(among, within)
        if self.view.trouble:
            self.notes.append(STALE)
        self.note_caveats(options)
        selection = self.fitted.cached(ItemFilter, self.on_site()).select(options, among, exclude)
        self.notes += selection.notes
        return selection

    def on_site(self) -> Selection | None:
        """The films that every list is limited to, if there is such a limit."""
        return self.site.selection(self.live, self.fitted, self.view.finder, today()) if self.site else None

    def _within_limits(self, options: ListOptions, people: Sequence[Taste]) -> ListOptions:
        limits = [(taste.age_limit, taste.name) for taste in people if taste.age_limit is not None]
        if not limits:
            return options
        age, name = min(limits)
        if options.age_limit is not None and options.age_limit <= age:
            return options
        self.notes.append(f"Profile {name} has an age limit of {age}.")
        return replace(options, age_limit=age)

    def note_caveats(self, options: ListOptions) -> None:
        for name, readers in READ_BY.items():
            is_given = getattr(options, name, None) not in (None, (), False, "cosine")
            if is_given and options.method not in readers.split():
                flag = name.replace("_", "-")
                methods = " or ".join(readers.split())
                self.notes.append(f"--{flag} has no effect here: it is for --method {methods}.")
        if self.view.sampled and options.method != "hybrid":
            self.notes.append(f"{self.view.sampled} Where {options.method} reads ratings, it has only theirs.")

    def _among(self, films: Any) -> Array:
        """The same file tends to be given with every command. Other files are personal, and nothing of them is kept."""
        if not isinstance(films, str | os.PathLike) or not self.view.edition:
            return self._rows("among", films)
        from matinee.store.kept_lists import read_once

        def read() -> tuple[Array, list[str]]:
            apart = replace(self, notes=[])
            return apart._rows("among", films), apart.notes

        corrections = self.live.profiles.corrections() if self.live.may_have_changes else {}
        rows, notes = read_once(Path(films).expanduser(), (self.view.edition, corrections), read)
        self.notes += notes
        return rows

    def _rows(self, argument: str, films: Any, prefer: Kind | None = None) -> Array:
        """The films of a file or folder, or of a list of films or ids."""
        films = _listed(argument, films, self.notes, prefer) or []
        finder = self.view.finder
        if films and isinstance(films[0], Entry):
            rows = self.live.profiles.match(films, finder)
        else:
            rows = [self.film(f).row if isinstance(f, Film | Pick) else finder.by_id(f) for f in films]
        if missing := rows.count(None):
            self.notes.append(f"This library lacks {missing:,} of the {len(rows):,} listed films.")
        return np.array([row for row in rows if row is not None], np.intp)


def only_one(people: Sequence[Taste]) -> Taste | None:
    if len(people) > 1:
        raise MatineeError("This list is for one person. Give a profile or a user, not both.")
    return people[0] if people else None


def _listed(argument: str, films: Any, notes: list[str], prefer: Kind | None = None) -> list[Any] | None:
    """The entries of a file or folder, or else the films or ids as they were given."""
    if films is None:
        return None
    require(argument, films, Place | FilmName | Iterable[Any])
    if not isinstance(films, str | os.PathLike):
        return each(films)
    from matinee.sources.histories import read_list

    return read_list(films, prefer, notes)


def _told_apart(group: list[Taste]) -> list[Taste]:
    names = [taste.name for taste in group]
    return [replace(t, name=f"{t.name} {at}") if names.count(t.name) > 1 else t for at, t in enumerate(group, 1)]


def _doubt_notes(rows: Sequence[tuple[Entry, Film | None]], doubts: Mapping[int, Doubt]) -> list[str]:
    """A line that counts the doubtful films, and names the first few."""
    taken = list(dict.fromkeys(f"{str(rows[place][0])!r} for {rows[place][1]}" for place in doubts))
    if not taken:
        return []
    more = f", and {len(taken) - DOUBTS_NAMED:,} more" if len(taken) > DOUBTS_NAMED else ""
    return [f"In doubt: took {', '.join(taken[:DOUBTS_NAMED])}{more}."]
