"""Matinee: a movie recommender that runs on your own machine and says why."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "AmbiguousError",
    "Film",
    "Library",
    "MatineeError",
    "NotFoundError",
    "Pick",
    "Picks",
    "ReadOptions",
    "Taste",
    "build",
    "open",
]

if TYPE_CHECKING:
    from matinee.data.errors import AmbiguousError, MatineeError, NotFoundError
    from matinee.data.films import Film
    from matinee.data.picks import Pick, Picks
    from matinee.data.ratings import Taste
    from matinee.data.reading import ReadOptions
    from matinee.library import Library
    from matinee.opening import build, open
else:

    def __getattr__(name: str) -> object:
        """Names are imported on first use, so that the command can prepare for a quick start."""
        for module in ("data.errors", "data.picks", "data.reading", "library", "opening") if name in __all__ else ():
            if found := vars(import_module(f"matinee.{module}")).get(name):
                return found
        raise AttributeError(f"module 'matinee' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
