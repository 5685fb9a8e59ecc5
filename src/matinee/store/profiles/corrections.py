"""Which film an entry is: by the corrections that people have made, and else by the library's matcher."""

from collections.abc import Sequence

from matinee.data.entries import Entry
from matinee.data.errors import MatineeError
from matinee.data.finder import Finder
from matinee.data.matching import NO_MATCH, Match
from matinee.data.titles import key, split_year
from matinee.store.database import Row, Session, insert, storable
from matinee.store.folder import token
from matinee.store.profiles.tables import FILM, row_of

CORRECTIONS = f"SELECT written, {', '.join(FILM)} FROM matinee_corrections"
NO_FILM = Entry()  # what a row is corrected to when it is none of the library's
CACHED_MATCHES = 200_000  # about 100 MB at the most


def spelling(written: str) -> str:
    """Equal for the ways to write one title and year."""
    title, year = split_year(storable(written))
    return f"{key(title)}|{year or ''}"


class Corrections:
    """The stored corrections, as of one moment."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.written = {written: Entry(*film) for written, *film in rows}
        self._by_spelling = {spelling(written): film for written, film in self.written.items()}

    def of(self, entry: Entry) -> Entry | None:
        """The film that an entry was corrected to, or `NO_FILM`. One that was chosen from a library needs none."""
        if not self._by_spelling or is_chosen(entry):
            return None
        return self._by_spelling.get(spelling(str(entry)))


def is_chosen(entry: Entry) -> bool:
    return bool(entry.id and entry.title and not entry.typed)


def check_spelling(written: str) -> None:
    if not written.strip():  # it would stand for every row that has only an id
        raise MatineeError("Give the title as the row spells it.")


def remember(session: Session, written: str, film: Entry) -> None:
    check_spelling(written)
    forget(session, written)
    statement = insert("matinee_corrections", ("spelling", "written", *FILM))
    session.run(statement, spelling(written), storable(written), *row_of(film)[: len(FILM)])


def forget(session: Session, written: str) -> None:
    session.run("DELETE FROM matinee_corrections WHERE spelling = ?", spelling(written))
    session.run("UPDATE matinee_profiles SET revision = ?", token())
    session.run("DELETE FROM matinee_tastes")


class MatchCache:
    """Remembers the matches in one library, since every step in a profile needs those of all its entries."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder
        self.misses = 0
        self._matches = {NO_FILM: NO_MATCH}

    def judge(self, entries: Sequence[Entry]) -> list[Match]:
        if len(self._matches) > CACHED_MATCHES:
            self._matches = {NO_FILM: NO_MATCH}
        known = self._matches  # another thread may start a new one
        new = list(dict.fromkeys(entry for entry in entries if entry not in known))
        self.misses += len(new)
        known.update(zip(new, self.finder.judge(new), strict=True))
        return [known[entry] for entry in entries]
