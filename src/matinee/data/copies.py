"""The copies of a film that the user owns, as one column of the catalogue."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import quote

from matinee.data.films import COPIES, Film, Films

FOLDER = "folder"


class Copy(NamedTuple):
    holder: str  # FOLDER, or a server as "jellyfin:ID" or "plex:ID"
    link: str = ""  # the film's page on that server

    @property
    def service(self) -> str:
        """As in "Jellyfin"."""
        return self.holder.partition(":")[0].capitalize()


def copies_in(cell: str) -> list[Copy]:
    return [Copy(*copy.split(" ", 1)) for copy in cell.split("|") if copy]


def as_cell(copies: Iterable[Copy]) -> str:
    spelt = (f"{copy.holder} {quote(copy.link, safe=':/?#&=!%[]')}".strip() for copy in copies)
    return "|".join(sorted(spelt))


def served_copy(film: Film) -> Copy | None:
    """One that can be opened in a browser."""
    copies = copies_in(film.text(COPIES))
    return next((copy for copy in copies if copy.link.startswith(("https://", "http://"))), None)


def with_copies(films: Films, holder: str, links: Mapping[int, str]) -> Films:
    """With the films of these rows, and no others, as the holder's. The same object if that changes nothing."""
    changed = {}
    for row, cell in enumerate(films.text(COPIES)):
        if not cell and row not in links:
            continue
        copies = [copy for copy in copies_in(cell) if copy.holder != holder]
        if row in links:
            copies.append(Copy(holder, links[row]))
        if as_cell(copies) != cell:
            changed[row] = as_cell(copies)
    return films.having(COPIES, changed)
