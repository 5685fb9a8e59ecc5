"""What an import changes in a profile, and the record by which it is undone."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, fields, replace

from matinee.data.entries import Entry, FilmKey, merged
from matinee.store.database import Session, insert
from matinee.store.profiles.layers import REMOVAL, FilmState, Stack, state_of
from matinee.store.profiles.tables import as_stored


@dataclass(frozen=True)
class Import:
    """The counts are of films."""

    id: str  # empty if the import brought nothing new, and so left nothing to undo
    source: str  # the service or the file
    time: int
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    kept_out: int = 0  # the person had removed them

    @property
    def changed(self) -> int:
        return self.added + self.updated

    @property
    def origin(self) -> str:
        return f"import:{self.id}"

    def __str__(self) -> str:
        text = f"{self.changed:,} {'film' if self.changed == 1 else 'films'} new or changed"
        if self.unchanged:
            text += f", {self.unchanged:,} already there"
        if self.kept_out:
            text += f", {self.kept_out:,} left out as you had removed them"
        return text


COLUMNS = tuple(field.name for field in fields(Import))
IMPORTS = f"SELECT {', '.join(COLUMNS)} FROM matinee_imports WHERE profile = ? ORDER BY place"


def layer_of(entries: Iterable[Entry], origin: str) -> list[Entry]:
    """The entries as one origin's layer holds them: one for each spelling of a film, and kind."""
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        stored = as_stored(entry, origin)
        groups.setdefault((stored.kind, stored.identity), []).append(stored)
    return [merged(group) for group in groups.values()]


def counted(record: Import, films: Mapping[FilmKey, Stack]) -> Import:
    """With the counts of what its layer does to a profile. `films` hold that layer and all the others."""
    outcomes: Counter[str] = Counter()
    for stack in films.values():
        others = [entry for entry in stack if entry.origin != record.origin]
        if len(others) < len(stack):
            outcomes[_outcome(others, stack)] += 1
    return replace(record, **outcomes)  # type: ignore[arg-type]


def differs(before: Stack, after: Stack) -> bool:
    """Whether a person would see a difference. Learning the day of a rating that they had already is none."""
    return replace(state_of(before), rated=0) != replace(state_of(after), rated=0)


def _outcome(before: Stack, after: Stack) -> str:
    was_absent = state_of(before) == FilmState()
    if differs(before, after):
        return "added" if was_absent else "updated"
    was_removed = any(entry.origin == REMOVAL for entry in before)
    return "kept_out" if was_absent and was_removed else "unchanged"


def insert_record(session: Session, name: str, record: Import) -> None:
    last = session.run("SELECT max(place) FROM matinee_imports WHERE profile = ?", name)[0][0] or 0
    session.run(insert("matinee_imports", ("profile", "place", *COLUMNS)), name, last + 1, *astuple(record))
