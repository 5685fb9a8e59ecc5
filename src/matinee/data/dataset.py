"""What sources give and signals learn from."""

from dataclasses import dataclass, field

from matinee.data.films import Films
from matinee.data.ratings import Ratings


@dataclass(frozen=True, eq=False)
class Dataset:
    films: Films
    ratings: Ratings
    sources: list[str] = field(default_factory=list)  # names of what was read, without folders
    report: list[str] = field(default_factory=list)  # what was read, merged and skipped, a line each
