"""The errors that users are meant to read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

LONGEST_NAME = 100  # characters of a wrong name that an error repeats


def nearest(name: str, known: Iterable[str]) -> list[str]:
    """The known names that a mistyped one may mean, the likeliest first."""
    from difflib import get_close_matches

    return get_close_matches(name.lower(), list(known))


def no_such(kind: str, name: str, known: Iterable[str]) -> str:
    """Says that there is no such option, parameter or field, and names the nearest or else all."""
    known = list(known)
    near = nearest(name, known)
    advice = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(known)}."
    return f"There is no {kind} {name[:LONGEST_NAME]!r}. {advice}"


class MatineeError(Exception):
    """Something the user can put right; the message says how."""


class NotFoundError(MatineeError):
    """No such film, person or profile."""

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


class UnavailableError(MatineeError):
    """The database cannot be reached for now."""


class Choice(NamedTuple):
    value: str  # as its option takes it
    label: str  # in plain words


class AmbiguousError(MatineeError):
    """A file can be read in several ways, so it was not read.

    `question` asks in plain words which way is meant. `option` is the field of `ReadOptions` that settles it: read
    the file again with `reading.answered(error.option, choice.value)`, which may raise the next question.
    """

    def __init__(self, message: str, question: str = "", option: str = "", choices: Iterable[Choice] = ()) -> None:
        super().__init__(message)
        self.question = question
        self.option = option
        self.choices = list(choices)
