"""A ranked list of films."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

from matinee.data.arrays import Array
from matinee.data.fields import value_of
from matinee.data.films import Film, Films

IN_EVERY_TABLE = ("id", "title", "year")
OF_THE_PICK = ("query", "user", "rank", "score", "why", "predicted")  # columns that a film's field must not replace


@dataclass(frozen=True, repr=False, slots=True)
class Pick:
    picks: "Picks"
    rank: int
    film: Film
    score: float

    @property
    def why(self) -> str:
        return self.picks.reasons[self._place]

    @property
    def fields(self) -> dict[str, Any]:
        """The film's fields that `show` asked for."""
        return {name: value_of(self.film, name) for name in self.picks.shown}

    @property
    def _place(self) -> int:
        return self.rank - 1 - self.picks.offset

    @property
    def predictions(self) -> dict[str, float]:
        """The stars, out of 5, that each person is expected to give. Empty where there is nothing to go by."""
        stars = {person: own.item(self._place) for person, own in self.picks.predictions.items()}
        return {person: round(value, 2) for person, value in stars.items() if not math.isnan(value)}

    @property
    def predicted(self) -> float | None:
        """For a group, the mean of `predictions`."""
        return _mean(self.predictions.values())

    def to_dict(self) -> dict[str, Any]:
        film = self.film
        row: dict[str, Any] = {
            "id": film.id,
            "title": film.title,
            "year": film.year,
            "score": self.score,
            "why": self.why,
        }
        predictions = self.predictions
        row |= {"url": film.url, "predicted": _mean(predictions.values()), "predictions": predictions}
        return row | {"fields": self.fields} if self.picks.shown else row

    def __repr__(self) -> str:
        return f"<Pick {self.rank}: {self.film}, {self.score:.3f}>"


def _mean(stars: Collection[float]) -> float | None:
    return round(sum(stars) / len(stars), 2) if stars else None


@dataclass(eq=False, repr=False)
class Picks(Sequence[Pick]):
    """Reasons and predicted ratings are worked out when first read."""

    subject: Film | str  # the film, person or text that was asked about
    films: Films
    rows: Array
    scores: Array
    explain: Callable[[], list[str]]
    predict: Callable[[], Mapping[str, Array]] = dict
    notes: list[str] = field(default_factory=list)  # worth telling the user, such as which film a title was taken for
    offset: int = 0  # films that come before this page
    shown: Sequence[str] = ()  # the fields that each pick gives

    def columns(self, beside: Sequence[str] = ()) -> dict[str, str]:
        """The shown fields that a table lacks, by their headings."""
        lacking = (name for name in self.shown if name not in (*IN_EVERY_TABLE, *beside))
        return {f"film_{name}" if name in OF_THE_PICK else name: name for name in lacking}

    @cached_property
    def reasons(self) -> list[str]:
        return self.explain()

    @cached_property
    def predictions(self) -> Mapping[str, Array]:
        return self.predict()

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Pick]:
        ranked = zip(self.rows.tolist(), self.scores.tolist(), strict=True)
        for rank, (row, score) in enumerate(ranked, self.offset + 1):
            rounded = float(f"{score:.6g}")
            yield Pick(self, rank, Film(self.films, row), rounded)

    @overload
    def __getitem__(self, index: int) -> Pick: ...
    @overload
    def __getitem__(self, index: slice) -> list[Pick]: ...
    def __getitem__(self, index: int | slice) -> Pick | list[Pick]:
        return list(self)[index]

    def to_pandas(self) -> Any:
        import pandas as pd

        columns = ["rank", "id", "title", "year", "score", "why", "predicted", "url"]
        frame = pd.DataFrame([{"rank": pick.rank, **pick.to_dict()} for pick in self], columns=columns)
        for heading, name in self.columns(beside=["url"]).items():
            frame[heading] = [value_of(pick.film, name) for pick in self]
        return frame

    def __repr__(self) -> str:
        return "\n".join(f"{pick.rank}. {pick.film}  {pick.score:.3f}  {pick.why}" for pick in self) or "No films"
