"""Matinee: a movie recommender that runs on your own machine and says why."""

from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.films import Film
from matinee.data.picks import Pick, Picks
from matinee.data.ratings import Taste
from matinee.library import Library
from matinee.opening import build, open

__all__ = ["Film", "Library", "MatineeError", "NotFoundError", "Pick", "Picks", "Taste", "build", "open"]
