"""Routes whose parameters come from the dataclasses of `data.options`, in a query string or a JSON body."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Literal, get_origin

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, StrictInt, ValidationError, create_model

from matinee.data.fields import RESERVED, refuse_private
from matinee.data.options import SimilarOptions, offered
from matinee.library import Library
from matinee.store.live.inputs import Checked
from matinee.web.current import current_library
from matinee.web.schemas import Json

MAX_PICKS = 1000
MAX_OFFSET = 10_000
MAX_VALUES = 100  # of a parameter that may be repeated
MAX_IDS = 100_000
SHORT = 50  # picks
# A classic method may be fitted on first use: on a thread of its own that happens once, and holds up no other.
CLASSIC: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
Text = Annotated[str, Field(max_length=1000)]
AgeLimited = Annotated[Text | None, Field(description="keep to this saved profile's age limit")]
Id = Text | StrictInt
Answer = Callable[..., dict[str, Any]]


class Parameters(Checked):
    noun = "parameter"


def one(help: str) -> Any:
    return Annotated[Text, Field(description=help)]


def several(help: str, kind: Any = Text, most: int = MAX_VALUES) -> Any:
    return list[kind], Field([], description=help, max_length=most)


def options(kind: Any, methods: Collection[str] = (), only: Collection[str] = ()) -> dict[str, Any]:
    """The dataclass's fields as pydantic's."""
    made = {}
    for spec in offered(kind, methods, only):
        help, least, most = (spec.metadata[key] for key in ("help", "least", "most"))
        if spec.type is Any:  # a file for the command, but never for a request
            made[spec.name] = several(f"{help}: ids", Id, MAX_IDS)
        elif spec.default == ():
            made[spec.name] = several(help)
        else:
            base = Literal[tuple(methods)] if spec.name == "method" else spec.type
            most = {"n": MAX_PICKS, "offset": MAX_OFFSET}.get(spec.name, most)
            made[spec.name] = base, Field(spec.default, description=help, ge=least, le=most)
    return made


def question(
    router: APIRouter, path: str, shape: Any, reads: Answer | None = None, **parameters: Any
) -> Callable[[Answer], Answer]:
    """Serve `answer(library, **parameters)` by GET and, for lists of ids too long for a URL, by POST.

    One pydantic model checks the whole query, at a small part of what FastAPI spends on each parameter.
    A quick answer names in `reads` what turns its parameters into all that it needs from the database.
    """
    model: type[BaseModel] = create_model("Question", __base__=Parameters, **parameters)
    schema = model.model_json_schema()
    in_query = [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": without_null(spec)}
        for name, spec in schema["properties"].items()
    ]

    def register(answer: Answer) -> Answer:
        async def route(request: Request) -> Json:
            given = await parsed(request, model)
            check_text_fields(given.get("fields", ()))

            def read() -> Callable[[], Json]:
                library = current_library(request)
                whole = with_ids(library, reads(library, given) if reads else given)
                return lambda: Json(answer(library, **whole))

            answered = await asyncio.to_thread(read)
            method = given.get("method", "hybrid")
            if method != "hybrid":
                return await asyncio.wrap_future(CLASSIC[method].submit(answered))
            # Threads would only take turns at the interpreter, so a short answer is quickest on the loop itself.
            is_short = given.get("offset", 0) + given.get("n", 0) <= SHORT
            return answered() if reads and is_short else await run_in_threadpool(answered)

        about: dict[str, Any] = {"name": answer.__name__, "description": answer.__doc__, "response_model": shape}
        router.get(path, openapi_extra={"parameters": in_query}, **about)(route)
        if "among" in parameters:
            body = {"required": True, "content": {"application/json": {"schema": schema}}}
            router.post(path, openapi_extra={"requestBody": body}, **about)(route)
        return answer

    return register


async def parsed(request: Request, model: type[BaseModel]) -> dict[str, Any]:
    """The parameters that were given, in the query or the body."""
    try:
        if request.method == "GET":
            asked = model.model_validate(from_query(request, model))
        else:
            asked = model.model_validate_json(await request.body(), strict=True)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    return {name: getattr(asked, name) for name in asked.model_fields_set}


def check_text_fields(fields: Sequence[str]) -> None:
    """A reason names the words that a method read, so a request may not choose a private column of the user's."""
    if fields:
        for field in set(SimilarOptions(fields=fields).fields) - RESERVED:
            refuse_private(field)


def from_query(request: Request, model: type[BaseModel]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, value in request.query_params.multi_items():
        given.setdefault(key.replace("-", "_"), []).append(value)
    for name, values in given.items():
        spec = model.model_fields.get(name)
        if spec and get_origin(spec.annotation) is not list and len(values) == 1:  # two stay a list, and are refused
            given[name] = values[0]
    return given


def without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """A query says null by leaving the parameter out."""
    not_null: dict[str, Any] = schema.get("anyOf", [{}])[0]
    return {key: value for key, value in schema.items() if key != "anyOf" and value is not None} | not_null


def with_ids(library: Library, given: dict[str, Any]) -> dict[str, Any]:
    """`among=1,2` is two ids, unless one film has just that id."""

    def ids_in(text: str) -> list[str]:
        return text.split(",") if "," in text and library.finder.by_id(text) is None else [text]

    for name in given.keys() & {"among", "exclude"}:
        given[name] = [id for value in given[name] for id in ids_in(str(value)) if id]
    return given
