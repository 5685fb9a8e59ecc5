"""The events of several tables as one `Ratings`: on one scale, by person, and with each film once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from matinee.data.arrays import Array, Texts, starts_of
from matinee.data.entries import MAX_PLAYS
from matinee.data.errors import AmbiguousError
from matinee.data.progress import track
from matinee.data.ratings import ENTRIES, Ratings
from matinee.data.reading import EACH, ambiguous
from matinee.sources.catalogues.events import Events, in_order, used
from matinee.sources.tables.columns import Roles
from matinee.sources.tables.scales import Scale, Tally

PERSON_BITS = 11
PLACE_BITS = 20  # of a row's place among its person's. With 32 bits of a column between them, all three fit in 63
BLOCK = 2**PERSON_BITS  # people sorted at a time
TOO_FEW_TO_TELL = 30  # ratings. So few may all lie in the lower half of their scale
ENOUGH_TO_TELL = 1000  # and so many do not
Columns = dict[str, Array]


def shared_scales(logs: Sequence[Roles], tally: Callable[[Roles], Tally]) -> list[Scale | None]:
    """Tables with the same columns are pieces of one log, and so have one scale. None for a table on its own."""
    groups = defaultdict(list)
    for at, roles in enumerate(logs):
        if "rating" in roles and roles.reading.scale != EACH:
            groups[frozenset(roles.table.columns), roles.reading.scale].append(at)
    scales: list[Scale | None] = [None] * len(logs)
    for places in (places for places in groups.values() if len(places) > 1):
        tallies = [tally(logs[at]) for at in places]
        for at, scale in zip(places, _agreed([logs[at] for at in places], tallies), strict=True):
            scales[at] = scale
    return scales


def _agreed(logs: Sequence[Roles], tallies: Sequence[Tally]) -> list[Scale]:
    """The small tables are pooled, and take the widest scale of any. A large one shows its own."""
    sizes = [sum(each.values()) for each in tallies]
    own = {at: logs[at].rating_column().scale(tallies[at]) for at, size in enumerate(sizes) if size >= TOO_FEW_TO_TELL}
    small = [at for at in range(len(logs)) if at not in own]
    pool = sum((Counter(tallies[at]) for at in small), Counter[str]())
    candidates = list(own.values())
    if small:
        try:
            candidates.append(logs[small[0]].rating_column().scale(pool))
        except AmbiguousError:
            if not own:  # with a larger table to go by, there is no doubt
                raise
    shared = max(candidates, key=lambda scale: scale.top)
    for at, scale in own.items():
        if scale.top != shared.top and sizes[at] < ENOUGH_TO_TELL:
            question = f"{logs[at].table.path} has no rating above {scale.top:g}, unlike a table with the same columns."
            choices = {f"{shared.top:g}": f"all are out of {shared.top:g}", EACH: "each table has its own scale"}
            raise ambiguous(f"{question} What are they out of?", "scale", choices)
    unrated = {mark for scale in candidates if scale.top == shared.top for mark in scale.unrated if mark <= 0}
    if shared.top > 1:
        shared = replace(shared, unrated=tuple(sorted(unrated)))
    else:  # one table's ones are likes, if another has dislikes
        shared = min(candidates, key=lambda scale: 1 if scale.bottom is None else scale.bottom)
    return [own[at] if at in own and own[at].top != shared.top else shared for at in range(len(logs))]


def ratings_of(tables: Sequence[Events], rows: Sequence[Array], report: list[str]) -> Ratings:
    """`rows` gives, for each table's films, their rows in the catalogue or -1. The tables' arrays are used up."""
    for events, films in zip(tables, rows, strict=True):
        events.columns["films"] = films.astype(np.int32)[events.columns["films"]]
        if (films < 0).any():
            _drop_filmless(events, report)
    people = in_order({name for events in tables for name in events.people})
    if alike := len(people) - len({normalize("NFKC", name).casefold() for name in people}):
        report.append(f"{alike:,} people's ids differ from another's only in case or spelling. They were kept apart.")
    if shared := sum(len(events.people) for events in tables) - len(people):
        report.append(f"Took {shared:,} people to be the same as in another table, as their ids are equal.")
    columns = _together(tables, people)
    size = len(columns["people"])
    done = 0
    edges = columns["people"].searchsorted(np.arange(0, len(people) + BLOCK, BLOCK, dtype=np.int32))
    for at in track("Sorting ratings", range(len(edges) - 1)):
        block = {name: column[edges[at] : edges[at + 1]] for name, column in columns.items()}
        block = _sorted_within_people(_once_each(_sorted_within_people(block, "films")), "times")
        for name, column in block.items():
            columns[name][done : done + len(column)] = column
        done += len(block["films"])
    if done < size:
        report.append(f"Merged {size - done:,} repeats of a person and film: the latest rating counts.")
    starts = columns["people"][:done].searchsorted(np.arange(len(people) + 1, dtype=np.int32)).astype(np.int64)
    return Ratings(Texts.of(people), starts, *(columns[name][:done] for name in ENTRIES))


def _drop_filmless(events: Events, report: list[str]) -> None:
    has_film = events.columns["films"] >= 0
    report.append(f"{events.part.table.path}: skipped {np.count_nonzero(~has_film):,} ratings of what was left out.")
    events.columns = {name: column[has_film] for name, column in events.columns.items()}
    events.people, events.columns["people"] = used(events.people, events.columns["people"])


def _together(tables: Sequence[Events], people: list[str]) -> Columns:
    """All the tables' rows, in order of person."""
    place = {name: at for at, name in enumerate(people)}
    for events in tables:
        places = np.array([place[name] for name in events.people], np.int32)
        events.columns["people"] = places[events.columns["people"]]
    columns = {}
    for name, kind in ({"people": np.int32} | ENTRIES).items():
        columns[name] = np.concatenate([np.empty(0, kind), *(events.columns.pop(name) for events in tables)])
    if (columns["people"][1:] < columns["people"][:-1]).any():
        order = columns["people"].argsort(kind="stable")
        for name in columns:
            columns[name] = columns[name][order]
    return columns


def _sorted_within_people(block: Columns, by: str) -> Columns:
    """Each person's rows in the order of one column, keeping the order of ties."""
    is_same_person = block["people"][1:] == block["people"][:-1]
    if not (is_same_person & (block[by][1:] < block[by][:-1])).any():  # as in a log that is sorted, or has no times
        return block
    person = (block["people"] % BLOCK).astype(np.int64)
    first = starts_of(np.bincount(person))[person]
    place = np.arange(len(person)) - first
    if place.max(initial=0) < 2**PLACE_BITS:  # sorting packed numbers is several times quicker than finding an order
        packed = (person << (32 + PLACE_BITS)) | (block[by].astype(np.int64) << PLACE_BITS) | place
        order = first + (np.sort(packed) & (2**PLACE_BITS - 1))
    else:
        order = np.lexsort((block[by], person))
    return {name: column[order] for name, column in block.items()}


def _once_each(block: Columns) -> Columns:
    """From rows in order of person and film: the latest stars count, and events without stars add up as plays."""
    is_repeat = (np.diff(block["people"]) == 0) & (np.diff(block["films"]) == 0)
    if not is_repeat.any():
        return block
    pair = np.append(0, (~is_repeat).cumsum())
    firsts = np.flatnonzero(np.append(True, ~is_repeat))
    order = np.lexsort((block["times"], pair))
    stars = block["stars"][order]
    times = block["times"][order]
    plays = block["plays"][order]
    is_starless = np.isnan(stars)
    # An event at the very time of the one before it is a copy, and no second play.
    is_copy = np.append(False, is_repeat & (times[1:] == times[:-1]) & (times[1:] > 0) & is_starless[:-1])
    views = np.add.reduceat(np.where(is_starless & ~is_copy, plays, 0), firsts, dtype=np.int64)
    latest = np.maximum.reduceat(np.where(is_starless, -1, np.arange(len(stars))), firsts)
    return {
        "people": block["people"][firsts],
        "films": block["films"][firsts],
        "stars": np.append(stars, np.float32(np.nan))[latest],
        "times": np.maximum.reduceat(times, firsts),
        "plays": np.maximum(views, np.maximum.reduceat(plays, firsts)).clip(1, MAX_PLAYS).astype(np.uint8),
    }
