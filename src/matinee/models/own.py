"""A user's scoring function, as a method like any other."""

import runpy
import sys
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from threading import Lock
from typing import Any, Self

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.options import ListOptions
from matinee.data.ratings import Ratings
from matinee.data.reasons import Reason
from matinee.models.classic.common import recently_made, stars_or_liked
from matinee.models.fitted import Fitted
from matinee.models.methods import Method, Recommender, SimilarMethod


class Known:
    """What a scoring function may learn from. It can be a key of `functools.cache`."""

    def __init__(self, fitted: Fitted) -> None:
        self.films = fitted.films
        self._ratings = fitted.ratings

    @cached_property
    def ratings(self) -> Ratings:
        return self._ratings.take(np.arange(len(self._ratings)))  # a copy, which the function may spoil

    @cached_property
    def matrix(self) -> Any:
        """SciPy's sparse array of stars, people by films; a watch without stars is 4."""
        stars = self._ratings.matrix(stars_or_liked(self._ratings.stars))
        return stars.to_scipy(len(self.films)).sorted_indices()


@dataclass(frozen=True, repr=False)
class NamedFunction:
    function: Callable[..., Any]
    name: str

    @classmethod
    def of(cls, function: Any) -> "NamedFunction":
        if isinstance(function, NamedFunction):
            return function
        name = getattr(function, "__name__", type(function).__name__)
        if not isinstance(function, Hashable):
            function = function.__call__  # a bound method is hashable, as the key of a cache must be
        return cls(function, name)

    @classmethod
    def load(cls, reference: str) -> Self:
        """From "FILE.py:FUNCTION". The file is run, and what it prints is kept out of the results."""
        file, _, name = reference.rpartition(":")
        path = Path(file).expanduser()
        if not path.is_file():
            raise MatineeError(f"There is no file {file}.")
        with _blaming(file):
            names = runpy.run_path(str(path), {"print": partial(print, file=sys.stderr)})
        if not callable(names.get(name)):
            raise MatineeError(f"{file} has no function {name!r}.")
        return cls(names[name], name)

    def __call__(self, *arguments: Any) -> Array:
        with _blaming(self.name):
            result = self.function(*arguments)
            return np.array(result.toarray() if hasattr(result, "toarray") else result, float)

    def __repr__(self) -> str:
        return self.name


class OwnMethod(Method):
    def __init__(self, fitted: Fitted, function: NamedFunction) -> None:
        self.function = function
        self.known = Known(fitted)
        self.reason = f"scored by {function}"
        self._lock = Lock()  # lists are made on threads, which the function does not expect

    @classmethod
    def create(cls, fitted: Fitted, options: ListOptions) -> Self:
        return recently_made(fitted, cls, NamedFunction.of(options.method))

    def predict(self, subject: Any) -> tuple[Array, Array | None]:
        """A score for each film, which is -inf for NaN; and predicted stars, if the function gives those too."""
        with self._lock:
            result = self.function(subject, self.known)
        size = len(self.known.films)
        if result.shape not in ((size,), (1, size), (size, 1), (2, size)):
            shape = result.shape or "no array"
            raise MatineeError(f"{self.function} must return a score for each of the {size:,} films, but gave {shape}.")
        rows = result.reshape(-1, size)
        scores = np.nan_to_num(rows[0], nan=-np.inf, neginf=-np.inf, posinf=np.finfo(np.float32).max.item())
        scores += 0.0  # turns -0 into 0
        return scores, (rows[1] if len(rows) == 2 else None)


class OwnRecommender(OwnMethod, Recommender):
    """Calls `function(history, known)`."""

    def score(self, people: Ratings) -> Array:
        histories = people.take(np.arange(len(people)))  # a copy too
        return np.array([self.predict(histories[person])[0] for person in range(len(people))])

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        return [Reason(self.reason)] * len(films)


class OwnSimilarity(OwnMethod, SimilarMethod):
    """Calls `function(row, known)`."""

    def score(self, film: int) -> Array:
        return self.predict(int(film))[0]

    def explain(self, film: int, others: Array) -> list[str]:
        return [self.reason] * len(others)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """An error in the user's code is theirs to mend, so say where it is."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if frame.filename != __file__ and frame.line]
        where = f" at line {theirs[0].lineno} of {Path(theirs[0].filename).name}" if theirs else ""
        raise MatineeError(f"{name} failed{where}: {type(error).__name__}: {error}") from error
