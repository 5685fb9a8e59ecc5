"""Everything a method may read, and the two shapes that a method can take."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from matinee.data.arrays import Array, Arrays
from matinee.data.films import Films
from matinee.data.ratings import Ratings, Taste, no_films

T = TypeVar("T")


def not_kept(name: str, fit: Callable[[], Arrays]) -> Arrays:
    return fit()


@dataclass(frozen=True, eq=False)
class Fitted:
    films: Films
    ratings: Ratings
    arrays: Arrays  # what the build fitted, each under its signal's name
    # For what is too slow to fit in every build: fits on first use, and keeps the result beside the library.
    kept: Callable[[str, Callable[[], Arrays]], Arrays] = not_kept
    withdrawn: Array = field(default_factory=no_films)  # never to be listed
    _parts: dict[Any, Any] = field(default_factory=dict, init=False)

    def having(self, arrays: Arrays) -> "Fitted":
        """With these arrays too."""
        return replace(self, arrays={**self.arrays, **arrays})

    def cached(self, make: Callable[..., T], *settings: Any) -> T:
        """`make(self, *settings)`, made once."""
        key = (make, *settings)
        if key not in self._parts:
            self._parts[key] = make(self, *settings)
        part: T = self._parts[key]
        return part


class FilmMethod(Protocol):
    """A classic way to say how alike films are."""

    def score(self, film: int) -> Array:
        """A score for every film; -inf where the two have nothing in common."""

    def nearest(self, k: int, allowed: Array) -> tuple[Array, Array]:
        """Each film's best `k` others among the allowed, and their scores, padded with -inf."""

    def why(self, film: int, other: int) -> str: ...


class Indexed(ABC):
    """A method that finds a film's neighbours without scoring every other."""

    @abstractmethod
    def near(self, film: int, allowed: Array, k: int) -> tuple[Array, Array]:
        """Allowed others, among them the best `k`, and their scores."""


class PersonMethod(Protocol):
    """A classic way to score films for people."""

    def score(self, people: Ratings) -> Array:
        """People by films; 0 where the method has nothing to say."""

    def why(self, taste: Taste, film: int) -> str: ...
