"""What the several rows of an export that speak of one film settle on."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from matinee.data.entries import Entry
from matinee.sources.histories.records import Record


def agreed(records: list[Record]) -> list[Entry]:
    """An entry for each record, with what all the records of its film settle on."""
    keys = [(record.entry.kind, record.entry.identity) for record in records]
    films = defaultdict(list)
    for key, record in zip(keys, records, strict=True):
        films[key].append(record)
    opinions = {key: _settled(group) for key, group in films.items()}
    return [_having(record.entry, opinions[key]) for key, record in zip(keys, records, strict=True)]


def _having(entry: Entry, opinion: dict[str, Any]) -> Entry:
    """Most entries have it already, and a copy is slow."""
    return entry if all(getattr(entry, name) == value for name, value in opinion.items()) else replace(entry, **opinion)


def _settled(records: list[Record]) -> dict[str, Any]:
    """The current rating outranks one in a diary, and the day of watching outranks the day of entry."""
    opinions = [record for record in records if record.entry.stars is not None or record.entry.liked]
    opinions.sort(key=_standing)
    starred = [record for record in opinions if record.entry.stars is not None]
    is_liked = any(record.entry.liked for record in opinions)
    if starred and starred[-1].disliked:  # of a thumb up and a thumb down, the later counts
        is_liked = opinions[-1].entry.liked
        starred = [] if is_liked else starred
    logged = [record.entry.time for record in records if record.logged]
    viewed = max(record.viewed for record in records) or max(logged, default=0)
    entered = [record.entry.time for record in records if record.entry.time and not record.entry.rated]
    rated = max((record.entry.rated for record in starred), default=0)
    if not starred:  # with no stars to date, the day of a like dates the film
        entered += [record.entry.rated for record in opinions if record.entry.rated]
    return {
        "stars": starred[-1].entry.stars if starred else None,
        "liked": is_liked,
        "time": viewed or min(entered, default=0),
        "rated": rated,
        "plays": max(len(logged), *(record.entry.plays for record in records)),
    }


def _standing(record: Record) -> tuple[bool, int]:
    is_current = not (record.logged or record.viewed)
    return is_current, record.viewed or record.entry.rated or record.entry.time


def with_episodes(entries: list[Entry]) -> list[Entry]:
    """Netflix marks no episode as one: it has two colons, or shares what stands before its one colon with another.

    A thumb or a place on a list may be given to a whole series, under the name that its episodes begin with.
    """
    titles = {entry.title for entry in entries}
    episodes_of = Counter(title.partition(":")[0] for title in titles if ":" in title)
    series = {title.partition(":")[0] for title in titles if title.count(":") > 1}
    viewed = {entry.title for entry in entries if not entry.file.endswith(("Ratings.csv", "MyList.csv"))}

    def is_television(title: str) -> bool:
        show, colon, rest = title.partition(":")
        if colon:
            return ":" in rest or episodes_of[show] > 1
        return title in series and title not in viewed

    return [replace(entry, television=is_television(entry.title)) for entry in entries]
