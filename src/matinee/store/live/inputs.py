"""What a developer may send, from Python or over HTTP."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, ValidationError

from matinee.data.errors import MatineeError
from matinee.data.films import LISTS, NUMBERS
from matinee.data.languages import language_code
from matinee.data.titles import split_year

MAX_RATINGS = 10_000
MAX_FILMS = 1000
PROBLEMS_NAMED = 5
T = TypeVar("T", bound=BaseModel)


def _as_text(id: Any) -> Any:
    return str(id) if isinstance(id, int | np.integer) and not isinstance(id, bool) else id


def _as_seconds(time: Any) -> Any:
    moment = datetime.fromisoformat(time) if isinstance(time, str) else time
    if isinstance(moment, datetime):
        return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    return int(time) if isinstance(time, float | np.integer) and 0 < time < 2**32 else time


TextId = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Id = Annotated[TextId, BeforeValidator(_as_text, json_schema_input_type=TextId | int)]
Epoch = Annotated[int, Field(gt=0, lt=2**32 - 1, strict=True)]
Seconds = Annotated[Epoch, BeforeValidator(_as_seconds, json_schema_input_type=Epoch | datetime)]
Line = Annotated[str, Field(max_length=300, pattern=r"^[^\x00]*$")]
Lines = Annotated[list[Line], Field(max_length=200)]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)


class Rating(Input):
    user: Id
    film: Id
    rating: float | None = Field(None, ge=0.5, le=5, strict=True, description="left out for a watch without stars")
    time: Seconds | None = Field(None, description="seconds since 1970, or ISO 8601; now, if left out")


class Facts(Input):
    """A field that is left out stays as it is, and null clears it. A new film needs a title."""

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
    overview: str | None = Field(None, max_length=20_000, pattern=r"^[^\x00]*$")
    tagline: Line | None = None
    series: Line | None = None
    certificate: Line | None = None
    imdb: str | None = Field(None, pattern=r"^tt[0-9]{7,9}$")
    tmdb: Id | None = None
    poster: str | None = Field(None, max_length=2000, pattern=r"^https://[^\x00-\x20]+$")  # never a file of the server
    runtime: int | None = Field(None, ge=1, le=100_000, strict=True)
    votes: int | None = Field(None, ge=0, le=10**9, strict=True)
    stars: float | None = Field(None, ge=0, le=5, strict=True)
    withdrawn: StrictBool | None = Field(None, description="true keeps it out of every list; false brings it back")

    def cells(self) -> dict[str, Any]:
        """The fields that were given, as a catalogue holds them."""
        cells = self.model_dump(exclude_unset=True, exclude={"id"})
        if cells.get("languages"):
            cells["languages"] = [language_code(name) or name for name in cells["languages"]]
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
    return " ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in errors[:PROBLEMS_NAMED])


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
