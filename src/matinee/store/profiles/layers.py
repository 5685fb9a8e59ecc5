"""How a profile's stored entries add up.

Each origin has a layer of its own: every import, every service, and what the person did in Matinee. A person's step
never edits another layer. It adds an entry to their own, or a removal that hides what the others said until then.
So an import can be taken back, and can be repeated without undoing anything that the person did.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from matinee.data.entries import KINDS, Entry, FilmKey, Kind, Rows, film_keys, merged

OWN = "matinee"
REMOVAL = "removal"  # an entry of this origin hides imported ones of its film and kind, up to its `time`
Stack = list[Entry]  # all that is stored about one film, from every origin, in the order of storing


@dataclass(frozen=True)
class FilmState:
    """All that a profile says of one film. Times are seconds since 1970, and 0 where unknown."""

    seen: bool = False
    time: int = 0
    plays: int = 0
    rating: float | None = None
    rated: int = 0
    liked: bool = False
    watchlist: bool = False
    watchlist_time: int = 0
    not_interested: bool = False
    not_interested_time: int = 0

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        """From at most one entry of each kind."""
        state = cls()
        for entry in entries:
            if entry.kind == "watched":
                state = replace(state, seen=True, time=entry.time, plays=entry.plays, liked=entry.liked)
                if entry.stars is not None:
                    state = replace(state, rating=entry.stars, rated=entry.rating[1])
            elif entry.kind == "watchlist":
                state = replace(state, watchlist=True, watchlist_time=entry.time)
            else:
                state = replace(state, not_interested=True, not_interested_time=entry.time)
        return state

    def entry(self, film: Entry, kind: Kind) -> Entry | None:
        """The person's own entry that says this state's part of one kind."""
        own = replace(film, kind=kind, origin=OWN)
        if kind == "watchlist":
            return replace(own, time=self.watchlist_time) if self.watchlist else None
        if kind == "not interested":
            return replace(own, time=self.not_interested_time) if self.not_interested else None
        if not self.seen:
            return None
        return replace(
            own, stars=self.rating, rated=self.rated, liked=self.liked, time=self.time, plays=self.plays or 1
        )


def stacks(entries: Sequence[Entry], rows: Rows) -> dict[FilmKey, Stack]:
    """Stored entries, by film."""
    films = defaultdict(list)
    for entry, film in zip(entries, film_keys(entries, rows), strict=True):
        films[film].append(entry)
    return dict(films)


def is_imported(entry: Entry) -> bool:
    return entry.origin not in (OWN, REMOVAL)


def last_change(entries: Sequence[Entry]) -> int:
    return max((max(entry.time, entry.rated) for entry in entries), default=0)


def visible(stack: Stack) -> list[Entry]:
    """What a film's layers add up to: at most one entry of each kind."""
    if len(stack) == 1:
        return [] if stack[0].origin == REMOVAL else stack
    entries = []
    for kind in KINDS:
        of_kind = [entry for entry in stack if entry.kind == kind]
        imported = list(filter(is_imported, of_kind))
        if removals := [entry for entry in of_kind if entry.origin == REMOVAL]:
            imported = _since(imported, last_change(removals))
        own = [entry for entry in of_kind if entry.origin == OWN]
        if imported or own:
            entries.append(merged(imported + own))  # the person's own come last, and so win a tie
    return entries


def told_apart(stack: Stack) -> list[Stack]:
    """By year, if one import lists these as several films. A library that lacks one may take it for its namesake."""
    listings = Counter((entry.origin, entry.kind) for entry in stack if is_imported(entry))
    if max(listings.values(), default=0) <= 1:
        return [stack]
    removals = [entry for entry in stack if entry.origin == REMOVAL]
    years = dict.fromkeys(entry.year for entry in stack)
    return [[entry for entry in stack if entry.year == year] + removals for year in years]


def state_of(stack: Stack) -> FilmState:
    return FilmState.of(visible(stack))


def _since(entries: list[Entry], removed: int) -> list[Entry]:
    """What happened after a removal. Watching a film again does not bring its old stars back."""
    later = [entry for entry in entries if last_change([entry]) > removed]
    return [entry if entry.rating[1] > removed else replace(entry, stars=None, rated=0) for entry in later]


# Each step below takes a film's stack, and gives the stack that should be stored in its place.


def noted(stack: Stack, entry: Entry) -> Stack:
    """With one more opinion of the person's own."""
    earlier = [each for each in stack if each.origin == OWN and each.kind == entry.kind]
    return [*(each for each in stack if not any(each is own for own in earlier)), merged([*earlier, entry])]


def rated(stack: Stack, film: Entry, stars: float, now: int) -> Stack:
    """With new stars. A film that was seen before keeps its day of watching."""
    state = state_of(stack)
    watched = 0 if state.seen else now
    when = max(now, state.rated)  # an export's dates may be ahead of our clock
    return noted(stack, replace(film, stars=stars, rated=when, time=watched, origin=OWN))


def restored(stack: Stack, film: Entry, state: FilmState, now: int) -> Stack:
    """In exactly this state, with as little in the person's own layer as that takes."""
    result = []
    for kind in KINDS:
        stored = [entry for entry in stack if entry.kind == kind]
        imported = list(filter(is_imported, stored))
        entry = state.entry(film, kind)
        own = [entry] if entry else []
        removal = replace(film, kind=kind, origin=REMOVAL, time=max(now, last_change(imported)))
        options = [stored, imported, imported + own]
        exact = (option for option in options if state_of(option) == FilmState.of(own))
        result += next(exact, [*imported, removal, *own])
    return result


def removed(stack: Stack, film: Entry, kinds: Sequence[Kind], now: int) -> Stack:
    """Without the entries of these kinds."""
    staying = [entry for entry in visible(stack) if entry.kind not in kinds]
    return restored(stack, film, FilmState.of(staying), now)
