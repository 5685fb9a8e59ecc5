"""What can be asked of a list. The Python API, the command and HTTP all take their options from here."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, get_args

from matinee.data.conditions import conditions_of, parse_condition
from matinee.data.errors import MatineeError
from matinee.data.typed import each, require

Metric = Literal["cosine", "adjusted-cosine", "pearson", "euclidean", "jaccard"]
Choice = Literal["include", "only", "exclude"]  # what to do with one kind of film
MAX_AGE = 99
# The options that only some methods read.
READ_BY = {"fields": "count tfidf", "stop_words": "count tfidf", "metric": "ratings", "co_rated": "ratings"}
FOR_A_PAIR = ("method", *READ_BY)  # the options that bear on comparing two films
FILM_HELP = 'a title, "Title (1995)", id:6 or tt0113277'


def option(default: Any, help: str, least: float | None = None, most: float | None = None) -> Any:
    return field(default=default, metadata={"help": help, "least": least, "most": most})


def offered(kind: Any, methods: Collection[str], only: Collection[str]) -> list[Field[Any]]:
    """The options of a command or route: all of a kind or `only` some, and `method` if there are some to choose."""
    return [spec for spec in fields(kind) if (not only or spec.name in only) and (methods or spec.name != "method")]


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Which films a list may hold."""

    genre: Sequence[str] = option((), "only films of this genre; several must all hold")
    not_genre: Sequence[str] = option((), "no films of this genre")
    min_year: int | None = option(None, "released in this year or later", 0, 9999)
    max_year: int | None = option(None, "released in this year or earlier", 0, 9999)
    language: Sequence[str] = option((), "only films in this language, by name or code; several are alternatives")
    min_runtime: int | None = option(None, "at least this many minutes", 0, 100_000)
    max_runtime: int | None = option(None, "at most this many minutes", 0, 100_000)
    person: Sequence[str] = option((), "only films that this person directs or acts in; several must all hold")
    min_rating: float | None = option(None, "a mean rating of at least this, out of 5", 0, 5)
    min_votes: int | None = option(None, "rated by at least this many people", 0, 10**9)
    owned: Choice = option("include", "the films that you own: only those, or exclude them")
    age_limit: int | None = option(None, "only films known to suit a viewer of this age", 0, MAX_AGE)
    where: Sequence[str] = option(
        (), "FIELD=VALUE, on any field; also != < <= > >=. Commas mean any of these, and several must all hold"
    )
    among: Any = option(None, "choose only from these films")
    exclude: Any = option(None, "never these films")

    def __post_init__(self) -> None:
        if isinstance(self.where, Mapping):
            object.__setattr__(self, "where", conditions_of(self.where))
        for spec in fields(self):
            if (value := getattr(self, spec.name)) is spec.default:
                continue
            if value is None:
                object.__setattr__(self, spec.name, spec.default)
                continue
            takes_several = spec.default == ()
            least = spec.metadata["least"]
            most = spec.metadata["most"]
            bound = float | None if spec.name[:4] in ("min_", "max_") else spec.type  # a quantile need not be whole
            require(spec.name, value, str | Iterable[str] | None if takes_several else bound)
            if takes_several:
                object.__setattr__(self, spec.name, tuple(each(value)))
            elif spec.type is Choice and value not in get_args(Choice):
                raise MatineeError(f"{spec.name} is one of {', '.join(get_args(Choice))}, not {value!r}.")
            elif least is not None and not least <= value <= most:
                raise MatineeError(f"{spec.name.replace('_', '-')} must be from {least} to {most:,}, not {value}.")
        for name in ("genre", "not_genre", "language"):
            parts = (part.strip() for value in getattr(self, name) for part in value.split(","))
            object.__setattr__(self, name, tuple(parts))
        for condition in self.where:
            parse_condition(condition)
        for name in ("year", "runtime"):
            least = getattr(self, f"min_{name}")
            most = getattr(self, f"max_{name}")
            if None not in (least, most) and least > most:
                raise MatineeError(f"min-{name} ({least}) is above max-{name} ({most}), so no film could fit.")


@dataclass(frozen=True, kw_only=True)
class ListOptions(Filters):
    """What every list takes."""

    n: int = option(10, "how many films to list", 1, 1_000_000)
    offset: int = option(0, "how many films to pass over first, for a later page", 0, 1_000_000)
    method: str | Callable[..., Any] = option("hybrid", "how to score films")
    variety: float = option(0.0, "from 0 to 1: trade a little accuracy for less repetition", 0, 1)
    obscurity: float = option(0.0, "from -1, the likeliest films regardless, to 1, hidden gems", -1, 1)
    seen: Choice = option("exclude", "the films that the people have seen: include them too, or only those")
    show: Sequence[str] = option((), "fields to give with each pick, separated by commas")

    def __post_init__(self) -> None:
        super().__post_init__()
        names = (name.strip() for some in self.show for name in some.split(","))
        object.__setattr__(self, "show", tuple(filter(None, names)))


@dataclass(frozen=True, kw_only=True)
class SimilarOptions(ListOptions):
    """For films like one."""

    fields: Sequence[str] = option((), "the text fields that count and tfidf read, separated by commas")
    stop_words: Literal["english"] | None = option(None, "words that count and tfidf leave out")
    metric: Metric = option("cosine", "how the ratings method compares two films")
    co_rated: bool = option(False, "compare ratings only over people who rated both films")
    min_score: float | None = option(None, "leave out films that score less")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "fields", tuple(",".join(self.fields).lower().replace(",", " ").split()))
        if self.metric not in get_args(Metric):
            raise MatineeError(f"There is no metric {self.metric!r}. Choose from {', '.join(get_args(Metric))}.")
        if self.min_score is not None and math.isnan(self.min_score):
            raise MatineeError("min-score must be a number.")
        if self.stop_words not in (None, "english"):
            raise MatineeError(f"There are no stop words for {self.stop_words!r}, only for english.")


@dataclass(frozen=True, kw_only=True)
class RecommendOptions(ListOptions):
    """For a person's or a group's picks."""

    recent: bool = option(False, "follow on from the latest films, not from the whole taste")


class SearchOptions(ListOptions):
    """Search has no options of its own."""
