"""What a developer may send, from Python or over HTTP."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, date, datetime
from itertools import islice
from numbers import Number
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from matinee.data import opinions
from matinee.data.countries import country_code
from matinee.data.errors import MatineeError, nearest, no_such
from matinee.data.fields import RESERVED, field_name, is_private
from matinee.data.films import LISTS, NUMBERS, web_link
from matinee.data.languages import language_code
from matinee.data.titles import split_year

MAX_RATINGS = 10_000
MAX_FILMS = 1000
MAX_OWN_FIELDS = 100  # that live changes may bring a library to; each is a column of every film
PROBLEMS_NAMED = 5
UNKNOWN_NAME = "unknown_name"  # a type of Pydantic's errors
TYPE_NAME = re.compile(r"^constrained-|^int$|\[")  # where in a union an error lies, which means nothing to a caller
USUAL_EVENTS = ("watch", "like", "dislike", "not_interested", "watchlist", "impression")
T = TypeVar("T", bound=BaseModel)


def _as_text(id: Any) -> Any:
    return str(id) if isinstance(id, int | np.integer) and not isinstance(id, bool) else id


def _as_seconds(time: Any) -> Any:
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    if isinstance(moment, datetime):
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return int(time) if isinstance(time, float | np.integer) and 0 < time < 2**32 else time


def _unknown(kind: str, name: str, known: Collection[str]) -> PydanticCustomError:
    context = {"sentence": no_such(kind, name, known), "nearest": nearest(name, known)}
    return PydanticCustomError(UNKNOWN_NAME, "{sentence}", context)


def _known_event(name: str) -> str:
    if opinions.event_of(name) is None:
        raise _unknown("event", name, opinions.EVENT_NAMES if nearest(name, opinions.EVENT_NAMES) else USUAL_EVENTS)
    return name


def _as_link(text: str) -> str:
    if not web_link(text):
        raise ValueError("Input should be an http or https address")
    return web_link(text)


def _as_cell(value: Any) -> str | None:
    """As a catalogue would spell it."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, list | tuple):
        if any(isinstance(each, list | tuple) for each in value):
            raise ValueError("A list should hold no lists")
        return "|".join(filter(None, map(_as_cell, value)))
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, str | Number):
        raise ValueError("Input should be text, a number, true, false, a list of those, or null")
    return str(value)


TextId = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Id = Annotated[TextId, BeforeValidator(_as_text, json_schema_input_type=TextId | int)]
Epoch = Annotated[int, Field(gt=0, lt=2**32 - 1, strict=True)]
Seconds = Annotated[Epoch, BeforeValidator(_as_seconds, json_schema_input_type=Epoch | datetime)]
Line = Annotated[str, Field(max_length=300, pattern=r"^[^\x00]*$")]
Lines = Annotated[list[Line], Field(max_length=200)]
EventName = Annotated[Line, AfterValidator(_known_event)]
Link = Annotated[str, Field(max_length=2000), AfterValidator(_as_link)]
Value = str | float | bool
Cell = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*$")]
OwnCell = Annotated[Cell | None, BeforeValidator(_as_cell, json_schema_input_type=Value | list[Value] | None)]
OwnFields = Annotated[dict[Annotated[str, Field(max_length=64)], OwnCell], Field(max_length=MAX_OWN_FIELDS)]
OWN_FIELDS: TypeAdapter[dict[str, str | None]] = TypeAdapter(OwnFields)


class Checked(BaseModel):
    """Refuses a name that it does not have, and says which it may mean."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    noun: ClassVar[str] = "field"

    @model_validator(mode="before")
    @classmethod
    def _has_known_names(cls, given: Any) -> Any:
        if isinstance(given, dict) and cls.model_config["extra"] == "forbid":
            for name in given:
                if name not in cls.model_fields:
                    raise _unknown(cls.noun, str(name), cls.model_fields)
        return given


class Input(Checked):
    model_config = ConfigDict(str_strip_whitespace=True)


class Rating(Input):
    """As a row of a log. Stars outrank whatever else it says."""

    user: Id
    film: Id
    rating: float | None = Field(None, ge=0.5, le=5, strict=True, description="left out for a watch without stars")
    time: Seconds | None = Field(None, description="seconds since 1970, or ISO 8601; now, if left out")
    event: EventName | None = Field(None, description="as in logs: watch, like, dislike, not_interested, impression")
    liked: StrictBool | None = Field(None, description="true is 5 stars, and false 1")
    percent_watched: float | None = Field(None, ge=0, le=opinions.MOST_PERCENT, strict=True, description="0 to 100")
    minutes_watched: float | None = Field(None, ge=0, strict=True)

    def outcome(self) -> opinions.Event:
        events: list[opinions.Event] = ["watched"]
        if self.rating is not None:
            return events[0]
        if self.event is not None:
            events.append(opinions.event_of(self.event) or "watched")
        if self.liked is not None:
            events.append("liked" if self.liked else "disliked")
        if self.percent_watched is not None:
            events.append(opinions.event_by_share(self.percent_watched / 100))
        if self.minutes_watched is not None:
            events.append(opinions.event_by_seconds(60 * self.minutes_watched))
        return max(events, key=opinions.PRECEDENCE.index)

    @property
    def stars(self) -> float | None:
        return self.rating or opinions.EVENT_STARS.get(self.outcome())

    @property
    def is_viewing(self) -> bool:
        return self.outcome() in ("watched", *opinions.EVENT_STARS)

    @property
    def turns_down(self) -> bool:
        """Only by saying so: a film that was barely begun may be finished tomorrow."""
        return self.outcome() == "abandoned" == opinions.event_of(self.event or "")


class Facts(Input):
    """A field that is left out stays as it is, and null clears it. A new film needs a title.

    A field of your own that the library has may stand beside these. A new one goes under `fields`.
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Any] = Field(init=False)

    id: Id
    title: Line | None = None
    year: int | None = Field(None, ge=1800, le=2999, strict=True)
    aka: Lines | None = None
    genres: Lines | None = None
    director: Lines | None = None
    cast: Lines | None = None
    keywords: Lines | None = None
    tags: Lines | None = None
    languages: Lines | None = None
    countries: Lines | None = None
    overview: str | None = Field(None, max_length=20_000, pattern=r"^[^\x00]*$")
    tagline: Line | None = None
    series: Line | None = None
    certificate: Line | None = None
    suits: Literal["family", "teen", "adult"] | None = None
    url: Link | None = Field(None, description="the film's link: http or https")
    imdb: str | None = Field(None, pattern=r"^tt[0-9]{7,9}$")
    tmdb: Id | None = None
    poster: str | None = Field(None, max_length=2000, pattern=r"^https://[^\x00-\x20]+$")  # never a file of the server
    runtime: int | None = Field(None, ge=1, le=100_000, strict=True)
    votes: int | None = Field(None, ge=0, le=10**9, strict=True)
    stars: float | None = Field(None, ge=0, le=5, strict=True)
    withdrawn: StrictBool | None = Field(None, description="true keeps it out of every list; false brings it back")
    fields: OwnFields = Field({}, description="fields of your own, for where and show")

    def own_cells(self, known: Collection[str]) -> dict[str, str | None]:
        """The user's own fields, as a catalogue holds them. `known` are those that the library has."""
        for name in self.__pydantic_extra__:
            if field_name(name) not in known or field_name(name) in RESERVED:
                choices = dict.fromkeys([*Facts.model_fields, *known])
                raise MatineeError(f"{no_such('field', name, choices)} A new field of your own goes under fields.")
        try:
            given = OWN_FIELDS.validate_python(self.__pydantic_extra__) | self.fields
        except ValidationError as error:
            raise MatineeError(problems(error.errors())) from None
        cells = {}
        for name, cell in given.items():
            field = field_name(name)
            if field in Facts.model_fields:
                raise MatineeError(f"{field} is a field of Matinee's. Give it beside fields, not under it.")
            if not field or field in RESERVED or is_private(field):
                raise MatineeError(f"A field cannot be called {name!r}: the name is reserved or private.")
            cells[field] = cell
        return cells

    def cells(self) -> dict[str, Any]:
        """The fields that were given, as a catalogue holds them."""
        cells = self.model_dump(exclude_unset=True, exclude={"id", "fields", *self.__pydantic_extra__})
        if cells.get("languages"):
            cells["languages"] = [language_code(name) or name for name in cells["languages"]]
        if cells.get("countries"):
            cells["countries"] = list(map(country_code, cells["countries"]))
        if "title" in cells:
            if not self.title:
                raise MatineeError(f"The title of film {self.id!r} cannot be empty.")
            title, year = split_year(self.title)
            if year:
                cells |= {"title": title, "year": self.year or year}
        lists = {name: "|".join(filter(None, cells[name] or ())) for name in LISTS if name in cells}
        numbers = {name: np.float32(cells[name]).item() for name in NUMBERS if cells.get(name)}
        return cells | lists | numbers


def problems(errors: Sequence[Any]) -> str:
    """The first few of Pydantic's complaints, as sentences."""
    return " ".join(map(_problem, errors[:PROBLEMS_NAMED]))


def suggestions(errors: Sequence[Any]) -> list[str]:
    """The right names or values that are nearest to the wrong ones."""
    return [name for error in errors[:PROBLEMS_NAMED] for name in _nearest(error)]


def _problem(error: Any) -> str:
    parts = [str(part) for part in error["loc"] if not TYPE_NAME.search(str(part))]
    place = ".".join(parts[1:] if parts[1:] and parts[0] in ("body", "query") else parts)
    if error["type"] == "missing":
        return f"{place or 'A value'} is required."
    sentence = error["msg"].removeprefix("Value error, ")
    if error["type"] != UNKNOWN_NAME:
        near = _nearest(error)
        sentence += f". Did you mean {near[0]}?" if near else "."
    return f"{place}: {sentence}" if place else str(sentence)


def _nearest(error: Any) -> list[str]:
    if error["type"] == "literal_error":
        return nearest(str(error["input"]), re.findall("'(.*?)'", error["ctx"]["expected"]))
    return error["ctx"]["nearest"] if error["type"] == UNKNOWN_NAME else []


def checked(kind: type[T], batch: Iterable[Any], most: int) -> list[T]:
    rows: list[T] = []
    try:
        for row in islice(batch, most + 1):
            rows.append(kind.model_validate(row))
    except ValidationError as error:
        why = problems(error.errors())
        raise MatineeError(f"Nothing was stored, because of row {len(rows) + 1} of the batch. {why}") from None
    if len(rows) > most:
        raise MatineeError(f"A batch holds at most {most:,} rows. Send it in parts.")
    return rows
