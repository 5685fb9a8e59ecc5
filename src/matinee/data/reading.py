"""How to read a file that leaves it open. The Python API, the command and HTTP all take these options from here."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from matinee.data.errors import AmbiguousError, Choice, MatineeError
from matinee.data.typed import require

IGNORE = "ignore"  # in `columns`, the field of columns that are to be left unread
LIKES = "likes"  # the scale of thumbs down and up
EACH = "each"  # the scale of tables that have the same columns, and yet a scale each
EVENTS = ("watched", "liked", "disliked", "watchlist", IGNORE)
MAX_SCALE = 1000
CHOICES_IN_A_MESSAGE = 8


def setting(flag: str, metavar: str, help: str, *choices: str, pairs: bool = False) -> Any:
    """An option's field. One of `pairs` is a mapping, and is given as KEY=VALUE any number of times."""
    metadata = {"flag": flag, "metavar": metavar, "help": help, "choices": choices, "pairs": pairs}
    if pairs:
        return field(default_factory=dict, metadata=metadata)
    return field(default=None, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Ordinary files need none of these. An `AmbiguousError` names the one that a file does need."""

    columns: Mapping[str, str] = setting(
        "--column", "FIELD=NAME", "which column holds a field, as in title=Name; ignore=NAME leaves it out", pairs=True
    )
    scale: float | str | None = setting("--scale", "TOP", 'what ratings are out of, or "likes" for thumbs down and up')
    zero: str | None = setting("--zero", "MEANING", "what a rating of 0 means", "unrated", "lowest")
    events: Mapping[str, str] = setting(
        "--event", "NAME=MEANING", f"what an event or status means: {', '.join(EVENTS)}", *EVENTS, pairs=True
    )
    dates: str | None = setting("--dates", "ORDER", "how to read 01/02/2024", "day-first", "month-first")
    whose: str | None = setting("--whose", "NAME", "whose rows to take from a history of several people")
    kind: str | None = setting("--as", "KIND", "what a list of films is", "watched", "watchlist")

    def __post_init__(self) -> None:
        for spec in fields(self):
            value = getattr(self, spec.name)
            require(spec.name, value, spec.type)
            choices = spec.metadata["choices"]
            for given in value.values() if spec.metadata["pairs"] else [value]:
                if choices and given is not None and given not in choices:
                    raise MatineeError(f"{flag_of(spec.name)} takes {' or '.join(choices)}, not {given!r}.")
        if self.scale not in (None, LIKES, EACH):
            object.__setattr__(self, "scale", _top_mark(self.scale))

    @classmethod
    def of(cls, given: "Self | Mapping[str, str] | None") -> Self:
        """The options themselves, or those that only name these columns."""
        if isinstance(given, Mapping):
            return cls(columns=given)
        return given or cls()

    def answered(self, option: str, value: str) -> Self:
        """With one more answer, written as on the command line or in a `Choice`."""
        spec = self.__dataclass_fields__.get(option)
        if spec is None:
            raise MatineeError(f"There is no option {option!r}. Choose from {', '.join(self.__dataclass_fields__)}.")
        if not spec.metadata["pairs"]:
            return replace(self, **{option: value})  # type: ignore[arg-type]
        # A heading or an event may hold "=" itself; a field or a meaning does not.
        key, equals, meant = value.rpartition("=") if spec.metadata["choices"] else value.partition("=")
        if not equals:
            raise MatineeError(f"Write {flag_of(option)} as {spec.metadata['metavar'].lower()}, not {value!r}.")
        pairs = dict(getattr(self, option))
        if option == "columns" and key in pairs:
            meant = f"{pairs[key]},{meant}"  # the field's heading in another table
        pairs[key] = meant
        return replace(self, **{option: pairs})  # type: ignore[arg-type]


def flag_of(option: str) -> str:
    return str(ReadOptions.__dataclass_fields__[option].metadata["flag"])


def ambiguous(question: str, option: str, choices: Mapping[str, str]) -> AmbiguousError:
    """The error that asks this. `choices` gives each value of the option its label."""
    offers = []
    for value, label in list(choices.items())[:CHOICES_IN_A_MESSAGE]:
        offer = f"{flag_of(option)} {shlex.quote(value)}"
        offers.append(offer if label == value else f"{offer} ({label})")
    if len(choices) > len(offers):
        offers.append("the like")
    message = f"{question} Say {' or '.join(offers)}."
    return AmbiguousError(message, question, option, [Choice(*pair) for pair in choices.items()])


def _top_mark(scale: Any) -> float:
    try:
        top = float(scale)
    except ValueError:
        top = 0
    if not 1 <= top <= MAX_SCALE:
        raise MatineeError(f'--scale takes the top mark, such as 5 or 10, or "{LIKES}", not {scale!r}.')
    return top
