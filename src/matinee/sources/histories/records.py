"""One table of a history, row by row."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from matinee.data import opinions
from matinee.data.entries import KINDS, MAX_PLAYS, Entry, Kind
from matinee.data.errors import MatineeError
from matinee.data.opinions import Event
from matinee.data.progress import track
from matinee.data.titles import as_before, split_year
from matinee.sources.histories.services import LETTERBOXD, MAX_TITLE, PICKS, PLAIN, Cells, Meaning, Service
from matinee.sources.tables import cells, conduct, dates, values
from matinee.sources.tables.columns import Roles
from matinee.sources.tables.scales import UNREADABLE, RatingColumn, Scale
from matinee.sources.tables.table import located
from matinee.sources.tables.values import is_blank

TOTAL = re.compile(r"(?:(?:grand )?total|sum|summe|average|avg|mean):?", re.IGNORECASE)
KIND_NAMED: dict[str | None, Kind] = {kind: kind for kind in KINDS}
Rows = dict[int, Cells]  # by their number in the file


class Record(NamedTuple):
    entry: Entry  # its time is when the row was entered
    viewed: int  # when the film was watched, where that is known
    logged: bool  # the row is one viewing
    disliked: bool  # its stars stand for a thumb down


def rows_of(roles: Roles) -> Rows:
    """The rows that hold anything. Where a field has several columns, a row's first filled one counts."""
    table = roles.table
    sources = [(name, column) for name, columns in roles.fields.items() for column in columns]
    columns = table.cells([column for _, column in sources])
    rows: list[Cells] = [{} for _ in columns[0]]
    for (name, _), written in zip(sources, columns, strict=True):
        is_id = name in ("id", "user")
        for row, cell in zip(rows, values.plain_ids(written) if is_id else written, strict=True):
            if cell:
                row.setdefault(name, cell)
    header = {name: roles.heading(name) for name in roles.fields}
    places = [at for at, row in enumerate(rows) if row and row != header]
    return {number: rows[at] for at, number in zip(places, table.row_numbers(places), strict=True)}


@dataclass
class RecordReader:
    """Turns one table's rows into records, and adds to `notes` whatever it cannot read."""

    roles: Roles
    service: Service
    meaning: Meaning
    rows: Rows
    notes: list[str]
    scale: Scale | None = None  # once the ratings are read

    def records(self) -> list[Record]:
        self._drop_total()
        if self.service.mend:
            for row in self.rows.values():
                self.service.mend(row)
        columns = zip(
            self.rows,
            self._stars(),
            self._events(),
            self._dates("time"),
            self._dates("watched_at"),
            self._dates("rated_at"),
            strict=True,
        )
        records = []
        skipped = defaultdict(list)
        for number, stars, event, entered, viewed, rated in track(f"Reading {self.roles.table.path}", list(columns)):
            row = self.rows[number]
            if why := row.get("skip") or self._why_unwatched(row, stars, event):
                skipped[f"skipped, as they are {why}"].append(number)
                continue
            if not rated and (viewed or self.service is LETTERBOXD):
                rated = entered
            record = self._record(number, stars, event, entered, viewed, rated)
            entry = record.entry
            if (entry.title or entry.imdb or entry.tmdb or entry.id) and len(entry.title) <= MAX_TITLE:
                records.append(record)
            else:
                skipped[f"skipped, for lack of an id or a title of at most {MAX_TITLE:,} characters"].append(number)
            if cells.medium(row.get("type", "")) == "other media":
                skipped["games and other things that are no films are counted with television"].append(number)
        for problem, numbers in skipped.items():
            self._note(numbers, problem)
        return records

    @staticmethod
    def _why_unwatched(row: Cells, stars: float | None, event: Event) -> str:
        if stars is None and event == "ignore":
            return "events that are no viewings"
        if stars is None and event == "abandoned" and ("progress" in row or "viewing" in row):
            return "films that were barely begun"
        return ""

    def _record(self, number: int, stars: float | None, event: Event, entered: int, viewed: int, rated: int) -> Record:
        row = self.rows[number]
        if stars in (opinions.LIKED_STARS, opinions.DISLIKED_STARS) and self._is_thumb(row):
            event = "liked" if stars == opinions.LIKED_STARS else "disliked"
            stars = None
        is_disliked = stars is None and event == "disliked"
        if is_disliked:
            stars = opinions.DISLIKED_STARS
        title, year = split_year(as_before(cells.one_line(row.get("title", ""))))
        plays = values.count(row["plays"]) if "plays" in row else 1
        is_series = cells.medium(row.get("type", "")) or re.search("[1-9]", row.get("episode", ""))
        is_liked = event == "liked" or self.meaning == "liked"
        entry = Entry(
            title=title or as_before(row.get("aka", "")),
            year=cells.year(row.get("year", "")) or year,
            original=as_before(row.get("aka", "")),
            imdb=cells.imdb(row.get("imdb", "")),
            tmdb=cells.tmdb(row.get("tmdb", "")),
            id=as_before(row.get("id", "")) if self.service.has_our_ids else "",
            kind=KIND_NAMED.get(row.get("kind")) or self._kind(stars, event),
            stars=stars,
            liked=is_liked,
            time=entered,
            rated=rated if stars is not None or is_liked else 0,
            plays=int(min(plays, MAX_PLAYS)) if plays > 1 else 1,
            television=bool(is_series or opinions.truth(row.get("television", ""))),
            typed=self.service in (PLAIN, PICKS) or row.get("typed") == "1",
            file=self.roles.table.path,
            row=number,
        )
        return Record(entry, viewed, self.meaning == "log", is_disliked)

    def _is_thumb(self, row: Cells) -> bool:
        return bool(opinions.event_of(row.get("rating", "")) or (self.scale and self.scale.top == 1))

    def _kind(self, stars: float | None, event: Event) -> Kind:
        if stars is not None or event == "liked":  # a rated film has been seen
            return "watched"
        if event == "abandoned":
            return "not interested"
        if event == "watchlist":
            return "watchlist"
        return KIND_NAMED.get(self.meaning, "watched")

    def _note(self, numbers: Sequence[int], problem: str) -> None:
        if numbers:
            self.notes.append(f"{self.roles.table.path}, {located(numbers)}: {problem}.")

    def _column(self, name: str) -> list[str]:
        return [row.get(name, "") for row in self.rows.values()]

    def _drop_total(self) -> None:
        """It would change the scale of every rating."""
        last = max(self.rows, default=0)
        if self.rows and "rating" in self.rows[last] and TOTAL.fullmatch(self.rows[last].get("title", "")):
            del self.rows[last]
            self._note([last], "skipped, as it is a total")

    def _stars(self) -> list[float | None]:
        marks = self._column("rating")
        tally = Counter(filter(None, marks))
        if not tally:
            return [None] * len(marks)
        service = self.service
        known = {"top": service.top, "least_top": service.least_top, "zero": service.zero, "is_one_persons": True}
        if "rating" in self.roles:
            column = self.roles.rating_column(**known)
        else:
            column = RatingColumn(self.roles.table.path, "rating", self.roles.reading, is_one_persons=True)
        self.scale = column.scale(tally)
        stars = {mark: round(self.scale.read(mark), 3) for mark in ("", *tally)}
        unread = [number for number, mark in zip(self.rows, marks, strict=True) if stars[mark] == UNREADABLE]
        self._note(unread, "the rating is not on the scale of the others, so the film counts as watched only")
        return [None if math.isnan(stars[mark]) or stars[mark] == UNREADABLE else stars[mark] for mark in marks]

    def _events(self) -> list[Event]:
        names = [name for name in conduct.FIELDS if name in self.roles]
        columns = [conduct.events_of(self.roles, name, self._column(name)) for name in names]
        if not columns:
            return ["watched"] * len(self.rows)
        return [max(events, key=opinions.PRECEDENCE.index) for events in zip(*columns, strict=True)]

    def _dates(self, name: str) -> list[int]:
        """Dates only order a history, so doubtful ones are left out and do not stop it."""
        written = self._column(name)
        if "clock" in self.roles:
            written = [date and f"{date} {clock}" for date, clock in zip(written, self._column("clock"), strict=True)]
        try:
            times = dates.seconds(written, self.roles.table.path, self.roles.reading.dates)
        except MatineeError as doubt:
            self.notes.append(f"{doubt} Until then the dates are left out.")
            return [0] * len(written)
        unread = [at for at, cell, time in zip(self.rows, written, times, strict=True) if not (time or is_blank(cell))]
        self._note(unread, "the date could not be read, and is left out")
        return times
