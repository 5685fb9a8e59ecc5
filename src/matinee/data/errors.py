"""The errors that users are meant to read."""

from collections.abc import Sequence


class MatineeError(Exception):
    """Something the user can put right; the message says how."""


class NotFoundError(MatineeError):
    """No such film, person or profile."""

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


class UnavailableError(MatineeError):
    """The database cannot be reached for now."""
